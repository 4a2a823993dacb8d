"""All keys, with those that work here first."""

from collections.abc import Iterator, Mapping, Sequence

from msgspec import Struct
from textual.app import ComposeResult
from textual.binding import Binding
from textual.containers import VerticalScroll
from textual.content import Content
from textual.dom import DOMNode
from textual.widgets import Static

# Imported for their keys, which `declared_bindings` finds through their classes.
from engram_tui.screens import chat, palette, resume, routes, welcome  # noqa: F401
from engram_tui.screens.dialogs import Dialog
from engram_tui.ui.keys import Key, bindings, key_label
from engram_tui.widgets.panel import styles_beside
from engram_tui.widgets.text import KEY, fit, line

_COLUMN_WIDTH = 64
_KEYS_WIDTH = 19
_FIRST = ("App", "List", "Heatmap", "Cloud", "Sessions", "Search")


class KeyRow(Struct, frozen=True):
    id: str
    keys: str
    help: str


def key_groups() -> dict[str, list[KeyRow]]:
    groups: dict[str, dict[str, KeyRow]] = {name: {} for name in _FIRST}
    for binding in declared_bindings():
        if binding.id and binding.group:
            row = KeyRow(binding.id, binding.key, binding.tooltip)
            groups.setdefault(binding.group.description, {}).setdefault(binding.id, row)
    return {name: list(rows.values()) for name, rows in groups.items()}


def declared_bindings() -> Iterator[Binding]:
    own = (each for each in _subclasses(DOMNode) if each.__module__.startswith("engram_tui."))
    for each in sorted(set(own), key=lambda each: (each.__module__, each.__name__)):
        yield from (key for key in vars(each).get("BINDINGS", ()) if isinstance(key, Binding))


def _subclasses(base: type) -> Iterator[type]:
    subclasses: list[type] = base.__subclasses__()
    for each in subclasses:
        yield each
        yield from _subclasses(each)


class Help(Dialog[None]):
    DEFAULT_CSS = styles_beside(__file__)
    BINDINGS = bindings(
        "Help",
        Key("question_mark,q", "cancel", "Close the help"),
        Key("j", "down", "Scroll down"),
        Key("k", "up", "Scroll up"),
    )

    def __init__(self, active: Sequence[str], remapped: Mapping[str, str]) -> None:
        super().__init__()
        groups = key_groups()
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
