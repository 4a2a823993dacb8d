"""engram doctor, reindex, forget, export and import"""

import sys
from contextlib import AbstractContextManager
from pathlib import Path
from typing import Annotated, BinaryIO

import typer
from msgspec.structs import asdict

from engram_store.errors import EngramError, NotFoundError
from engram_store.home import Home, replacing
from engram_store.memory import Memory
from engram_store.model.labels import counted
from engram_store.model.paths import typed_path
from engram_store.queries.rendering import Style
from engram_store.upkeep.export import is_export
from engram_tui.cli.ingest import print_report
from engram_tui.cli.options import Json, ProjectName, Yes, confirm
from engram_tui.cli.output import emit, say, style, warn
from engram_tui.cli.progress import progress_bar

app = typer.Typer()

_MARKS: dict[str, tuple[str, Style]] = {
    "ok": ("✓", "green"),
    "warning": ("!", "yellow"),
    "fault": ("✗", "red"),
}
_STANDARD_STREAM = Path("-")


@app.command()
def doctor(json: Json = False) -> None:
    """Check the archive, the graph, the sources, the hooks and the model. Exits 1 on a fault."""
    from engram_tui.cli.doctor import examine

    checks = examine()
    healthy = all(check.status != "fault" for check in checks)
    if json:
        emit(healthy=healthy, checks=checks)
    for check in () if json else checks:
        say(style(*_MARKS[check.status]), style(f"{check.name:<12}", "bold"), check.detail)
        if check.cure:
            say(" " * 14, style(check.cure, "cyan"))
    raise typer.Exit(0 if healthy else 1)


@app.command()
def reindex(json: Json = False) -> None:
    """Rebuild all that is derived from the archive alone, applying today's redaction rules."""
    with Memory() as memory, progress_bar() as progress:
        redactions = memory.upkeep.reindex(progress)
        _warn_of_wikis(memory)
        documents = len(memory.library.by_number())
    if json:
        emit(documents=documents, redactions=redactions)
    else:
        say(f"Rebuilt {counted(documents, 'document')}; redacted {counted(redactions, 'more secret')}.")


@app.command()
def forget(
    name: Annotated[str, typer.Argument(metavar="ID", help="A session, a note or a project.")] = "",
    project: ProjectName = None,
    yes: Yes = False,
    json: Json = False,
) -> None:
    """Erase a session, a note or a project, and all that was derived from it, for good."""
    if bool(name) == bool(project):
        raise EngramError("Name one thing to forget: a session's id, a note's path, or --project NAME.")
    with Memory() as memory:
        forgotten = _forget_project(memory, project, yes) if project else _forget_named(memory, name, yes)
        _warn_of_wikis(memory)
    emit(forgotten=forgotten) if json else say(
        f"Forgot {counted(len(forgotten), 'document')}. The source files are untouched."
    )


def _warn_of_wikis(memory: Memory) -> None:
    for problem in memory.upkeep.wiki_problems():
        warn(problem)


def _forget_named(memory: Memory, name: str, yes: bool) -> list[str]:
    """Erasing calls for a project's exact name or root, and that wins over the start of an id."""
    root = typed_path(name).as_posix()
    if any(name == each.name or root in each.roots for each in memory.library.projects()):
        return _forget_project(memory, name, yes)
    document = memory.library.find(name)
    confirm(f"Forget the {document.kind} “{document.title}” for good?", yes)
    with progress_bar() as progress:
        memory.upkeep.forget([document], progress)
    return [document.id]


def _forget_project(memory: Memory, name: str, yes: bool) -> list[str]:
    project = memory.library.project(name)
    held = f"{counted(project.sessions, 'session')} and {counted(project.notes, 'note')}"
    confirm(f"Forget the project {project.name}, with its {held}, for good?", yes)
    ids = [each.id for each in memory.library.by_number().values() if each.project_id == project.id]
    with progress_bar() as progress:
        memory.upkeep.forget_project(project, progress)
    warn(f"New work there is not read either, until `engram projects allow {project.roots[0]}`.")
    return ids


@app.command()
def export(
    file: Annotated[Path, typer.Argument(help="Where to write, or - for stdout.")], json: Json = False
) -> None:
    """Write all evidence and authored data as compressed JSON lines."""
    with Memory() as memory:
        if file == _STANDARD_STREAM:
            if sys.stdout.isatty():
                raise EngramError(
                    "An export is compressed, and no use on a terminal. Name a file, or pipe it."
                )
            memory.upkeep.export(sys.stdout.buffer)
            return
        with _destination(file, memory.home) as stream:
            lines = memory.upkeep.export(stream)
    sessions, notes = lines.get("session", 0), lines.get("note", 0)
    if json:
        emit(path=str(file), sessions=sessions, notes=notes)
    else:
        say(f"Exported {counted(sessions, 'session')} and {counted(notes, 'note')} to {file}.")


def _destination(file: Path, home: Home) -> AbstractContextManager[BinaryIO]:
    """Only an earlier export is replaced: a slip of the shell's completion must not cost a note."""
    if file.is_fifo() or file.is_char_device():
        return file.open("wb")
    path = typed_path(file)
    if not path.parent.is_dir():
        raise NotFoundError(f"The folder {file.parent} does not exist. Create it first.")
    is_own = path == home.config.resolve() or str(path).startswith(str(home.archive.resolve()))
    if is_own or path.is_dir() or (path.exists() and path.stat().st_size and not is_export(path)):
        raise EngramError(f"{file} is something other than an export, and stays. Name another file.")
    return replacing(path)


@app.command("import")
def import_export(
    file: Annotated[Path, typer.Argument(help="An export, or - for stdin.")], json: Json = False
) -> None:
    """Merge an export into this memory. Doing it twice is the same as once."""
    stream = sys.stdin.buffer if file == _STANDARD_STREAM else _opened(file)
    with stream, Memory() as memory, progress_bar() as progress:
        report = memory.upkeep.import_from(stream, progress)
        _warn_of_wikis(memory)
    emit(**asdict(report)) if json else print_report(report)


def _opened(file: Path) -> BinaryIO:
    try:
        return (file if file.exists() else typed_path(file)).open("rb")
    except OSError as error:
        raise EngramError(
            f"Cannot read {file}: {error.strerror}. Name a file that `engram export` wrote."
        ) from error
