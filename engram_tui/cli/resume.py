"""engram resume"""

from typing import Annotated

import typer

from engram_store.memory import Memory
from engram_store.queries.resume import CannotResumeError, handover, resumption
from engram_store.text.plain import strip_controls
from engram_tui.cli.options import Yes, confirm
from engram_tui.cli.output import say
from engram_tui.ui.terminal import run_attached

app = typer.Typer()


@app.command()
def resume(
    name: Annotated[str, typer.Argument(metavar="ID", help="A session's id, or its start.")],
    summary: Annotated[bool, typer.Option("--handover", help="Print a summary for a new session.")] = False,
    yes: Yes = False,
) -> None:
    """Start the session's agent in its folder, where the session left off."""
    with Memory() as memory:
        session = memory.library.find(name)
        if summary and session.kind == "session":
            say(handover(session, memory.library.events(session)))
            return
        try:
            plan = resumption(memory.library, session)
        except CannotResumeError as error:
            say(handover(session, memory.library.events(session)))
            raise CannotResumeError(f"{error} Paste the summary above into a new session.") from error
    if plan.offer:
        confirm(strip_controls(plan.offer), yes)
    raise typer.Exit(run_attached(plan.command, plan.folder))
