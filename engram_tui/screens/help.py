"""All keys, with those that work here first."""

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, cast

from textual.app import ComposeResult
from textual.containers import VerticalScroll
from textual.content import Content
from textual.widgets import Static

from engram_tui.screens.dialogs import Dialog
from engram_tui.screens.key_table import KeyRow
from engram_tui.ui.keys import Key, bindings, key_label
from engram_tui.widgets.panel import styles_beside
from engram_tui.widgets.text import KEY, fit, line

if TYPE_CHECKING:
    from engram_tui.app import EngramApp

_COLUMN_WIDTH = 64
_KEYS_WIDTH = 19


class Help(Dialog[None]):
    DEFAULT_CSS = styles_beside(__file__)
    BINDINGS = bindings(
        "Help",
        Key("question_mark,q", "cancel", "Close the help"),
        Key("j", "down", "Scroll down"),
        Key("k", "up", "Scroll up"),
    )

    def __init__(self, groups: Mapping[str, Sequence[KeyRow]], active: Sequence[str]) -> None:
        super().__init__()
        remapped = cast("EngramApp", self.app).remapped
        group_of = {row.id: name for name, rows in groups.items() for row in rows}
        names = dict.fromkeys([*(group_of[each] for each in active if each in group_of), *groups])
        self._blocks = [_block(name, groups[name], remapped) for name in names]
        self._text = Static()
        self._scroller = VerticalScroll(self._text)

    def compose(self) -> ComposeResult:
        yield self.box("Keys", "`↓` more  `esc` close", self._scroller)

    def on_resize(self) -> None:
        columns: list[list[Content]] = [
            [] for _ in range(2 if self.size.width > 2 * _COLUMN_WIDTH + 14 else 1)
        ]
        for block in self._blocks:
            min(columns, key=len).extend(block)
        self.query_one(".box").styles.width = len(columns) * _COLUMN_WIDTH + 8
        rows = (
            Content("").join(
                fit(each[y] if y < len(each) else Content(""), _COLUMN_WIDTH) for each in columns
            )
            for y in range(max(map(len, columns)))
        )
        self._text.update(Content("\n").join(rows))

    def action_down(self) -> None:
        self._scroller.scroll_down(animate=False)

    def action_up(self) -> None:
        self._scroller.scroll_up(animate=False)


def _block(name: str, rows: Sequence[KeyRow], remapped: Mapping[str, str]) -> list[Content]:
    lines = [line(name, "bold $text-primary")]
    for row in rows:
        keys = " ".join(map(key_label, remapped.get(row.id, row.keys).split(",")))
        first, *rest = line(row.help).wrap(_COLUMN_WIDTH - _KEYS_WIDTH - 2)
        lines += [fit(line(keys, KEY), _KEYS_WIDTH) + first, *(" " * _KEYS_WIDTH + each for each in rest)]
    return [*lines, Content("")]
