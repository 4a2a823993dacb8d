"""engram blame, engram resume"""

from pathlib import Path
from typing import Annotated, Any

import typer

from engram_store.memory import Memory
from engram_store.model.events import event_text
from engram_store.model.labels import counted, day, iso
from engram_store.model.refs import Ref
from engram_store.queries.files import Change, Visit
from engram_store.queries.resume import CannotResumeError, handover, resumption
from engram_store.sources.agents import short_id
from engram_store.text.plain import one_line, strip_controls
from engram_tui.cli import entities
from engram_tui.cli.options import Json, Limit, ProjectName, Yes, confirm, project_id
from engram_tui.cli.output import emit, say, style, warn, width
from engram_tui.present.shapes import session_json
from engram_tui.ui.terminal import run_attached

app = typer.Typer()
app.add_typer(entities.app, name="entities")


@app.command()
def blame(
    file: Annotated[
        Path,
        typer.Argument(metavar="FILE", readable=False, help="A path, or as much of its end as is unique."),
    ],
    project: ProjectName = None,
    diff: Annotated[bool, typer.Option("--diff", help="Show the lines that changed.")] = False,
    limit: Limit = 20,
    json: Json = False,
) -> None:
    """List the sessions that edited a file, with what was asked and what changed."""
    with Memory() as memory:
        files = memory.files.find(str(file), Path.cwd(), project_id(memory, project))
        visits = memory.files.history(*files)
        shown = [(visit, memory.files.changes(visit)) for visit in visits[: limit or None]]
    if json:
        path = files[0].path if files else str(file)
        emit(path=path, total=len(visits), hits=[_visit_json(*each) for each in shown])
        return
    for visit, changes in shown:
        _print_visit(visit, changes, diff)
    if not visits:
        warn(f"No stored session edited {file}. `engram stats` lists the most edited files.")
    elif len(shown) < len(visits):
        warn(f"{len(shown)} of {len(visits)} sessions; --limit 0 lists all.")


def _visit_json(visit: Visit, changes: list[Change]) -> dict[str, Any]:
    listed = [
        {
            "asked": change.prompt.text if change.prompt else "",
            "ref": str(Ref(visit.session.id, change.edits[0].key, 0, len(event_text(change.edits[0])))),
            "at": iso(change.edits[0].at),
            "added": change.added,
            "removed": change.removed,
            "diff": "\n".join(edit.text for edit in change.edits),
        }
        for change in changes
    ]
    return session_json(visit.session) | {"edits": len(visit.times), "changes": listed}


def _print_visit(visit: Visit, changes: list[Change], diff: bool) -> None:
    session = visit.session
    facts = f"{day(visit.times[-1])}  {session.agent}  {counted(len(visit.times), 'edit')}"
    say(style(short_id(session), "cyan"), style(facts, "dim"), style(session.title, "bold"), separator="  ")
    for change in changes:
        asked = one_line(change.prompt.text, max(width() - 16, 40)) if change.prompt else ""
        say(" ", style(f"{change.added:>+5}", "green"), style(f"-{change.removed:<4}", "red"), asked)
        for line in (line for edit in change.edits if diff for line in edit.text.splitlines()):
            say(" " * 7, style(line, {"+": "green", "-": "red"}.get(line[:1], "dim")))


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
