"""Find a passage or a word among blocks, and then among the lines that a block is drawn as."""

import re
from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple

from engram_store.text.plain import Span
from engram_tui.widgets.pager.blocks import Block, Line, walk

Finder = Callable[[str], list[Span]]


class Spot(NamedTuple):
    """A span of a block's text, and the blocks to unfold to get to it."""

    block: Block
    above: tuple[Block, ...]
    start: int
    end: int


def literally(text: str) -> Finder:
    """Without regard to case, unless the text has a capital."""
    flags = re.IGNORECASE if text == text.lower() else re.NOFLAG
    pattern = re.compile(r"\s+".join(map(re.escape, text.split())), flags)
    return lambda within: [match.span() for match in pattern.finditer(within)] if text.strip() else []


def matches(blocks: Iterable[Block], finder: Finder) -> list[Spot]:
    return [Spot(block, above, *span) for block, above in walk(blocks) for span in finder(block.text)]


def passage(blocks: Iterable[Block], key: str, start: int, end: int) -> list[Spot]:
    """The part of each block that a ref's span covers."""
    named = [
        Spot(each, above, start - each.start, end - each.start)
        for each, above in walk(blocks)
        if each.key == key
    ]
    return [spot for spot in named if spot.end > 0 and spot.start < len(spot.block.text)] or named[:1]


def paragraph_of(lines: Sequence[Line], offset: int) -> int:
    return max((line.source for line in lines if line.source <= offset), default=-1)


def drawn_at(spot: Spot, lines: Sequence[Line], finder: Finder) -> tuple[int, Span | None]:
    """The line that shows a match, and where in it. Markers are gone by then, so it is counted off."""
    paragraph = paragraph_of(lines, spot.start)
    own = [index for index, line in enumerate(lines) if line.source == paragraph] or [0]
    found = [(index, span) for index in own for span in finder(lines[index].content.plain)]
    before = max(spot.start - paragraph, 0)
    if not found:
        return own[min(before // max(len(lines[own[-1]].content), 40), len(own) - 1)], None
    earlier = len(finder(spot.block.text[spot.start - before : spot.start]))
    return found[min(earlier, len(found) - 1)]
