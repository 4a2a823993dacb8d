"""The topic map: a card for each group of entities that are mentioned together."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import cycle

from textual import events
from textual.containers import Grid, VerticalScroll
from textual.content import Content
from textual.geometry import clamp
from textual.message import Message
from textual.widget import Widget
from textual.widgets import Static

from engram_store.model.labels import counted
from engram_store.queries.topics import NAMED_AFTER, Topic
from engram_tui.ui.keys import Key, bindings
from engram_tui.ui.navigation import OpenDocuments
from engram_tui.widgets.panel import styles_beside
from engram_tui.widgets.text import MUTED, line

_HUES = ("primary", "secondary", "accent", "success", "error")
_CARD_WIDTHS = (38, 50)  # on a small screen, and on a large one
_CARD_HEIGHTS = (7, 14)  # least and most
_PROMINENT = 3


class TopicCard(Static, can_focus=True):
    ALLOW_SELECT = False
    BINDINGS = bindings(
        "Topics",
        Key("enter", "open", "List the topic's sessions and notes", footer="open"),
        Key("e", "entities", "List the topic's entities", footer="entities"),
    )

    @dataclass
    class Selected(Message):
        topic: Topic

    def __init__(self, topic: Topic, hue: str) -> None:
        others = topic.entities[NAMED_AFTER:] or topic.entities
        styles = [f"$text-{hue}"] * _PROMINENT + [""] * 2 * _PROMINENT + [MUTED] * len(others)
        names = (line(each.name, style) for each, style in zip(others, styles, strict=False))
        super().__init__(Content("  ").join(names), classes=f"-{hue}")
        self.topic = topic
        self.border_title = line(topic.name)
        self.border_subtitle = line(counted(len(topic.documents), "document"))

    def action_open(self) -> None:
        self.post_message(OpenDocuments(self.topic.name, self.topic.documents))

    def action_entities(self) -> None:
        self.post_message(self.Selected(self.topic))

    def on_click(self) -> None:
        self.action_open()


class TopicMap(VerticalScroll, can_focus=False, inherit_bindings=False):
    DEFAULT_CSS = styles_beside(__file__)
    BINDINGS = bindings(
        "Topics",
        Key("right,l", "move('right')", "Move right"),
        Key("left,h", "move('left')", "Move left"),
        Key("down,j", "move('down')", "Move down"),
        Key("up,k", "move('up')", "Move up"),
    )

    def __init__(self) -> None:
        self._grid = Grid()
        super().__init__(self._grid)
        self._topics: Sequence[Topic] = ()
        self._columns = 1
        self.card: Widget | None = None  # the one that had the focus last

    def on_descendant_focus(self, event: events.DescendantFocus) -> None:
        self.card = event.widget

    async def show(self, topics: Sequence[Topic]) -> None:
        if topics != self._topics:
            self._topics = topics
            await self._grid.remove_children()
            await self._grid.mount_all(map(TopicCard, topics, cycle(_HUES)))
            self._arrange()
            self.card = next(iter(self._grid.children), None)

    def on_resize(self) -> None:
        self._arrange()

    def _arrange(self) -> None:
        """The cards share the screen, unless that would make them too small."""
        width, height = self.size
        self._columns = max(width // _CARD_WIDTHS[width >= 3 * _CARD_WIDTHS[1]], 1)
        rows = max(math.ceil(len(self._topics) / self._columns), 1)
        self._grid.styles.grid_size_columns = self._columns
        self._grid.styles.grid_rows = str(clamp(height // rows, *_CARD_HEIGHTS))

    def action_move(self, direction: str) -> None:
        step = {"right": 1, "left": -1, "down": self._columns, "up": -self._columns}[direction]
        cards = list(self._grid.query_children(TopicCard))
        index = next(index for index, card in enumerate(cards) if card.has_focus) + step
        if index >= 0:
            cards[min(index, len(cards) - 1)].focus()
