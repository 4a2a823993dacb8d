"""Find a passage or a word among blocks, and then among the lines that a block is drawn as."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple

from engram_store.model.refs import Ref
from engram_store.recall.highlight import Highlighter, densest
from engram_store.text.plain import Span
from engram_tui.widgets.pager.blocks import Block, DrawnLine, walk

Finder = Callable[[str], list[Span]]

_NEAR = 100  # characters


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
    return _covered([(block, above) for block, above in walk(blocks) if block.key == key], start, end)


def _covered(named: Sequence[tuple[Block, tuple[Block, ...]]], start: int, end: int) -> list[Spot]:
    spots = [Spot(block, above, start - block.start, end - block.start) for block, above in named]
    return [spot for spot in spots if spot.end > 0 and spot.start < len(spot.block.text)] or spots[:1]


def best_match(spots: Iterable[Spot], highlighter: Highlighter) -> Spot | None:
    """The place within these where most of the words meet."""
    best, most = None, 0
    for spot in spots:
        text = spot.block.text
        spans = [span for span in highlighter.spans(text) if spot.start <= span[0] < spot.end]
        if spans and (found := densest(text, spans, _NEAR))[1] > most:
            (start, end), most = found
            best = spot._replace(start=start, end=end)
    return best


def best_in_each_block(blocks: Iterable[Block], highlighter: Highlighter) -> list[Spot]:
    whole = (Spot(block, above, 0, len(block.text)) for block, above in walk(blocks))
    return [match for spot in whole if (match := best_match([spot], highlighter))]


def best_in_passages(blocks: Sequence[Block], refs: Iterable[Ref], highlighter: Highlighter) -> list[Spot]:
    """One spot for each passage that the blocks show, in reading order."""
    named, order = defaultdict(list), {}
    for index, (block, above) in enumerate(walk(blocks)):
        named[block.key].append((block, above))
        order[block] = index
    passages = (_covered(named[ref.anchor], ref.start, ref.end) for ref in refs)
    found = (best_match(spots, highlighter) or spots[0]._replace(start=0) for spots in passages if spots)
    return sorted(found, key=lambda spot: (order[spot.block], spot.start))


def paragraph_of(lines: Sequence[DrawnLine], offset: int) -> int:
    return max((line.source for line in lines if line.source <= offset), default=-1)


def drawn_at(spot: Spot, lines: Sequence[DrawnLine], finder: Finder) -> tuple[int, Span | None]:
    """The line that shows a match, and where in it. Drawing moves offsets, so matches are counted."""
    paragraph = paragraph_of(lines, spot.start)
    own = [index for index, line in enumerate(lines) if line.source == paragraph] or [0]
    found = [(index, span) for index in own for span in finder(lines[index].content.plain)]
    before = max(spot.start - paragraph, 0)
    if not found:
        return own[min(before // max(len(lines[own[-1]].content), 40), len(own) - 1)], None
    earlier = len(finder(spot.block.text[spot.start - before : spot.start]))
    return found[min(earlier, len(found) - 1)]
