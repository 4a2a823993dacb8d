"""Blocks laid out one below the other. A block's height is a guess until it has been drawn."""

from bisect import bisect_right
from collections.abc import Iterator, Sequence
from itertools import accumulate
from typing import NamedTuple

from textual.cache import LRUCache
from textual.content import Content

from engram_tui.widgets.pager.blocks import Block, DrawnLine
from engram_tui.widgets.pager.code import tinted
from engram_tui.widgets.text import FAINT, MUTED

GAP = DrawnLine(Content())
_NESTING = Content.styled("│ ", FAINT)


class Position(NamedTuple):
    """A line of a block. Unlike a row number, it holds when the estimated heights above it change."""

    block: int
    line: int


class Sheet:
    def __init__(self, blocks: Sequence[Block] = (), width: int = 80) -> None:
        self.blocks = blocks
        self.width = width
        self._drawn: LRUCache[tuple[Block, int, bool | None], list[DrawnLine]] = LRUCache(500)
        self.arrange()

    def arrange(self) -> None:
        """After a change of the width, or of what is folded."""
        self._depths = dict(_unfolded(self.blocks, 0))
        self.shown = list(self._depths)
        self._heights = [self._guess(block) for block in self.shown]

    @property
    def height(self) -> int:
        return sum(self._heights)

    def lines(self, index: int) -> list[DrawnLine]:
        block = self.shown[index]
        key = (block, self.width, block.folded)
        if (lines := self._drawn.get(key)) is None:
            lines = self._drawn[key] = self._draw(block, index)
        self._heights[index] = len(lines)
        return lines

    def last_within(self, index: int) -> int:
        """The last block shown inside this one, or else itself."""
        return index + len(list(_unfolded([self.shown[index]], 0))) - 1

    def row_of(self, place: Position) -> int:
        return sum(self._heights[: place.block]) + place.line

    def place_at(self, row: int) -> Position:
        starts = [0, *accumulate(self._heights[:-1])]
        index = bisect_right(starts, max(row, 0)) - 1
        return Position(index, min(row - starts[index], len(self.lines(index)) - 1))

    def moved(self, place: Position, by: int) -> Position:
        """So many lines further, or as far as the sheet goes."""
        index, line = place.block, place.line + by
        while line < 0 and index > 0:
            index -= 1
            line += len(self.lines(index))
        while line >= len(self.lines(index)) and index < len(self.shown) - 1:
            line -= len(self.lines(index))
            index += 1
        return Position(index, max(0, min(line, len(self.lines(index)) - 1)))

    def window(self, top: Position, height: int) -> list[Position]:
        """The lines on screen, which start earlier than `top` if the end would leave rows empty."""
        if not self.shown:
            return []
        places = [self.moved(self.moved(self.moved(top, 0), height - 1), 1 - height)]
        while len(places) < height and (following := self.moved(places[-1], 1)) != places[-1]:
            places.append(following)
        return places

    def _guess(self, block: Block) -> int:
        body = 0 if block.folded else block.text.count("\n") + len(block.text) // self.width + 1
        return block.spaced + bool(block.heading) + body

    def _draw(self, block: Block, index: int) -> list[DrawnLine]:
        depth = self._depths[block]
        width = max(self.width - 2 * depth, 12)
        margin = Content().join([_NESTING] * depth)
        lines = _headed(block, width - 2) if block.tint else _headed(block, width)
        if block.tint:
            lines = [DrawnLine(tinted(" " + each, width, block.tint), at) for each, at in lines]
        lines = [DrawnLine(margin + each, at) for each, at in lines] if depth else lines
        if block.spaced and index > 0:
            return [DrawnLine(margin) if depth else GAP, *lines]
        return lines or [GAP]


def _headed(block: Block, width: int) -> list[DrawnLine]:
    if block.folded is None or block.heading is None:
        return ([DrawnLine(block.heading(width))] if block.heading else []) + block.draw(block.text, width)
    heading = DrawnLine(Content.styled("▸ " if block.folded else "▾ ", MUTED) + block.heading(width - 2))
    body = [] if block.folded else block.draw(block.text, width - 2)
    return [heading, *(DrawnLine("  " + each, at) for each, at in body)]


def _unfolded(blocks: Sequence[Block], depth: int) -> Iterator[tuple[Block, int]]:
    for block in blocks:
        yield block, depth
        if block.children and not block.folded:
            yield from _unfolded(block.children, depth + 1)
