"""Go to anything: one box that finds what is stored, and what can be done, by name."""

from functools import partial

from textual.app import ComposeResult
from textual.content import Content
from textual.widgets import Input

from engram_store.text.plain import fold
from engram_tui.screens.dialogs import Dialog
from engram_tui.screens.palette.finder import Finder
from engram_tui.screens.palette.offer import PaletteRow
from engram_tui.ui.clipboard import copy
from engram_tui.ui.keys import Key, bindings
from engram_tui.widgets.pane import Pane
from engram_tui.widgets.panel import styles_beside
from engram_tui.widgets.rows import Rows
from engram_tui.widgets.text import FAINT, MUTED, fit, line, marked, spread, tail

_KIND_WIDTH = 9
_KIND_STYLES = {"do": FAINT, "why": "$text-accent", "fix": "$text-success"}


class Palette(Dialog[PaletteRow]):
    DEFAULT_CSS = styles_beside(__file__, "palette")
    BINDINGS = bindings(
        "Palette",
        Key("down,ctrl+n", "move(1)", "Go to the next row"),
        Key("up", "move(-1)", "Go to the row before"),
        Key("pagedown", "page(1)", "Go a page down"),
        Key("pageup", "page(-1)", "Go a page up"),
        Key("ctrl+y", "copy", "Copy the command, the path or the hash"),
    )

    def __init__(self, finder: Finder) -> None:
        super().__init__()
        self._finder = finder
        self._input = Input(placeholder="A name, FILE:LINE, a commit's hash, or an error", compact=True)
        self._input.cursor_blink = False
        self._rows = Rows[PaletteRow](self._draw).add_class("-driven")
        self._rows.can_focus = False
        self._pane = Pane(self._rows)
        self._shown_text: str | None = None
        self._open_when_found = False

    def compose(self) -> ComposeResult:
        yield self.box("Go to anything", "`enter` open  `^y` copy  `esc` close", self._input, self._pane)

    def on_mount(self) -> None:
        self.on_input_changed()
        self._pane.load(self._finder.stored, channel="names")

    def on_input_changed(self) -> None:
        text = self._input.value
        self._pane.load(partial(self._finder.offers, text), partial(self._show, text))

    def on_input_submitted(self) -> None:
        """A quick typist's enter comes before the rows do."""
        self._open_when_found = self._shown_text != self._input.value
        if not self._open_when_found:
            self._rows.action_open()

    def on_rows_selected(self, selected: Rows.Selected) -> None:
        self.dismiss(selected.item)

    def action_move(self, step: int) -> None:
        self._rows.move_to(self._rows.cursor + step)

    def action_page(self, step: int) -> None:
        self.action_move(step * self._rows.size.height)

    def action_copy(self) -> None:
        if offer := self._rows.current:
            copy(self.app, offer.copied or offer.text)
            self._pane.tell("Copied.")
            self.dismiss(None)

    def _show(self, text: str, offers: list[PaletteRow]) -> None:
        self._shown_text = text
        self._rows.show(offers, keep_cursor=False)
        if self._open_when_found:
            self.on_input_submitted()

    def _draw(self, offer: PaletteRow, width: int) -> Content:
        kind = fit(line(offer.kind, _KIND_STYLES.get(offer.kind, "$text-primary")), _KIND_WIDTH)
        detail = line(offer.detail, MUTED).truncate(width // 3, ellipsis=True)
        room = width - _KIND_WIDTH - detail.cell_length - 1
        name = line(tail(offer.text, room) if offer.kind == "file" else offer.text)
        words = [] if offer.kind in ("why", "fix", "search") else fold(self._shown_text or "").split()
        find = str.rfind if offer.kind == "file" else str.find  # a file's own name comes last
        starts = [(find(name.plain.lower(), word), len(word)) for word in words]
        name = marked(name, [(start, start + length) for start, length in starts if start >= 0])
        return spread(kind + name, detail, width)
