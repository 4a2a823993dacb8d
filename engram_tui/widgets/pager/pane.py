"""A pager in a pane, with a bar for finding text."""

from collections.abc import Callable, Sequence
from functools import partial

from textual import on
from textual.widget import Widget
from textual.widgets import Input

from engram_store.model.refs import Ref
from engram_store.recall.highlight import Highlighter
from engram_tui.ui.keys import Key, bindings
from engram_tui.widgets.filter import FilterBar
from engram_tui.widgets.pager.blocks import Block, first_change, walk
from engram_tui.widgets.pager.finding import (
    Finder,
    Spot,
    best_in_each_block,
    best_in_passages,
    best_match,
    literally,
    matches,
    passage,
)
from engram_tui.widgets.pager.pager import Pager
from engram_tui.widgets.pane import Pane
from engram_tui.widgets.panel import Panel
from engram_tui.widgets.text import line


class PagerPane(Pane):
    """`stops` is what its landmarks are called in the bottom border, if they are worth counting."""

    BINDINGS = bindings(
        "Pager",
        Key("n", "next_match", "Go to the next match", footer="next"),
        Key("N", "previous_match", "Go to the previous match"),
    )

    def __init__(self, *above: Widget, title: str = "") -> None:
        self.pager, self._bar = Pager(), FilterBar("Find in this text")
        super().__init__(*above, self.pager, self._bar, title=title)
        self.stops = ""
        self._bar.display = False
        self._matches: list[Spot] | None = None  # None until they are asked for
        self._find_all: Callable[[Sequence[Block]], list[Spot]] = lambda blocks: []
        self._current = -1
        self._is_finding = False

    @property
    def change_key(self) -> str:
        """The key of the edit or commit under the cursor, or of the first one that the row holds."""
        return first_change([self.pager.block]) if self.pager.block else ""

    def show(self, blocks: Sequence[Block], keep_place: bool = False) -> None:
        self._matches, self._current = None, -1
        self.pager.show(blocks, keep_place)
        if self._bar.text:
            self._find(self.pager.finder, None)

    def open_at(self, ref: Ref | None, words: Sequence[str]) -> None:
        """At the words in the passage, else at the passage, else at the first passage that has the words."""
        highlighter = Highlighter(words)
        self._highlight(highlighter.spans if words else None)
        self._find_all = partial(best_in_each_block, highlighter=highlighter)
        blocks = self.pager.sheet.blocks
        spots = passage(blocks, ref.anchor, ref.start, ref.end) if ref else []
        if found := best_match(spots, highlighter):
            self.pager.go_to(found)
        elif spots:
            self.pager.cite(spots)
            self.pager.go_to(spots[0]._replace(start=max(spots[0].start, 0)), is_match=False)
        elif words and not ref:
            self._find(highlighter.spans, 0)

    def step_through(self, refs: Sequence[Ref], words: Sequence[str]) -> None:
        """Make `n` stop once at each of these passages, unless the person has begun a find of their own."""
        if refs and self._is_finding and not self._bar.display:
            self._find_all = partial(best_in_passages, refs=refs, highlighter=Highlighter(words))
            self._find(self.pager.finder, None)

    def go_to_key(self, key: str) -> None:
        """To the start of the first block with this key."""
        for spot in passage(self.pager.sheet.blocks, key, 0, 1)[:1]:
            self.pager.go_to(spot, is_match=False)

    def start_finding(self) -> None:
        self._bar.display = True
        self._bar.enter()

    def stop_finding(self) -> bool:
        """Whether there was a find to stop."""
        if not self._bar.display:
            return False
        self.screen.set_focus(self.pager)
        self._bar.display, self._matches = False, None
        self._bar.clear()
        self._highlight(None)
        self._report()
        return True

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        return self._is_finding or not action.endswith("_match")

    def action_next_match(self) -> None:
        self._step(1)

    def action_previous_match(self) -> None:
        self._step(-1)

    @on(Input.Changed)
    def _typed(self, event: Input.Changed) -> None:
        event.stop()
        if self._bar.display:
            finder = literally(event.value)
            self._find_all = partial(matches, finder=finder)
            self._find(finder, 0)

    @on(Input.Submitted)
    def _submitted(self, event: Input.Submitted) -> None:
        event.stop()
        self.screen.set_focus(self.pager)

    @on(Pager.Moved)
    def _report(self) -> None:
        block = self.pager.block
        parts = [block.caption] if block and block.caption else []
        if self._matches and self._current < 0:
            parts.append(f"{len(self._matches):,} matching")
        elif self._matches:
            parts.append(f"match {self._current + 1:,} of {len(self._matches):,}")
        elif self._matches is not None and self._bar.text:
            parts.append("no match")
        stops = [index for index, block in enumerate(self.pager.sheet.shown) if block.landmark]
        if self.stops and len(stops) > 1:
            passed = sum(index <= self.pager.cursor for index in stops)
            parts.append(f"{self.stops} {max(passed, 1):,} of {len(stops):,}")
        self.border_subtitle = line(" · ".join(parts)) if parts else None

    def _highlight(self, finder: Finder | None) -> None:
        self._is_finding = finder is not None
        self.pager.highlight(finder or literally(""))
        self.refresh_bindings()

    def _step(self, direction: int) -> None:
        if self._matches is None:
            self._find(self.pager.finder, direction)
        elif self._matches and self._current >= 0 and self._matches[self._current].block is self.pager.block:
            self._go(self._current + direction)
        elif self._matches:
            self._go(self._from_cursor(self._matches) - (direction < 0))

    def _find(self, finder: Finder, direction: int | None) -> None:
        """`direction` is 0 to go to the nearest match, and None to stay."""
        blocks = self.pager.sheet.blocks

        def show(found: list[Spot]) -> None:
            if blocks is self.pager.sheet.blocks:
                self._arrive(finder, found, direction)

        Panel.load(self, partial(self._find_all, blocks), show, "find")

    def _arrive(self, finder: Finder, found: list[Spot], direction: int | None) -> None:
        """The first `n` leaves the match that the text was opened at."""
        opened_at = self.pager.spot
        is_on_match = opened_at is not None and opened_at in found and opened_at.block is self.pager.block
        self._matches = found
        self._current = found.index(opened_at) if opened_at and is_on_match else -1
        if direction is not None:
            self._highlight(finder)
            is_leaving = is_on_match and direction
            self._go(self._current + direction if is_leaving else self._from_cursor(found) - (direction < 0))
        self._report()

    def _from_cursor(self, found: list[Spot]) -> int:
        order = {block: index for index, (block, _) in enumerate(walk(self.pager.sheet.blocks))}
        here = order[self.pager.block] if self.pager.block else 0
        return next((index for index, spot in enumerate(found) if order[spot.block] >= here), 0)

    def _go(self, index: int) -> None:
        if self._matches:
            self._current = index % len(self._matches)
            self.pager.go_to(self._matches[self._current])
