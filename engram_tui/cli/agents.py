"""engram setup, engram mcp, engram hook"""

import sys
from typing import Annotated

import typer

from engram_store.home import Home
from engram_store.memory import Memory
from engram_store.model.settings import load_settings
from engram_tui.agents.hooks import HOOKS, run_hook
from engram_tui.agents.setup import SETUPS
from engram_tui.agents.setup.edits import SettingsEdit
from engram_tui.agents.setup.protocol import Setup, pending_changes
from engram_tui.cli.options import Json, Yes, confirm
from engram_tui.cli.output import emit, say, warn

app = typer.Typer()
setup = typer.Typer(help="Connect an agent to this memory.", no_args_is_help=True)
app.add_typer(setup, name="setup")

Remove = Annotated[bool, typer.Option("--remove", help="Take it all out again.")]
Instruction = Annotated[bool, typer.Option(help="Offer a short instruction on when to ask engram.")]


def _add_setup_command(agent_setup: Setup) -> None:
    agent = agent_setup.agent
    summary = f"Install the hooks and the MCP server in {agent.label}. Shows the changes and asks first."

    @setup.command(agent.name, help=summary)
    def command(
        remove: Remove = False, instruction: Instruction = True, yes: Yes = False, json: Json = False
    ) -> None:
        offered = [each for each in pending_changes(agent_setup, remove) if instruction or not each.optional]
        changes = _agreed(offered, yes)
        switched_on = [] if remove else _ask_to_read_sessions(yes)
        for change in changes:
            change.apply()
        if json:
            emit(changed=[str(change.path) for change in changes], switched_on=switched_on)
        elif not changes:
            say("Nothing to remove." if remove else f"{agent.label} is connected already.")
        else:
            say(f"{'Removed' if remove else 'Connected'}. It takes effect when {agent.label} next starts.")
        if remove and agent_setup.installed_hooks():
            warn(f"A hook command of your own in {agent_setup.hooks_file()} still runs engram.")
        if not remove and (blocker := agent_setup.hooks_blocker()):
            warn(f"No hook runs while {blocker} is set in {agent_setup.hooks_file()}.")


for _each in SETUPS:
    _add_setup_command(_each)


def _agreed(changes: list[SettingsEdit], yes: bool) -> list[SettingsEdit]:
    agreed = [change for change in changes if not change.optional]
    if agreed:
        _show(agreed)
        confirm("Make these changes? Each file is backed up beside itself first.", yes)
    for change in (change for change in changes if change.optional):
        _show([change])
        if _accepts("Add this instruction too?", yes):
            agreed.append(change)
    return agreed


def _ask_to_read_sessions(yes: bool) -> list[str]:
    """Without this consent the hooks save nothing. Returns the switches that were turned on."""
    allowed = load_settings(Home.locate().config).sessions.ingest
    if allowed is None and _accepts("May engram read your agent sessions, and recall from them?", yes):
        with Memory() as memory:
            switched_on = memory.ingest.consent()
        warn(f"Turned on {' and '.join(switched_on)}. Run `engram ingest` to read your earlier sessions.")
        return switched_on
    if not allowed:
        warn("The hooks save no session until you run `engram config set sessions.ingest true`.")
    return []


def _accepts(question: str, yes: bool) -> bool:
    return yes or (sys.stdin.isatty() and typer.confirm(question, default=True, err=True))


def _show(changes: list[SettingsEdit]) -> None:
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
    """Answer an agent's hook, whose JSON comes on stdin. Always exits with 0."""
    run_hook(event, ["--home", home] if home else [])
