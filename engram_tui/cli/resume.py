"""engram resume"""

from typing import Annotated

import typer

from engram_store.memory import Memory
from engram_store.queries.handover import handover
from engram_store.queries.resume import CannotResumeError, restoring_agents, resumption
from engram_store.text.plain import strip_controls
from engram_tui.cli.options import Yes, confirm
from engram_tui.cli.output import say, warn
from engram_tui.ui.terminal import run_attached

app = typer.Typer()

_AGENTS = ", ".join(agent.name for agent in restoring_agents())


@app.command()
def resume(
    name: Annotated[str, typer.Argument(metavar="ID", help="A session's id, or its start.")],
    into: Annotated[str, typer.Option("--with", metavar="AGENT", help=f"Go on in one of {_AGENTS}.")] = "",
    summary: Annotated[bool, typer.Option("--handover", help="Print a summary for a new session.")] = False,
    yes: Yes = False,
) -> None:
    """Start the session's agent where it left off. A deleted transcript is restored from the archive."""
    with Memory() as memory:
        session = memory.library.find(name)
        if summary and session.kind == "session":
            say(handover(session, memory.library.events(session)))
            return
        try:
            plan = resumption(memory.library, session, into)
        except CannotResumeError as error:
            say(handover(session, memory.library.events(session)))
            other_way = "" if into else ", or add `--with AGENT`"
            raise CannotResumeError(
                f"{error} Paste the summary above into a new session{other_way}."
            ) from error
    if plan.remark:
        warn(plan.remark)
    if plan.offer:
        confirm(strip_controls(plan.offer), yes)
    with plan.prepared() as command:
        raise typer.Exit(run_attached(command, plan.folder, plan.environment))
