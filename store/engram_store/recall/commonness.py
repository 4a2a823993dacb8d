"""Tell which words are too common to list within a keystroke, at a cost that hardly grows."""

import random
from collections.abc import Iterable, Sequence
from functools import cached_property

from engram_store.archive.passages import Passages
from engram_store.model.records import Listing
from engram_store.recall.posting_list import unfinished_words
from engram_store.text.terms import Phrase

MOST_PASSAGES = 40_000  # that can be listed within a keystroke

_LONGEST_FRAGMENT = 3  # letters; so short a start says little of what is wanted, and is given up on sooner
_FRAGMENT_SHARE = 0.35  # of MOST_PASSAGES
_CLEARLY_RARE = 0.25  # of MOST_PASSAGES; counting so far is much quicker than drawing the sample
_SAMPLED_PASSAGES = 400
_LEAST_EVIDENCE = 3  # sampled passages
_AS_WORDS = bytes(ord(each.lower()) if each.isalnum() else ord(" ") for each in map(int.to_bytes, range(256)))


class Commonness:
    """Counting a prefix in the index costs as much as listing it, so that is estimated from a sample."""

    def __init__(self, passages: Passages, documents: Iterable[Listing]) -> None:
        self._passages = passages
        self._documents = list(documents)
        self._size = sum(each.passages for each in self._documents)

    def is_everywhere(self, phrases: Sequence[Phrase]) -> bool:
        if self._size <= MOST_PASSAGES:
            return False
        if any(map(self._begins_too_many, unfinished_words(phrases))):
            return True
        return self._passages.count([Phrase(each.text) for each in phrases], MOST_PASSAGES) == MOST_PASSAGES

    def _begins_too_many(self, start: str) -> bool:
        if not self._passages.begins_more_than(start, int(MOST_PASSAGES * _CLEARLY_RARE)):
            return False
        most = MOST_PASSAGES * (_FRAGMENT_SHARE if len(start) <= _LONGEST_FRAGMENT else 1)
        word_start = f" {start}".encode()
        holding = sum(word_start in text for text in self._sample)
        return holding >= _LEAST_EVIDENCE and holding * self._size > most * len(self._sample)

    @cached_property
    def _sample(self) -> list[bytes]:
        """Passages drawn evenly, in lower case and with a space before each word."""
        draw = random.Random(0)
        chosen = draw.choices(
            self._documents, [each.passages for each in self._documents], k=_SAMPLED_PASSAGES
        )
        texts = (self._passages.text_at(each.number, draw.randrange(each.passages)) for each in chosen)
        return [f" {text}".encode(errors="replace").translate(_AS_WORDS) for text in texts]
