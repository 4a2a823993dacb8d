"""engram setup, engram mcp, engram hook"""

import gc
import sys
from collections.abc import Iterator
from typing import Annotated

import typer

from engram_store.errors import EngramError
from engram_store.home import Home
from engram_store.memory import Memory
from engram_store.model.settings import load_settings
from engram_tui.agents.hooks import DEFAULT_AGENT, HOOKS, run_hook
from engram_tui.agents.setup import SETUPS, found_setups
from engram_tui.agents.setup.base import Setup
from engram_tui.agents.setup.edits import SettingsEdit, apply_all
from engram_tui.agents.setup.instruction import INSTRUCTION_QUESTION
from engram_tui.agents.setup.mcp_entry import ALLOW_QUESTION
from engram_tui.cli.options import Json, Yes, confirm
from engram_tui.cli.output import emit, say, warn

app = typer.Typer()
setup = typer.Typer()
app.add_typer(setup, name="setup")

Remove = Annotated[bool, typer.Option("--remove", help="Take it all out again.")]
Instruction = Annotated[bool, typer.Option(help="Offer a short instruction on when to ask engram.")]
Allow = Annotated[bool, typer.Option(help="Offer to let the read-only tools run without a prompt.")]


@setup.callback(invoke_without_command=True)
def set_up_all(
    context: typer.Context,
    remove: Remove = False,
    instruction: Instruction = True,
    allow: Allow = True,
    yes: Yes = False,
    json: Json = False,
) -> None:
    """Connect an agent to this memory. With none named, offer each one that is on this machine."""
    if context.invoked_subcommand:
        if remove or yes or json or not (instruction and allow):
            raise EngramError(
                f"Put the options after the agent: `engram setup {context.invoked_subcommand} …`."
            )
    elif setups := found_setups():
        _set_up(setups, remove, instruction, allow, yes, json)
    else:
        names = ", ".join(each.agent.name for each in SETUPS)
        raise EngramError(f"No agent was found on this machine. Name one to connect it anyway: {names}.")


def _add_setup_command(agent_setup: Setup) -> None:
    agent = agent_setup.agent
    summary = f"Install the hooks and the MCP server in {agent.label}. Shows the changes and asks first."

    @setup.command(agent.name, help=summary)
    def command(
        remove: Remove = False,
        instruction: Instruction = True,
        allow: Allow = True,
        yes: Yes = False,
        json: Json = False,
    ) -> None:
        _set_up([agent_setup], remove, instruction, allow, yes, json)


for _each in SETUPS:
    _add_setup_command(_each)


def _set_up(setups: list[Setup], remove: bool, instruction: bool, allow: bool, yes: bool, json: bool) -> None:
    """Every file is parsed, and every question answered, before anything is written."""
    is_offered = {"": True, INSTRUCTION_QUESTION: instruction, ALLOW_QUESTION: allow}
    pending = {each: each.pending_changes(remove) for each in setups}
    agreed = {}
    for each, changes in pending.items():
        offered = [change for change in changes if is_offered[change.question]]
        if _agrees_to_required(each, offered, yes):
            agreed[each] = [change for change in offered if not change.question or _agrees_to(change, yes)]
    if not agreed:
        raise typer.Abort
    switched_on = [] if remove else _ask_to_read_sessions(yes)
    changed = apply_all([change for changes in agreed.values() for change in changes])
    if json:
        emit(changed=[str(path) for path in changed], switched_on=switched_on)
    for each, changes in agreed.items():
        if not json:
            say(_outcome(each.agent.label, bool(changes), remove))
        for caveat in _caveats(each, remove):
            warn(caveat)


def _agrees_to_required(agent_setup: Setup, changes: list[SettingsEdit], yes: bool) -> bool:
    required = [change for change in changes if not change.question]
    if not required:
        return True
    _show(required)
    question = f"Make these changes to {agent_setup.agent.label}? Each file is backed up beside itself first."
    if sys.stdin.isatty():
        return yes or typer.confirm(question, err=True)
    confirm(question, yes)
    return True


def _agrees_to(change: SettingsEdit, yes: bool) -> bool:
    _show([change])
    return _accepts(change.question, yes)


def _outcome(label: str, changed: bool, remove: bool) -> str:
    if changed:
        return f"{'Removed' if remove else 'Connected'}. It takes effect when {label} next starts."
    return f"Nothing to remove from {label}." if remove else f"{label} is connected already."


def _caveats(agent_setup: Setup, remove: bool) -> Iterator[str]:
    if remove:
        if agent_setup.installed_hooks():
            yield f"A hook command of your own in {agent_setup.hooks_file()} still runs engram."
    elif blocker := agent_setup.hooks_blocker():
        yield f"No hook runs until you unset {blocker}."
    elif step := agent_setup.next_step():
        yield step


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

    gc.freeze()
    gc.set_threshold(10_000)  # a command hardly collects garbage, but a server runs for days
    with Memory() as memory:
        build_server(memory).run()


@app.command()
def hook(
    event: Annotated[str, typer.Argument(metavar="EVENT", help=", ".join(HOOKS))],
    home: Annotated[str, typer.Option(metavar="DIR", help="In place of ENGRAM_HOME.")] = "",
    agent: Annotated[str, typer.Option(metavar="NAME", help="The agent that is calling.")] = DEFAULT_AGENT,
) -> None:
    """Answer an agent's hook, whose JSON comes on stdin. Always exits with 0."""
    run_hook(event, ["--agent", agent, *(["--home", home] if home else [])])
