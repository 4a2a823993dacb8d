"""The passages and documents that hold a word of a search."""

import re
from bisect import bisect_left
from collections import Counter
from collections.abc import Sequence
from functools import lru_cache
from itertools import repeat
from operator import rshift

from msgspec import Struct

from engram_store.archive.passages import Passages
from engram_store.model.records import Origin
from engram_store.model.refs import LANE_SHIFT, Lane, first_id, lane_of
from engram_store.recall.highlight import Highlighter
from engram_store.text.terms import Phrase

_LANE_WEIGHTS: dict[int, float] = {Lane.TITLE: 4.0, Lane.PROSE: 1.0, Lane.TOOL: 0.25}
_SHOWN_PASSAGES = 3
_WORD = re.compile(r"[^\W_]+")


class PassageFilter(Struct, frozen=True):
    """Which passages of the admitted documents may match."""

    hidden: frozenset[int] = frozenset()
    origins: frozenset[Origin] | None = None  # None for all
    document: int | None = None  # the only one admitted, so that the index is read only there

    def kept(self, passages: Passages, ids: list[int]) -> list[int]:
        if self.hidden:
            ids = [each for each in ids if each not in self.hidden]
        if self.origins is None:
            return ids
        # An id tells tool traffic from prose. Only the authors of prose have to be looked up.
        tools = [each for each in ids if lane_of(each) == Lane.TOOL] if "tool" in self.origins else []
        prose = [each for each in ids if lane_of(each) == Lane.PROSE] if self.origins - {"tool"} else []
        return sorted(tools + passages.written_by(prose, self.origins))


class PostingList:
    """The ids of the passages that hold a term, ascending, and the term's weight in each document."""

    def __init__(self, ids: list[int]) -> None:
        self._ids = ids
        self.weights: dict[int, float] = {}
        weights = self.weights
        for lane, count in Counter(map(rshift, ids, repeat(LANE_SHIFT))).items():
            document = lane >> 2
            weights[document] = weights.get(document, 0.0) + _LANE_WEIGHTS[lane & 3] * count

    def within(self, document: int) -> list[int]:
        start = bisect_left(self._ids, first_id(document))
        return self._ids[start : bisect_left(self._ids, first_id(document + 1), start)]


def held_in(
    passages: Passages, phrases: Sequence[Phrase], document: int, allowed: PassageFilter
) -> list[int]:
    """One document's matches of a common word. The index has no prefix search there, so the text is read."""
    starts = tuple(each.text for each in phrases if unfinished_words([each]))
    whole = [each for each in phrases if not each.text.startswith(starts)]  # a prefix finds its own plural
    ids = set(allowed.kept(passages, passages.matching(whole, document)))
    for phrase in phrases:
        for start in unfinished_words([phrase]):
            for passage, text in passages.containing(start, document):
                if len(ids) >= _SHOWN_PASSAGES:
                    break
                if _highlighter(phrase.text).spans(text) and allowed.kept(passages, [passage]):
                    ids.add(passage)
    return sorted(ids)


@lru_cache(16)
def _highlighter(text: str) -> Highlighter:
    return Highlighter([text])


def unfinished_words(phrases: Sequence[Phrase]) -> list[str]:
    """The starts of words still being typed, where they are plain enough to look for in text."""
    unfinished = (each.text for each in phrases if each.prefix and each.text.isascii())
    return [word.lower() for text in unfinished for word in _WORD.findall(text)[-1:]]
