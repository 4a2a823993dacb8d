"""How commands print. Plain ANSI rather than Rich, whose import would cost a search a third of its time."""

import os
import sys
from collections.abc import Iterable, Sequence
from typing import Any

from msgspec.json import encode

from engram_store.text.plain import Span, strip_controls

SCHEMA_VERSION = 1

_STYLES = {"bold": "1", "dim": "2", "red": "31", "green": "32", "yellow": "33", "cyan": "36", "match": "1;33"}


class Styled(str):
    """Text that is safe to print as it is."""


def style(text: object, name: str = "") -> Styled:
    """Stored text can hold escape sequences of its own, so they are removed first."""
    plain = strip_controls(str(text))
    coloured = name and sys.stdout.isatty() and not os.environ.get("NO_COLOR")
    return Styled(f"\x1b[{_STYLES[name]}m{plain}\x1b[0m" if coloured else plain)


def marked(text: str, spans: Iterable[Span]) -> Styled:
    pieces, done = [], 0
    for start, end in spans:
        if start >= done:
            pieces += [style(text[done:start]), style(text[start:end], "match")]
            done = end
    return Styled("".join([*pieces, style(text[done:])]))


def say(*parts: object, separator: str = " ") -> None:
    print(*(part if isinstance(part, Styled) else style(part) for part in parts), sep=separator)


def warn(message: str) -> None:
    print(" ".join(strip_controls(message).splitlines()), file=sys.stderr)


def silence_stdout() -> None:
    """Output can no longer be written, and Python would complain again when it flushes at exit."""
    os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())


def emit(**fields: Any) -> None:
    """One JSON object on one line."""
    print(encode({"schema_version": SCHEMA_VERSION, **fields}).decode(), flush=True)


def width() -> int:
    return (os.get_terminal_size().columns if sys.stdout.isatty() else 0) or 120


def table(rows: Sequence[Sequence[object]], styles: Sequence[str] = ()) -> None:
    """Columns padded to line up; numbers go to the right. The last column is cut to fit a terminal."""
    widths = [max(len(str(cell)) for cell in column) for column in zip(*rows, strict=True)][:-1]
    room = max(width() - sum(widths) - 2 * len(widths), 20) if sys.stdout.isatty() else sys.maxsize
    for *cells, last in rows:
        padded = [
            f"{cell:>{size}}" if isinstance(cell, int) else f"{cell!s:<{size}}"
            for cell, size in zip(cells, widths, strict=True)
        ]
        padded.append(str(last) if len(str(last)) <= room else f"{str(last)[: room - 1]}…")
        say(*map(style, padded, [*styles, *[""] * len(padded)]), separator="  ")
