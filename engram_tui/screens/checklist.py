"""A dialog in which any number of rows are ticked."""

from collections.abc import Mapping
from typing import TypeVar

from textual.app import ComposeResult
from textual.content import Content
from textual.widgets import Static

from engram_tui.screens.dialogs import Dialog
from engram_tui.ui.keys import Key, bindings
from engram_tui.widgets.rows import Rows
from engram_tui.widgets.text import FAINT, MUTED, hint, line, plain, spread, tail

T = TypeVar("T")
_MOST_ROWS = 12


class Checklist(Dialog[list[T]]):
    """`choices` gives each item's path and a detail. Dismissed with the items that are ticked."""

    DEFAULT_CSS = "Checklist > .box { width: 84; }"
    BINDINGS = bindings(
        "Checklist",
        Key("space", "tick", "Tick the row, or clear it"),
        Key("a", "tick_all", "Tick all rows, or clear them"),
        Key("enter", "accept", "Go on with the ticked rows", priority=True),
    )

    def __init__(
        self, title: str, question: str, verb: str, choices: Mapping[T, tuple[str, str]], ticked: bool = False
    ) -> None:
        super().__init__()
        self._heading, self._question, self._choices = title, question, choices
        self._keys = f"`space` tick  `a` all  `enter` {verb} the ticked  `esc` not now"
        self._ticked = set(choices) if ticked else set()
        self._rows = Rows[T](self._draw)
        self._rows.styles.height = min(len(choices), _MOST_ROWS)

    def compose(self) -> ComposeResult:
        yield self.box(
            self._heading, self._keys, Static(plain(self._question), classes="question"), self._rows
        )

    def on_mount(self) -> None:
        self._rows.show(list(self._choices))

    def on_rows_selected(self) -> None:
        self.action_tick()

    def action_tick(self) -> None:
        self._ticked ^= {self._rows.items[self._rows.cursor]}
        self._redraw()

    def action_tick_all(self) -> None:
        self._ticked = set() if len(self._ticked) == len(self._choices) else set(self._choices)
        self._redraw()

    def action_accept(self) -> None:
        if self._ticked:
            self.dismiss([each for each in self._choices if each in self._ticked])
        else:
            self.query_one(".box").border_subtitle = hint(
                "Nothing is ticked.  `space` tick  `a` all  `esc` not now", "$text-warning"
            )

    def _redraw(self) -> None:
        self._rows.show(self._rows.items)
        self.query_one(".box").border_subtitle = hint(self._keys)

    def _draw(self, item: T, width: int) -> Content:
        path, detail = self._choices[item]
        mark = Content.styled("● ", "$success") if item in self._ticked else Content.styled("○ ", FAINT)
        return spread(mark + line(tail(path, max(width - len(detail) - 4, 12))), line(detail, MUTED), width)
