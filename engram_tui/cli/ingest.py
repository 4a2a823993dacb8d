"""engram ingest"""

import sys
from pathlib import Path
from typing import Annotated

import typer
from msgspec.structs import asdict

from engram_store.errors import EngramError, UnreadableError
from engram_store.ingest.report import Report, Tally
from engram_store.memory import Memory
from engram_store.model.labels import counted
from engram_store.model.paths import is_unicode, typed_path
from engram_store.model.records import Skip
from engram_tui.cli.options import FREE_TEXT, Json
from engram_tui.cli.output import emit, say, warn
from engram_tui.cli.progress import progress_bar

_STDIN = Path("-")
_SKIPS_SHOWN = 10
_MOST_PIPED_BYTES = 64 << 20


app = typer.Typer()


# Claude Code's folders have names that start with a dash.
@app.command(context_settings=FREE_TEXT)
def ingest(
    paths: Annotated[
        list[Path] | None,
        typer.Argument(help="Folders or files of sessions, exports or notes; - for a conversation on stdin."),
    ] = None,
    json: Json = False,
) -> None:
    """Read sessions and notes.

    With no path: the agents' usual folders, and every folder given before.
    """
    paths = paths or []
    piped = paths == [_STDIN]
    for path in () if piped else paths:
        _check(path)
    with Memory() as memory, progress_bar() as progress:
        report = memory.ingest.conversation(_piped_text()) if piped else memory.ingest.run(paths, progress)
        empty = not report.changed and not report.sessions.unchanged and not report.notes.unchanged
    if report.switched_on:
        warn(report.consent_notice)
    if json:
        emit(**asdict(report))
        return
    print_report(report)
    if (paths or empty) and (report.sessions.forgotten or report.notes.forgotten):
        warn("What was forgotten is not read again. `engram projects allow FOLDER` lets new work in.")
        if report.notes.forgotten:
            warn("A forgotten note is read as a new one once both its path and its text have changed.")
    elif empty and not report.skipped:
        warn("Found no sessions or notes. Name a folder that has some: `engram ingest PATH`.")


def _check(path: Path) -> None:
    if path == _STDIN:
        raise EngramError("- cannot be combined with paths. Pipe the conversation in a command of its own.")
    if not is_unicode(typed_path(path)):
        raise EngramError(f"The name of {path} is not UTF-8. Rename it.")
    if path.suffix == ".gz" and path.is_file():
        raise EngramError(f"{path} is compressed. Unpack it; or if engram wrote it, run `engram import`.")


def _piped_text() -> str:
    from engram_store.model.decoding import decode_text

    raw = sys.stdin.buffer.read(_MOST_PIPED_BYTES + 1)
    if len(raw) > _MOST_PIPED_BYTES:
        raise EngramError(
            f"A piped conversation may have {_MOST_PIPED_BYTES >> 20} MB. Pipe it in parts; "
            "or, if it is an agent's transcript or a chat export, name its file: `engram ingest PATH`."
        )
    try:
        return decode_text(raw)
    except UnreadableError as error:
        raise EngramError(
            "The input is not text. For a ZIP export or a PDF, name its file: `engram ingest PATH`."
        ) from error


def print_report(report: Report) -> None:
    for skip in report.skipped[:_SKIPS_SHOWN]:
        warn_of_skip(skip)
    if len(report.skipped) > _SKIPS_SHOWN:
        warn(f"Skipped {len(report.skipped) - _SKIPS_SHOWN} more; --json lists all that a run skips.")
    say(f"Sessions: {described(report.sessions)}")
    say(f"Notes:    {described(report.notes)}")
    if report.redactions:
        say(f"Redacted: {counted(report.redactions, 'secret')}")


def warn_of_skip(skip: Skip) -> None:
    place = f"{skip.path}:{skip.line}" if skip.line else skip.path
    warn(f"Skipped {place}: {skip.reason}")


def described(tally: Tally) -> str:
    return ", ".join(f"{count:,} {change}" for change, count in asdict(tally).items() if count) or "none"
