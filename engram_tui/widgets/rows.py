"""A list that draws only the rows on screen, so its length costs nothing."""

from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass
from typing import Any, ClassVar, Generic, TypeVar

from textual import events
from textual.content import Content
from textual.geometry import Region, Size
from textual.scroll_view import ScrollView
from textual.strip import Strip

from engram_tui.ui.keys import Key, bindings
from engram_tui.ui.navigation import BubblingMessage
from engram_tui.widgets.canvas import Canvas
from engram_tui.widgets.panel import styles_beside
from engram_tui.widgets.text import fit

T = TypeVar("T")
_MOST_KEPT = 500  # drawn rows


@dataclass
class RowMessage(BubblingMessage):
    rows: "Rows[Any]"
    item: Any

    @property
    def control(self) -> "Rows[Any]":
        return self.rows


class Rows(Canvas, ScrollView, Generic[T], can_focus=True, inherit_bindings=False):
    """`draw(item, width)` gives a row of `height` lines, joined or as a list. `key(item)` names the item.

    With the class `-quiet`, the cursor shows only while the list has the focus.
    """

    DEFAULT_CSS = styles_beside(__file__)
    COMPONENT_CLASSES: ClassVar[set[str]] = {"rows--cursor"}
    BINDINGS = bindings(
        "List",
        Key("enter", "open", "Open the row", footer="open"),
        Key("down,j", "down", "Move down"),
        Key("up,k", "up", "Move up"),
        Key("pagedown,ctrl+d", "page_down", "Move down a page"),
        Key("pageup,ctrl+u", "page_up", "Move up a page"),
        Key("home,g", "first", "Go to the first row"),
        Key("end,G", "last", "Go to the last row"),
    )

    class Highlighted(RowMessage):
        """The cursor is on another item, or on None when the list is empty."""

    class Selected(RowMessage):
        pass

    def __init__(
        self,
        draw: Callable[[T, int], Content | list[Content]],
        key: Callable[[T], Hashable] = repr,
        height: int = 1,
        id: str | None = None,
    ) -> None:
        super().__init__(id=id)
        self.items: Sequence[T] = ()
        self.cursor = 0
        self._draw, self._key, self._row_height = draw, key, height
        self._drawn: dict[tuple[int, int, bool], list[Strip]] = {}

    @property
    def current(self) -> T | None:
        return self.items[self.cursor] if self.items else None

    def show(self, items: Sequence[T], keep_cursor: bool = True) -> None:
        """A kept cursor stays on its item, and at its height on the screen."""
        before = self.current
        cursor = self._place_in(items) if keep_cursor else 0
        shift, self.items, self.cursor = (cursor - self.cursor) * self._row_height, items, cursor
        self.virtual_size = Size(0, len(items) * self._row_height)
        if self.scroll_y:
            top = self.scroll_y + shift if keep_cursor else 0
            self.scroll_to(y=top, animate=False, immediate=True, force=True)
        self._drawn.clear()
        self.refresh()
        if (self.current is None) != (before is None):
            self.refresh_bindings()
        if self.current != before:
            self.move_to(cursor, announce=True)

    def set_row_height(self, height: int) -> None:
        if height != self._row_height:
            self._row_height = height
            self.show(self.items)
            self._reveal_cursor()

    def move_to(self, index: int, announce: bool = False) -> None:
        before = self.cursor
        self.cursor = max(0, min(index, len(self.items) - 1))
        self._reveal_cursor()
        self.refresh()
        if announce or self.cursor != before:
            self.post_message(self.Highlighted(self, self.current))

    def reveal(self, index: int) -> None:
        """Scroll a row into view."""
        if self.size.height:
            row = Region(0, index * self._row_height, 1, self._row_height)
            self.scroll_to_region(row, animate=False, immediate=True, force=True, x_axis=False)

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        return action != "open" or bool(self.items)

    def action_open(self) -> None:
        if self.items:
            self.post_message(self.Selected(self, self.current))

    def action_down(self) -> None:
        self.move_to(self.cursor + 1)

    def action_up(self) -> None:
        self.move_to(self.cursor - 1)

    def action_page_down(self) -> None:
        self.move_to(self.cursor + self.size.height // self._row_height)

    def action_page_up(self) -> None:
        self.move_to(self.cursor - self.size.height // self._row_height)

    def action_first(self) -> None:
        self.move_to(0)

    def action_last(self) -> None:
        self.move_to(len(self.items))

    def on_click(self, event: events.Click) -> None:
        """A click moves the cursor, and a click on the cursor opens."""
        offset = event.get_content_offset(self)
        index = (offset.y + self.scroll_offset.y) // self._row_height if offset else len(self.items)
        if index == self.cursor:
            self.action_open()
        elif index < len(self.items):
            self.move_to(index)

    def on_resize(self) -> None:
        self._reveal_cursor()

    def notify_style_update(self) -> None:
        super().notify_style_update()
        self._drawn.clear()

    def line_at(self, y: int, width: int) -> Strip | None:
        index, part = divmod(y + self.scroll_offset.y, self._row_height)
        if index >= len(self.items) or width < 3:
            return None
        place = (index, width, index == self.cursor and (self.has_focus or not self.has_class("-quiet")))
        if place not in self._drawn:
            if len(self._drawn) > _MOST_KEPT:
                self._drawn.clear()
            self._drawn[place] = self._strips(*place)
        return self._drawn[place][part]

    def _strips(self, index: int, width: int, is_cursor: bool) -> list[Strip]:
        drawn = self._draw(self.items[index], width - 2)
        lines = [*(drawn.split() if isinstance(drawn, Content) else drawn), *[Content("")] * self._row_height]
        active = self.has_focus or self.has_class("-driven")
        style = self.get_visual_style("rows--cursor") if is_cursor else self.visual_style
        bar = Content.styled("▌", "$primary" if active else "$foreground 25%") if is_cursor else " "
        return [
            self.painted(Content.assemble(bar, fit(each, width - 2), " "), width, style)
            for each in lines[: self._row_height]
        ]

    def _place_in(self, items: Sequence[T]) -> int:
        wanted = self._key(self.items[self.cursor]) if self.items else None
        places = (index for index, item in enumerate(items) if self._key(item) == wanted)
        return next(places, max(0, min(self.cursor, len(items) - 1))) if self.items else 0

    def _reveal_cursor(self) -> None:
        self.reveal(self.cursor)
