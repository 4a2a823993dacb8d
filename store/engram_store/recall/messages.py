"""Rank the single messages that match a search. A note's passages each count as a message."""

import heapq
import math
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from itertools import pairwise

from engram_store.archive.passages import Passages
from engram_store.model.records import Listing, Passage
from engram_store.model.refs import PIECE_BITS, Lane, document_of, lane_of
from engram_store.recall.highlight import Highlighter
from engram_store.recall.posting_list import PostingList

_RERANKED = 200
_NEAR = 40  # characters between two different words that belong together
_NEAR_BONUS = 0.5
_SATURATION = 1.2
_TYPICAL_LENGTH = 400  # characters
_PROMPT_WEIGHT, _TOOL_WEIGHT = 1.2, 0.5


class MessageMatches:
    """How much of a search each message of some documents holds. A message is named by its first id."""

    def __init__(self, documents: Mapping[int, Listing], terms: Sequence[PostingList]) -> None:
        self._documents = documents
        size = sum(document.passages for document in documents.values())
        self._passage_weights: dict[int, float] = defaultdict(float)
        self._pieces: dict[int, set[int]] = defaultdict(set)
        self.weights: dict[int, float] = defaultdict(float)  # the summed rarity of the terms held
        self._held: list[set[int]] = []
        for term in terms:
            ids = self._ids(term)
            rarity = math.log(1 + size / (len(ids) + 0.5))
            for passage in ids:
                self._passage_weights[passage] += rarity
                self._pieces[self._message_of(passage)].add(passage)
            self._held.append(set(map(self._message_of, ids)))
            for message in self._held[-1]:
                self.weights[message] += rarity

    def holding_all(self) -> set[int]:
        return set.intersection(*self._held) if self._held else set()

    def holding(self, term: PostingList) -> set[int]:
        return set(map(self._message_of, self._ids(term)))

    def best_passages(self, messages: Iterable[int]) -> dict[int, float]:
        """For each message, the id of its piece that holds most of the search, with the message's weight."""
        return {
            max(sorted(self._pieces[message]), key=self._passage_weights.__getitem__): self.weights[message]
            for message in messages
        }

    def _ids(self, term: PostingList) -> list[int]:
        numbers = term.weights.keys() & self._documents.keys()
        return [each for number in numbers for each in term.within(number) if lane_of(each) != Lane.TITLE]

    def _message_of(self, passage: int) -> int:
        is_note = self._documents[document_of(passage)].kind == "note"
        return passage if is_note else passage >> PIECE_BITS << PIECE_BITS


def best_first(
    passages: Passages, weights: dict[int, float], times: dict[int, float], words: Sequence[str], limit: int
) -> list[Passage]:
    """Only the most promising are read: those that hold most, prose before tool traffic, then the newest."""
    promising = heapq.nlargest(
        max(limit or len(weights), _RERANKED),
        weights,
        key=lambda each: (weights[each], lane_of(each) == Lane.PROSE, times[each], -each),
    )
    highlighter = Highlighter(words)
    ranked = sorted(passages.get(promising), key=lambda each: -weights[each.id] * _focus(each, highlighter))
    return ranked[: limit or None]


def _focus(passage: Passage, highlighter: Highlighter) -> float:
    """How much a passage is about the words: BM25's term frequency, and a bonus if they are close."""
    text = passage.text
    spans = highlighter.spans(text)
    uses = max(len(spans), 1)  # the index also matches a note's headings
    frequency = uses / (uses + _SATURATION * (0.5 + 0.5 * len(text) / _TYPICAL_LENGTH))
    together = any(
        second[0] - first[1] <= _NEAR and text[slice(*first)].lower() != text[slice(*second)].lower()
        for first, second in pairwise(spans)
    )
    weight = _PROMPT_WEIGHT if passage.kind == "prompt" else _TOOL_WEIGHT if passage.origin == "tool" else 1.0
    return weight * (1 + frequency) * (1 + _NEAR_BONUS * together)
