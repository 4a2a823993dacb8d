"""engram forget"""

import shlex
import sys
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Annotated

import typer

from engram_store.errors import EngramError, NotFoundError
from engram_store.ingest.report import OnProgress
from engram_store.library.pins import Pin
from engram_store.memory import Memory
from engram_store.model.labels import counted
from engram_store.model.paths import typed_path
from engram_store.model.records import Document
from engram_store.text.plain import one_line
from engram_tui.cli.options import Json, ProjectName, Yes, confirm
from engram_tui.cli.output import emit, say, warn
from engram_tui.cli.progress import progress_bar
from engram_tui.cli.upkeep import warn_of_wikis

app = typer.Typer()

_SHORTEST_PREFIX = 8  # no list shows less of an id
_MOST_LISTED = 10


@app.command()
def forget(
    name: Annotated[str, typer.Argument(metavar="ID", help="A session, a note or a project.")] = "",
    project: ProjectName = None,
    notes: Annotated[
        str | None, typer.Option("--notes", metavar="DIR", help="Every note in or below this folder.")
    ] = None,
    yes: Yes = False,
    json: Json = False,
) -> None:
    """Erase a session, a note or a project, and all that was derived from it, for good."""
    if sum(map(bool, (name, project, notes))) != 1:
        raise EngramError(
            "Name one thing to forget: a session's id, a note's path, --project NAME or --notes DIR."
        )
    with Memory() as memory:
        memory.upkeep.finish_purge()  # first, since repeating an interrupted `forget` finds no such name
        if notes:
            forgotten = _forget_notes(memory, Path(notes), yes)
        elif project or _is_project(memory, name):
            forgotten = _forget_project(memory, project or name, yes)
        else:
            forgotten = _forget_document(memory, name, yes)
        warn_of_wikis(memory)
    if json:
        emit(forgotten=[each.id for each in forgotten])
    else:
        _print_forgotten(forgotten)


def _is_project(memory: Memory, name: str) -> bool:
    """A project's exact name or root takes precedence over the start of a document's id."""
    root = typed_path(name).as_posix()
    return any(name == each.name or root in each.roots for each in memory.library.projects())


def _forget_document(memory: Memory, name: str, yes: bool) -> list[Document]:
    try:
        document = memory.library.find(name)
    except NotFoundError:
        if notes := memory.upkeep.notes_in(Path(name)):
            raise EngramError(
                f"{name} is a folder with {counted(len(notes), 'note')}. "
                f"To forget all that it holds, run `engram forget --notes {shlex.quote(name)}`."
            ) from None
        raise
    is_prefix = name != document.id and document.id.startswith(name)
    if yes and is_prefix and len(name) < _SHORTEST_PREFIX:
        raise EngramError(
            f"With --yes, give at least {_SHORTEST_PREFIX} characters of the id. {name!r} fits {document.id}."
        )
    confirm(f"Forget the {document.kind} “{document.title}” for good?", yes)
    _erase(partial(memory.upkeep.forget, [document]))
    return [document]


def _forget_notes(memory: Memory, folder: Path, yes: bool) -> list[Document]:
    if not (notes := memory.upkeep.notes_in(folder)):
        raise NotFoundError(f"No note from {folder} is stored. `engram sources list` shows what is read.")
    confirm(f"Forget the {counted(len(notes), 'note')} in {typed_path(folder)} for good?", yes)
    _erase(partial(memory.upkeep.forget, notes))
    warn("To keep new notes in that folder out too, add it to exclude.paths.")
    return notes


def _forget_project(memory: Memory, name: str, yes: bool) -> list[Document]:
    project = memory.library.project(name)
    held = f"{counted(project.sessions, 'session')} and {counted(project.notes, 'note')}"
    folders = ", ".join(project.roots)
    confirm(f"Forget the project {project.name}, with its {held} in {folders}, for good?", yes)
    documents = [each for each in memory.library.by_number().values() if each.project_id == project.id]
    _erase(partial(memory.upkeep.forget_project, project))
    warn(f"Forgot the project {project.name}, in {folders}.")
    warn(f"New work there is not read either, until `engram projects allow {shlex.quote(project.roots[0])}`.")
    return documents


def _erase(forget: Callable[[OnProgress], list[Pin]]) -> None:
    """Shows progress, and names the pins that went with what was forgotten."""
    with progress_bar() as progress:
        pins = forget(progress)
    for pin in pins:
        warn(f"Removed the pin of {pin.file}.")


def _print_forgotten(documents: list[Document]) -> None:
    """Titles go only to a terminal: a log or an agent's transcript would keep what was just erased."""
    say(f"Forgot {counted(len(documents), 'document')}. The source files are untouched.")
    for each in documents[:_MOST_LISTED]:
        title = f"  {one_line(each.title, 70)}" if sys.stdout.isatty() else ""
        say(f"  {each.kind} {each.id}{title}")
    if len(documents) > _MOST_LISTED:
        say(f"  and {len(documents) - _MOST_LISTED:,} more")
