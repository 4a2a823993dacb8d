"""Entities set as words that flow, with a cursor."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

from msgspec import Struct
from textual import events
from textual.content import Content
from textual.widget import Widget

from engram_tui.ui.keys import Key, bindings
from engram_tui.ui.navigation import OpenEntity
from engram_tui.widgets.text import MUTED, line

if TYPE_CHECKING:
    from engram_store.queries.cloud import EntityStats

_GAP = 2
_LONGEST_NAME = 24
_TIERS = ((3, "bold $text-accent"), (9, "bold $text-primary"), (18, "$text-secondary"), (34, "$foreground"))


class Word(Struct):
    entity: EntityStats
    label: Content
    x: int
    y: int

    @property
    def end(self) -> int:
        return self.x + self.label.cell_length


def flowed(entities: Sequence[EntityStats], widths: Sequence[int]) -> list[list[Word]]:
    """Each goes on the first line that has room for it. The first entities stand out most."""
    lines: list[list[Word]] = [[] for _ in widths]
    for rank, entity in enumerate(entities):
        style = next((style for limit, style in _TIERS if rank < limit), MUTED)
        label = line(entity.name, style).truncate(_LONGEST_NAME, ellipsis=True)
        for words, width in zip(lines, widths, strict=True):
            if (x := words[-1].end + _GAP if words else 0) + label.cell_length <= width:
                words.append(Word(entity, label, x, 0))
                break
    return [words for words in lines if words]


class Words(Widget, can_focus=True):
    """A subclass says where the words go."""

    DEFAULT_CSS = "Words { height: 1fr; padding: 0 1; text-wrap: nowrap; }"
    ALLOW_SELECT = False
    BINDINGS = bindings(
        "Cloud",
        Key("enter", "open", "Open the entity", footer="open"),
        Key("left,h", "previous", "Go to the word before"),
        Key("right,l", "next", "Go to the next word"),
        Key("up,k", "up", "Go a line up"),
        Key("down,j", "down", "Go a line down"),
    )

    def __init__(self) -> None:
        super().__init__()
        self._words: list[Word] = []
        self._captions: dict[int, Content] = {}
        self._cursor = 0

    def arrange_words(self) -> tuple[list[Word], dict[int, Content]]:
        """The words with the foremost first, and the lines that hold other text."""
        raise NotImplementedError

    def rearrange(self) -> None:
        held = self._words[self._cursor].entity.key if self._words and self.has_focus else None
        words, self._captions = self.arrange_words()
        self._words = sorted(words, key=lambda word: (word.y, word.x))
        wanted = next((word for word in words if word.entity.key == held), words[0] if words else None)
        self._move_to(wanted)

    def on_resize(self) -> None:
        self.rearrange()

    def action_open(self) -> None:
        if self._words:
            entity = self._words[self._cursor].entity
            self.post_message(OpenEntity(entity.key, entity.name))

    def action_previous(self) -> None:
        self._step(-1)

    def action_next(self) -> None:
        self._step(1)

    def action_up(self) -> None:
        self._climb(-1)

    def action_down(self) -> None:
        self._climb(1)

    def on_click(self, event: events.Click) -> None:
        x, y = event.get_content_offset_capture(self)
        if word := next((word for word in self._words if word.y == y and word.x <= x < word.end), None):
            self._move_to(word)
            self.action_open()

    def render(self) -> Content:
        lines = [self._captions.get(y, Content("")) for y in range(self.size.height)]
        for index, word in enumerate(self._words):
            if word.y < len(lines):
                chosen = index == self._cursor and self.has_focus
                label = word.label.stylize("bold reverse $primary") if chosen else word.label
                lines[word.y] += " " * (word.x - lines[word.y].cell_length) + label
        return Content("\n").join(lines)

    def _step(self, direction: int) -> None:
        if self._words:
            self._move_to(self._words[(self._cursor + direction) % len(self._words)])

    def _climb(self, direction: int) -> None:
        if self._words:
            here = self._words[self._cursor]
            beyond = (word for word in self._words if (word.y - here.y) * direction > 0)
            self._move_to(
                min(
                    beyond,
                    key=lambda w: (abs(w.y - here.y), abs(w.x + w.end - here.x - here.end)),
                    default=here,
                )
            )

    def _move_to(self, word: Word | None) -> None:
        self._cursor = self._words.index(word) if word else 0
        self.refresh()


class Cloud(Words):
    """The foremost entities are in the middle, and the lines grow shorter towards the edges."""

    _entities: Sequence[EntityStats] = ()

    def show(self, entities: Sequence[EntityStats]) -> None:
        self._entities = entities
        self.rearrange()

    def arrange_words(self) -> tuple[list[Word], dict[int, Content]]:
        width, height = self.size
        middle, taper = (height - 1) / 2, 0.45 if height > 6 else 0
        rows = sorted(range(height), key=lambda y: abs(y - middle))
        widths = [round(width * (1 - taper * (2 * (y - middle) / height) ** 2)) for y in rows]
        lines = flowed(self._entities, widths)
        for y, words in zip(rows, lines, strict=False):
            indent = (width - words[-1].end) // 2
            for word in words:
                word.x, word.y = word.x + indent, y
        return [word for words in lines for word in words], {}


class Periods(Words):
    """Entities in groups, each under a caption."""

    _groups: Sequence[tuple[Content, Sequence[EntityStats]]] = ()

    def show(self, groups: Sequence[tuple[Content, Sequence[EntityStats]]]) -> None:
        self._groups = groups
        self.rearrange()

    def arrange_words(self) -> tuple[list[Word], dict[int, Content]]:
        width, height = self.size
        placed, captions, top = list[Word](), {}, 0
        room = (height + 1) // max(len(self._groups), 1)
        for caption, entities in self._groups:
            captions[top] = caption.truncate(width, ellipsis=True)
            lines = flowed(entities, [width] * min(max(room - 2, 1), 4))
            for y, words in enumerate(lines, top + 1):
                placed += [Word(word.entity, word.label, word.x, y) for word in words]
            top += len(lines) + 1 + (room > 2)
        return placed, captions
