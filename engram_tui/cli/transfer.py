"""engram export and import"""

import sys
from contextlib import AbstractContextManager
from pathlib import Path
from typing import Annotated, BinaryIO

import typer
from msgspec.structs import asdict

from engram_store.errors import EngramError, NotFoundError
from engram_store.home import remove_staging_files, replacing
from engram_store.memory import Memory
from engram_store.model.labels import counted
from engram_store.model.paths import typed_path
from engram_store.upkeep.deletions import DeletedItem
from engram_store.upkeep.export import is_export
from engram_tui.cli.ingest import print_report
from engram_tui.cli.options import Json
from engram_tui.cli.output import emit, say, warn
from engram_tui.cli.progress import progress_bar
from engram_tui.cli.upkeep import warn_of_wikis

app = typer.Typer()

_STANDARD_STREAM = Path("-")


@app.command()
def export(
    file: Annotated[Path, typer.Argument(help="Where to write, or - for stdout.")], json: Json = False
) -> None:
    """Write all evidence and authored data as compressed JSON lines."""
    with Memory() as memory:
        if file == _STANDARD_STREAM:
            if sys.stdout.isatty():
                raise EngramError(
                    "An export is compressed and cannot be shown on a terminal. Name a file, or pipe it."
                )
            memory.upkeep.export(sys.stdout.buffer)
            return
        with _destination(file, memory) as stream:
            lines = memory.upkeep.export(stream)
    sessions, notes = lines.get("session", 0), lines.get("note", 0)
    if json:
        emit(path=str(file), sessions=sessions, notes=notes)
    else:
        say(f"Exported {counted(sessions, 'session')} and {counted(notes, 'note')} to {file}.")


def _destination(file: Path, memory: Memory) -> AbstractContextManager[BinaryIO]:
    """Only an earlier export is overwritten, so that a mistyped path cannot destroy another file."""
    if file.is_fifo() or file.is_char_device():
        return file.open("wb")
    path = typed_path(file)
    if not path.parent.is_dir():
        raise NotFoundError(f"The folder {file.parent} does not exist. Create it first.")
    home = memory.home
    is_own = path == home.config.resolve() or str(path).startswith(str(home.archive.resolve()))
    has_content = path.is_file() and path.stat().st_size > 0
    if is_own or path.is_dir() or (has_content and not is_export(path)):
        raise EngramError(f"{file} is not an export; refusing to overwrite it. Name another file.")
    if has_content and memory.upkeep.is_empty():
        raise EngramError(
            f"This memory is empty; refusing to overwrite {file}. Use `engram import` to restore it."
        )
    remove_staging_files(path)
    return replacing(path)


@app.command("import")
def import_export(
    file: Annotated[Path, typer.Argument(help="An export, or - for stdin.")],
    yes: Annotated[
        bool, typer.Option("--yes", "-y", help="Also erase what was forgotten or deleted there.")
    ] = False,
    json: Json = False,
) -> None:
    """Merge an export into this memory. It asks before erasing what was forgotten there."""
    can_ask = file != _STANDARD_STREAM and sys.stdin.isatty()
    stream = sys.stdin.buffer if file == _STANDARD_STREAM else _opened(file)
    with stream, Memory() as memory:
        with progress_bar() as progress:
            report, deletions = memory.upkeep.import_from(stream, progress)
        erased, held_back = [], deletions.items
        if held_back and _agreed(held_back, yes, can_ask):
            with progress_bar() as progress:
                memory.upkeep.apply_deletions(deletions, progress)
            erased, held_back = held_back, []
            warn_of_wikis(memory)
    if report.switched_on:
        warn(report.consent_notice)
    report.sessions.removed += sum(each.kind == "session" for each in erased)
    report.notes.removed += sum(each.kind == "note" for each in erased)
    if json:
        emit(**asdict(report), erased=erased, held_back=held_back)
    else:
        print_report(report)
    if held_back:
        warn(f"Held back {counted(len(held_back), 'deletion')}. To apply them, import again with --yes.")


def _agreed(items: list[DeletedItem], yes: bool, can_ask: bool) -> bool:
    warn("Forgotten or deleted where the export was made, and still stored here:")
    for item in items:
        warn(f"  {item.kind:<10} {item.id}  {item.title}")
    question = "Erase these here too, with any later changes to them, for good?"
    return yes or (can_ask and typer.confirm(question, err=True))


def _opened(file: Path) -> BinaryIO:
    try:
        return (file if file.exists() else typed_path(file)).open("rb")
    except OSError as error:
        raise EngramError(
            f"Cannot read {file}: {error.strerror}. Name a file that `engram export` wrote."
        ) from error
