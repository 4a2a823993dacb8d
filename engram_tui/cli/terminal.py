"""Lines and tables in colour, for a terminal. Stored text is never read as markup or escape codes."""

from functools import cache

from rich.console import Console
from rich.table import Table as Grid
from rich.text import Text
from rich.theme import Theme

from engram_store.queries.rendering import Line, Table
from engram_store.text.plain import strip_controls

_LEAST_LAST_COLUMN = 20


def print_line(line: Line) -> None:
    text = Text.assemble(*((strip_controls(piece.text), piece.style) for piece in line.pieces))
    _console().print(text, soft_wrap=True)


def print_table(table: Table) -> None:
    """Only the last column is cut, so that ids and dates stay whole."""
    if not table.rows:
        return
    grid, styles = Grid.grid(padding=(0, 2)), iter(table.styles)
    for cell in table.rows[0]:
        justify = "right" if isinstance(cell, int) else "left"
        grid.add_column(style=next(styles, ""), justify=justify, no_wrap=True)  # type: ignore[arg-type]
    rows = [[Text(strip_controls(str(cell))) for cell in cells] for cells in table.rows]
    *columns, last = zip(*rows, strict=True)
    used = sum(max(cell.cell_len for cell in column) + 2 for column in columns)
    room = max(_console().width - used, _LEAST_LAST_COLUMN)
    for cell in last:
        cell.truncate(room, overflow="ellipsis")
    for cells in rows:
        grid.add_row(*cells)
    _console().print(grid, width=used + room, crop=False)


@cache
def _console() -> Console:
    return Console(theme=Theme({"match": "bold yellow"}), highlight=False)
