"""How strongly each passage and document of a scope holds a word of a question, by BM25."""

import math
from functools import lru_cache

import numpy as np
from msgspec import Struct

from engram_store.archive import Archive
from engram_store.recall.arrays import Floats, Integers, summed
from engram_store.recall.corpus import Corpus
from engram_store.recall.lookup import Found, Lookup
from engram_store.text.common_words import is_common

_PASSAGE_SATURATION, _PASSAGE_DAMPING = 1.2, 0.75
_DOCUMENT_SATURATION, _DOCUMENT_DAMPING = 4.0, 0.9
_SAYS_OF_DOCUMENT = {"person": 2.0, "edit": 0.3, "tool": 0.3, "echo": 0.0}
_SAYS_OF_PASSAGE = {"edit": 0.7, "tool": 0.7}
_UNSEEN_PASSAGES = 100  # added to the count, since a few passages tell little of how rare a word is
_REMEMBERED = 128  # words; a common one takes megabytes in a large memory


class Term(Struct, frozen=True):
    """A word, or a pair of words, as the scope holds it."""

    spelling: str
    uses: int  # the passages that hold it, without engram's own answers
    rarity: float
    document_rarity: float
    places: Integers
    held: Floats  # for each of those places: the rarity of what it holds
    gains: Floats  # for each of those places: its BM25 score
    document_gains: Floats


class Terms:
    def __init__(self, archive: Archive, corpus: Corpus) -> None:
        self._corpus = corpus
        self._lookup = Lookup(archive, corpus)
        self._weights = corpus.by_role(_SAYS_OF_DOCUMENT)
        lengths = corpus.total(corpus.sizes * self._weights)
        self._passage_norms = _PASSAGE_SATURATION * _norms(corpus.sizes, _PASSAGE_DAMPING)
        self._document_norms = _DOCUMENT_SATURATION * _norms(lengths, _DOCUMENT_DAMPING)
        self.passage_weights = corpus.by_role(_SAYS_OF_PASSAGE)
        self.greatest_rarity = self._rarity(0)
        self.word = lru_cache(_REMEMBERED)(self._word)
        self.phrase = lru_cache(_REMEMBERED)(self._phrase)

    def _word(self, typed: str, key: str) -> Term:
        """A word that is neither in the scope nor everyday English may be a typo."""
        term = self._term(key, self._lookup.word(typed, key))
        meant = None if term.uses or is_common(key) else self._lookup.mended(key)
        if not meant or (typed.istitle() and is_common(meant)):  # "Stripe" is a name, not "strip" misspelt
            return term
        return self._term(meant, self._lookup.word(meant, meant))

    def _phrase(self, *words: str) -> Term:
        """Side by side, or written as one."""
        return self._term(" ".join(words), self._lookup.phrases([" ".join(words), "".join(words)]))

    def _term(self, spelling: str, found: Found) -> Term:
        places, counts, weights = found.places, found.counts.astype(np.float32), self._weights[found.places]
        totals = summed(self._corpus.owners[places], counts * weights, len(self._document_norms))
        uses = int(np.count_nonzero(weights))
        rarity = self._rarity(uses)
        document_rarity = math.log((len(totals) + 1) / (np.count_nonzero(totals) + 0.5))
        held = np.broadcast_to(np.float32(rarity), len(places))
        gains = held * counts / (counts + self._passage_norms[places])
        document_gains = document_rarity * totals / (totals + self._document_norms)
        return Term(spelling, uses, rarity, document_rarity, places, held, gains, document_gains)

    def _rarity(self, uses: int) -> float:
        return math.log((len(self._corpus) + _UNSEEN_PASSAGES) / (uses + 0.5))


def _norms(lengths: Floats, damping: float) -> Floats:
    return 1 - damping + damping * lengths * len(lengths) / (float(lengths.sum()) or 1)
