"""engram setup, engram mcp, engram hook"""

import sys
from typing import Annotated

import typer

from engram_store.home import Home
from engram_store.memory import Memory
from engram_store.model.settings import load_settings
from engram_tui.agents.edits import Change
from engram_tui.agents.hooks import HOOKS, run_hook
from engram_tui.agents.setup import hooks_are_disabled, installed_hooks, plan, settings_path
from engram_tui.cli.options import Json, Yes, confirm
from engram_tui.cli.output import emit, say, warn

app = typer.Typer()
setup = typer.Typer(help="Connect an agent to this memory.", no_args_is_help=True)
app.add_typer(setup, name="setup")

Remove = Annotated[bool, typer.Option("--remove", help="Take it all out again.")]
Instruction = Annotated[bool, typer.Option(help="Offer a short instruction for CLAUDE.md.")]


@setup.command()
def claude(
    remove: Remove = False, instruction: Instruction = True, yes: Yes = False, json: Json = False
) -> None:
    """Install the hooks and the MCP server in Claude Code. Shows the changes and asks first."""
    changes = _agreed([change for change in plan(remove) if instruction or not change.optional], yes)
    for change in changes:
        change.apply()
    if json:
        emit(changed=[str(change.path) for change in changes])
    elif not changes:
        say("Nothing to remove." if remove else "Claude Code is connected already.")
    else:
        say(f"{'Removed' if remove else 'Connected'}. It takes effect when Claude Code next starts.")
    if remove and installed_hooks():
        warn(f"A hook command of your own in {settings_path()} still runs engram.")
    if not remove and hooks_are_disabled():
        warn(f"No hook runs while disableAllHooks is set in {settings_path()}.")
    if not remove and load_settings(Home.locate().config).sessions.ingest is None:
        warn("No session is read until you agree: run `engram ingest`.")


def _agreed(changes: list[Change], yes: bool) -> list[Change]:
    agreed = [change for change in changes if not change.optional]
    if agreed:
        _show(agreed)
        confirm("Make these changes? Each file is backed up beside itself first.", yes)
    for change in (change for change in changes if change.optional):
        _show([change])
        if yes or (sys.stdin.isatty() and typer.confirm("Add this instruction too?", default=True, err=True)):
            agreed.append(change)
    return agreed


def _show(changes: list[Change]) -> None:
    for line in "\n".join(map(str, changes)).splitlines():
        warn(line)


@app.command()
def mcp() -> None:
    """Serve this memory to an agent, over MCP on stdin and stdout."""
    from engram_tui.agents.server import build_server

    with Memory() as memory:
        build_server(memory).run()


@app.command()
def hook(
    event: Annotated[str, typer.Argument(metavar="EVENT", help=", ".join(HOOKS))],
    home: Annotated[str, typer.Option(metavar="DIR", help="In place of ENGRAM_HOME.")] = "",
) -> None:
    """Answer one of Claude Code's hooks, whose JSON comes on stdin. Always exits with 0."""
    run_hook(event, ["--home", home] if home else [])
