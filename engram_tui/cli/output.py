"""How commands print: results on stdout, all else on stderr. Rich is imported only for a terminal."""

import os
import re
import shutil
import sys
from collections.abc import Iterable, Sequence
from contextlib import suppress
from typing import Any

from msgspec.json import encode

from engram_store.queries import rendering
from engram_store.queries.rendering import Line, Remark, Row, Style, Styled, Table
from engram_store.text.plain import strip_controls

SCHEMA_VERSION = 1

# JSON allows these raw, but a terminal obeys C1 controls, bidi marks reorder a line, and tools that
# split lines break at U+0085, U+2028 and U+2029.
_UNSAFE_IN_JSON = re.compile("[\x7f-\x9f\u061c\u200e\u200f\u2028-\u202e\u2066-\u2069]")


def show(rows: Iterable[Row]) -> None:
    for row in rows:
        if isinstance(row, Remark):
            warn(row.text)
        elif sys.stdout.isatty():
            _show_in_colour(row)
        else:
            for text in rendering.plain_lines(row):
                print(text)


def style(text: object, name: Style = "") -> Styled:
    return Styled(str(text), name)


def say(*parts: object, separator: str = " ") -> None:
    show([rendering.line(*parts, separator=separator)])


def table(rows: Sequence[Sequence[object]], styles: Sequence[Style] = ()) -> None:
    show([Table(rows, styles)])


def warn(message: str) -> None:
    with suppress(OSError):  # a broken stdout is dealt with when the command ends
        sys.stdout.flush()  # or the message would overtake the results where both share a pipe
    print(" ".join(strip_controls(message).splitlines()), file=sys.stderr)


def emit(**fields: Any) -> None:
    """Print one JSON object on one line."""
    text = encode({"schema_version": SCHEMA_VERSION, **fields}).decode()
    print(_UNSAFE_IN_JSON.sub(lambda match: f"\\u{ord(match[0]):04x}", text), flush=True)


def width() -> int:
    return shutil.get_terminal_size().columns if sys.stdout.isatty() else rendering.DEFAULT_WIDTH


def silence_stdout() -> None:
    """Point a broken stdout at the null device, or Python would complain when it flushes at exit."""
    os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())


def _show_in_colour(row: Line | Table) -> None:
    from engram_tui.cli import terminal

    if isinstance(row, Line):
        terminal.print_line(row)
    else:
        terminal.print_table(row)
