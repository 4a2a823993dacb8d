"""An answer as text, in a neutral form: the CLI colours it, and agents and the chat read it plain."""

from collections.abc import Iterable, Iterator, Sequence
from typing import Literal

from msgspec import Struct

from engram_store.model.labels import day
from engram_store.model.records import Document
from engram_store.sources.agents import short_id
from engram_store.text.plain import Span, strip_controls

Style = Literal["", "bold", "dim", "red", "green", "yellow", "cyan", "match"]

DEFAULT_WIDTH = 120


class Styled(Struct, frozen=True):
    text: str
    style: Style = ""

    def __str__(self) -> str:
        return self.text


class Line(Struct, frozen=True):
    """Its pieces follow one another with nothing in between. It may hold line breaks."""

    pieces: Sequence[Styled] = ()
    ref: str = ""  # the passage that it quotes, for an agent or the chat to cite


class Table(Struct, frozen=True):
    """Numbers are aligned right. A terminal cuts the last column to fit."""

    rows: Sequence[Sequence[object]]
    styles: Sequence[Style] = ()  # of the first columns


class Remark(Struct, frozen=True):
    """About the answer rather than part of it, such as "Nothing found." A command prints it on stderr."""

    text: str


Row = Line | Table | Remark


def line(*parts: object, separator: str = " ", ref: str = "") -> Line:
    """Parts that are not `Styled` are converted with `str`, as by `print`."""
    pieces = []
    for part in parts:
        pieces += [Styled(separator), part if isinstance(part, Styled) else Styled(str(part))]
    return Line(pieces[1:], ref)


def headline(document: Document, at: float = 0) -> Line:
    """The line above an excerpt: the document's id, title, project, agent and date."""
    facts = filter(None, (document.project, document.agent or document.kind, day(at or document.ended)))
    name = Styled(short_id(document), "cyan"), Styled(document.title, "bold")
    return line(*name, Styled(" · ".join(facts), "dim"), separator="  ")


def excerpt(text: str, matches: Iterable[Span], ref: str) -> Line:
    """An indented quote with the matches highlighted."""
    pieces, done = [Styled("  ")], 0
    for start, end in matches:
        if start >= done:
            pieces += [Styled(text[done:start]), Styled(text[start:end], "match")]
            done = end
    return Line([*pieces, Styled(text[done:])], ref)


def sparkline(counts: list[int]) -> str:
    """Any count above zero is drawn higher than zero."""
    most = max(counts, default=0)
    return "".join("▂▃▄▅▆▇█"[(count * 7 - 1) // most] if count else "▁" for count in counts)


def text_with_refs(rows: Iterable[Row]) -> str:
    """For an agent or a model: remarks included, and each quote followed by its ref."""
    lines: list[str] = []
    for row in rows:
        lines += plain_lines(row)
        if isinstance(row, Line) and row.ref:
            lines.append(f"ref: {row.ref}")
    return "\n".join(lines)


def plain_lines(row: Row) -> Iterator[str]:
    """Without colour, and without the control characters that stored text may hold."""
    if isinstance(row, Remark):
        yield strip_controls(row.text)
    elif isinstance(row, Line):
        yield "".join(strip_controls(piece.text) for piece in row.pieces)
    else:
        widths = [max(len(str(cell)) for cell in column) for column in zip(*row.rows, strict=True)]
        for cells in row.rows:
            yield strip_controls("  ".join(map(_padded, cells, widths)).rstrip())


def _padded(cell: object, width: int) -> str:
    return f"{cell:>{width}}" if isinstance(cell, int) else f"{cell!s:<{width}}"
