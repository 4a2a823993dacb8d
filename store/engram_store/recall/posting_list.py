"""The passages and documents that hold a word of a search."""

import re
from bisect import bisect_left
from collections.abc import Sequence

from msgspec import Struct

from engram_store.archive.passages import Passages
from engram_store.model.records import Origin
from engram_store.model.refs import LANE_SHIFT, Lane, first_id, lane_of
from engram_store.recall.highlight import Highlighter
from engram_store.text.terms import Phrase

MOST_PASSAGES = 40_000  # that can be listed within a keystroke

_USES_A_PASSAGE = 2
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
        start = 0
        while start < len(ids):
            run = ids[start] >> LANE_SHIFT
            end = bisect_left(ids, run + 1 << LANE_SHIFT, start)
            document, lane = divmod(run, 4)
            self.weights[document] = self.weights.get(document, 0.0) + _LANE_WEIGHTS[lane] * (end - start)
            start = end

    def within(self, document: int) -> list[int]:
        start, end = (bisect_left(self._ids, first_id(each)) for each in (document, document + 1))
        return self._ids[start:end]


def is_everywhere(passages: Passages, phrases: Sequence[Phrase]) -> bool:
    """Whether it would take too long to list what holds any of these."""
    if any(passages.begins_more_than(start, _USES_A_PASSAGE * MOST_PASSAGES) for start in _starts(phrases)):
        return True
    whole = [Phrase(phrase.text) for phrase in phrases]
    return passages.count(whole, MOST_PASSAGES) == MOST_PASSAGES


def held_in(
    passages: Passages, phrases: Sequence[Phrase], document: int, allowed: PassageFilter
) -> list[int]:
    """One document's matches of a common word. The index has no prefix search there, so the text is read."""
    whole = [each for each in phrases if not _starts([each])]
    ids = set(allowed.kept(passages, passages.matching(whole, document)))
    for phrase in phrases:
        for start in _starts([phrase]):
            highlighter = Highlighter([phrase.text])
            for passage, text in passages.containing(start, document):
                if len(ids) >= _SHOWN_PASSAGES:
                    break
                if highlighter.spans(text) and allowed.kept(passages, [passage]):
                    ids.add(passage)
    return sorted(ids)


def _starts(phrases: Sequence[Phrase]) -> list[str]:
    """The unfinished words, where they are plain enough to look for in text."""
    unfinished = (each.text for each in phrases if each.prefix and each.text.isascii())
    return [word.lower() for text in unfinished for word in _WORD.findall(text)[-1:]]
