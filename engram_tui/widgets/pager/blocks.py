"""What a pager shows: blocks, which know how to draw themselves at a given width."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import NamedTuple

from msgspec import Struct
from textual.content import Content

from engram_store.text.blocks import code_blocks

_LONGEST_PIECE = 8000


class DrawnLine(NamedTuple):
    content: Content
    source: int = -1  # where its paragraph or line of code starts in the block's text; -1 for decoration


Draw = Callable[[str, int], list[DrawnLine]]


class Block(Struct, eq=False, gc=False):
    """`text` lies at `start` in whatever `key` names: an event, or a version of a note."""

    key: str
    text: str
    draw: Draw
    heading: Callable[[int], Content] | None = None  # one line, which stays when the block is folded
    folded: bool | None = None  # None if it cannot be
    children: Sequence["Block"] = ()
    start: int = 0
    whole: str = ""  # what is copied, if that is more than `text`
    tint: str = ""
    spaced: bool = False  # has an empty line above
    landmark: bool = False  # a stop for jumps
    caption: str = ""  # in the pane's border while the cursor is here, since a heading scrolls away
    is_change: bool = False  # an edit or a commit, of which one can ask why


def undrawn(text: str, width: int) -> list[DrawnLine]:
    """For a block that is only a heading over its children."""
    return []


def walk(blocks: Iterable[Block], above: tuple[Block, ...] = ()) -> Iterator[tuple[Block, tuple[Block, ...]]]:
    """Every block, folded away or not, with those that it lies in."""
    for block in blocks:
        yield block, above
        if block.children:
            yield from walk(block.children, (*above, block))


def first_change(blocks: Iterable[Block]) -> str:
    """The key of the first edit or commit in or within these, if there is one."""
    return next((block.key for block, _ in walk(blocks) if block.is_change), "")


def pieces(text: str, least: int) -> Iterator[tuple[int, int, str]]:
    """Cut Markdown between paragraphs, into pieces of at least `least` characters that are quick to draw.

    With each span comes the fence to draw it in, if it had to begin within a block of code.
    """
    start = at = 0
    reopened, after_gap = "", False
    ahead = list(reversed(code_blocks(text)))
    for row in re.findall(rf"[^\n]{{1,{_LONGEST_PIECE}}}\n?|\n", text):
        while ahead and ahead[-1].end <= at:
            ahead.pop()
        fence = ahead[-1].text if ahead and ahead[-1].start < at else ""
        between = after_gap and not fence and not row[0].isspace() and at - start > least
        if between or at - start >= _LONGEST_PIECE:
            yield start, at, reopened
            start, reopened = at, fence
        after_gap, at = row.isspace(), at + len(row)
    yield start, at, reopened
