"""Scroll over a sheet, with a cursor on one of its blocks."""

from textual.content import Content
from textual.geometry import Size
from textual.scroll_view import ScrollView
from textual.strip import Strip

from engram_tui.widgets.canvas import Canvas
from engram_tui.widgets.pager.blocks import Block
from engram_tui.widgets.pager.sheet import GAP, Position, Sheet
from engram_tui.widgets.text import fit

_WIDEST = 140
_STEP = 3


class Scroller(Canvas, ScrollView, inherit_bindings=False):
    """Scrolls by the `Position` at the top of the screen. The scrollbar follows it by estimated heights."""

    DEFAULT_CSS = (
        "Scroller { height: 1fr; overflow: hidden auto; scrollbar-gutter: stable; text-wrap: nowrap; }"
    )

    def __init__(self) -> None:
        super().__init__()
        self.sheet = Sheet()
        self.cursor = 0
        self.window: list[Position] = []
        self._row = 0
        self._syncing = False
        self._strips: dict[tuple[Position, bool], Strip] = {}

    @property
    def block(self) -> Block | None:
        return self.sheet.shown[self.cursor] if self.sheet.shown else None

    @property
    def top(self) -> Position:
        return self.window[0] if self.window else Position(0, 0)

    @property
    def text_width(self) -> int:
        return max(min(self.size.width - 4, _WIDEST), 12)

    def show_from(self, top: Position, cursor: int | None = None) -> None:
        """The cursor stays on the screen."""
        self.window = self.sheet.window(top, max(self.size.height, 1))
        visible = [at.block for at in self.window if self.sheet.lines(at.block)[at.line] is not GAP] or [
            top.block
        ]
        self.cursor = max(visible[0], min(self.cursor if cursor is None else cursor, visible[-1]))
        self._row, self._syncing = self.sheet.row_of(self.top), True
        self.virtual_size = Size(0, self.sheet.height)
        self.scroll_target_y = self.scroll_y = self._row
        self._syncing = False
        self.refresh()
        self.moved()

    def moved(self) -> None:
        """Called whenever the screen or the cursor may have moved."""

    def scroll_by(self, lines: int, cursor: int | None = None) -> None:
        if self.window:
            self.show_from(self.sheet.moved(self.top, lines), cursor)

    def step(self, direction: int) -> None:
        """To the next block, but only once this one has been read to its end."""
        if not self.window:
            return
        edge = self.window[-1] if direction > 0 else self.top
        beyond = self.sheet.moved(edge, direction)
        cursor = self.cursor if beyond != edge and beyond.block == self.cursor else self.cursor + direction
        self.scroll_by(direction * _STEP if (cursor - edge.block) * direction >= 0 else 0, cursor)

    def redraw(self) -> None:
        self._strips.clear()
        self.refresh()

    def watch_scroll_y(self, old_value: float, new_value: float) -> None:
        """The wheel or the scrollbar. A short distance is counted in drawn lines, so that nothing jumps."""
        super().watch_scroll_y(old_value, new_value)
        distance = round(new_value) - self._row
        if self._syncing or not distance or not self.window:
            return
        if abs(distance) <= 2 * self.size.height:
            self.scroll_by(distance)
        elif new_value >= self.max_scroll_y:
            self.action_last()
        else:
            self.show_from(self.sheet.place_at(round(new_value)))

    def action_last(self) -> None:
        if last := len(self.sheet.shown):
            self.show_from(Position(last - 1, len(self.sheet.lines(last - 1))), last - 1)

    def notify_style_update(self) -> None:
        super().notify_style_update()
        self._strips.clear()

    def content_at(self, place: Position) -> Content:
        return self.sheet.lines(place.block)[place.line].content

    def line_at(self, y: int, width: int) -> Strip | None:
        if y >= len(self.window) or width < 4:
            return None
        place = self.window[y]
        is_cursor = place.block == self.cursor and self.sheet.lines(place.block)[place.line] is not GAP
        if (place, is_cursor) not in self._strips:
            if len(self._strips) > 20 * len(self.window):
                self._strips.clear()
            bar = ("▎ ", "$primary" if self.has_focus else "$foreground 20%") if is_cursor else "  "
            content = Content.assemble(bar, fit(self.content_at(place), width - 2))
            self._strips[place, is_cursor] = self.painted(content, width)
        return self._strips[place, is_cursor]
