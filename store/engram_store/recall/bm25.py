"""How strongly each passage and document of a scope holds a word of a question, by BM25."""

import math
from collections.abc import Iterable
from functools import lru_cache

import numpy as np
from msgspec import Struct
from msgspec.structs import replace

from engram_store.archive import Archive
from engram_store.archive.postings import Postings
from engram_store.recall.arrays import Floats, Integers, locate
from engram_store.recall.corpus import Corpus, Sizes, role_weights
from engram_store.recall.spelling import inflections, one_slip_from
from engram_store.recall.synonyms import regular_forms, synonyms
from engram_store.text.common_words import is_common
from engram_store.text.stems import american
from engram_store.text.terms import Phrase, identifier_parts, spelt_signs

_MOST_COUNTED = 2000  # passages; counting repeats of a commoner word costs much and changes little
_SHORTEST_INFLECTED = 3
_SHORTEST_MENDED = 6  # a shorter word is one slip away from too many others
_PASSAGE_SATURATION, _PASSAGE_DAMPING = 1.2, 0.75
_DOCUMENT_SATURATION, _DOCUMENT_DAMPING = 4.0, 0.9
_SAYS_OF_DOCUMENT = {"person": 2.0, "edit": 0.3, "tool": 0.3, "git": 0.3, "own answer": 0.0}
_SAYS_OF_PASSAGE = {"edit": 0.7, "tool": 0.7, "git": 0.7}
_SYNONYM_WEIGHT = 0.75
_COMMON, _COMMON_ONE_IN = 2500, 100  # passages; a commoner word neither has synonyms nor serves as one
_UNSEEN_PASSAGES = 100  # added to the count, since a few passages tell little of how rare a word is
_REMEMBERED, _REMEMBERED_IF_LARGE = 128, 12  # words; a common one takes megabytes in a large memory
_LARGE = 500_000  # passages


class Occurrences(Struct, frozen=True):
    """Passages, ascending, and how often each holds what was looked for."""

    indices: Integers
    counts: Integers


class TermScores(Struct, frozen=True):
    """A word, or a pair of words, as the scope holds it."""

    spelling: str
    uses: int  # the passages that hold it, without engram's own answers
    rarity: float
    document_rarity: float
    indices: Integers
    held: Floats  # for each of those indices: the rarity of what it holds
    gains: Floats  # for each of those indices: its BM25 score
    document_gains: Floats


class Bm25:
    def __init__(self, archive: Archive, corpus: Corpus) -> None:
        self._corpus = corpus
        self._lookup = WordLookup(archive, corpus)
        self._weights = role_weights(_SAYS_OF_DOCUMENT)
        self._mean_size = _mean(corpus.sizes)
        weighted = self._weights[corpus.roles]
        weighted *= corpus.sizes
        lengths = corpus.total(weighted)
        self._document_norms = _DOCUMENT_SATURATION * _norms(lengths, _mean(lengths), _DOCUMENT_DAMPING)
        self.greatest_rarity = self._rarity(0)
        remembered = _REMEMBERED_IF_LARGE if len(corpus) > _LARGE else _REMEMBERED
        self.word = lru_cache(remembered)(self._word)
        self.with_synonyms = lru_cache(remembered)(self._with_synonyms)
        self.phrase = lru_cache(remembered)(self._phrase)

    @property
    def passage_weights(self) -> Floats:
        """Made anew each time, since holding a number for every passage costs more than that."""
        weights: Floats = role_weights(_SAYS_OF_PASSAGE)[self._corpus.roles]
        return weights

    def _word(self, typed: str, key: str) -> TermScores:
        """A word that is neither in the scope nor everyday English may be a typo."""
        term = self._term(key, self._lookup.word(typed, key))
        meant = None if term.uses or is_common(key) or synonyms(key) else self._lookup.mended(key)
        if not meant or (typed.istitle() and is_common(meant)):  # "Stripe" is a name, not "strip" misspelt
            return term
        return self._term(meant, self._lookup.word(meant, meant))

    def _with_synonyms(self, typed: str, key: str) -> TermScores:
        """Each passage counts the word itself or its best synonym."""
        term = self.word(typed, key)
        if term.uses > self._lookup.common:
            return term
        found = map(self._lookup.synonym, synonyms(term.spelling))
        others = [_standing_for(term, self._term(key, each)) for each in found if len(each.indices)]
        return _strongest([term, *others]) if others else term

    def _phrase(self, *words: str) -> TermScores:
        """Side by side, or written as one."""
        return self._term(" ".join(words), self._lookup.phrases([" ".join(words), "".join(words)]))

    def _term(self, spelling: str, found: Occurrences) -> TermScores:
        indices, counts = found.indices, found.counts.astype(np.float32)
        weights = self._weights[self._corpus.roles[indices]]
        totals = self._corpus.total_at(indices, counts * weights)
        uses = int(np.count_nonzero(weights))
        rarity = self._rarity(uses)
        document_rarity = math.log((len(totals) + 1) / (np.count_nonzero(totals) + 0.5))
        held = np.broadcast_to(np.float32(rarity), len(indices))
        sizes = self._corpus.sizes[indices].astype(np.float32)
        norms = _PASSAGE_SATURATION * _norms(sizes, self._mean_size, _PASSAGE_DAMPING)
        gains = held * counts / (counts + norms)
        document_gains = document_rarity * totals / (totals + self._document_norms)
        return TermScores(spelling, uses, rarity, document_rarity, indices, held, gains, document_gains)

    def _rarity(self, uses: int) -> float:
        return math.log((len(self._corpus) + _UNSEEN_PASSAGES) / (uses + 0.5))


def _standing_for(term: TermScores, synonym: TermScores) -> TermScores:
    """A synonym counts for less than the word that was typed, however rare it is."""
    share = _SYNONYM_WEIGHT * min(term.rarity / synonym.rarity, 1)
    document_share = _SYNONYM_WEIGHT * min(term.document_rarity / synonym.document_rarity, 1)
    return replace(
        synonym,
        held=share * synonym.held,
        gains=share * synonym.gains,
        document_gains=document_share * synonym.document_gains,
    )


def _strongest(terms: list[TermScores]) -> TermScores:
    """The first term, with the best that any of them gives each passage and document."""
    indices = np.concatenate([term.indices for term in terms])
    order = np.argsort(indices, kind="stable")
    starts = np.flatnonzero(np.diff(indices[order], prepend=-1))
    return replace(
        terms[0],
        indices=indices[order[starts]],
        held=np.maximum.reduceat(np.concatenate([term.held for term in terms])[order], starts),
        gains=np.maximum.reduceat(np.concatenate([term.gains for term in terms])[order], starts),
        document_gains=np.max([term.document_gains for term in terms], axis=0),
    )


def _norms(lengths: Floats, mean: float, damping: float) -> Floats:
    return 1 - damping + damping * lengths / (mean or 1)


def _mean(lengths: Floats | Sizes) -> float:
    return float(lengths.sum()) / max(len(lengths), 1)


class WordLookup:
    def __init__(self, archive: Archive, corpus: Corpus) -> None:
        self._archive = archive
        self._postings = Postings(archive.database)
        self._corpus = corpus
        self.common = max(_COMMON, len(corpus) // _COMMON_ONE_IN)  # passages

    def word(self, typed: str, key: str) -> Occurrences:
        if not (typed.isascii() and typed.isalnum()):
            return self.phrases(spelt_signs(typed) or [typed, key])
        if len(key) < _SHORTEST_INFLECTED:
            return self.phrases([key])
        forms = {form for spelling in {key, american(key)} for form in inflections(self._archive, spelling)}
        found = self._counted(sorted(forms))
        return found if len(found.indices) else self.phrases([identifier_parts(typed)])

    def synonym(self, word: str) -> Occurrences:
        """Nothing, if it is too common in the scope to stand for anything."""
        forms = regular_forms(word)
        ids = self._postings.first_holding(forms, self.common + 1)
        indices = self._corpus.indices(ids)
        if len(indices) <= self.common < len(ids):  # passages out of scope used up the limit
            indices = self.phrases(forms).indices
        if len(indices) > self.common:
            indices = indices[:0]
        return Occurrences(indices, np.ones_like(indices))

    def phrases(self, alternatives: Iterable[str]) -> Occurrences:
        listed = self._archive.passages.matching_listed(map(Phrase, alternatives))
        parts = (locate(self._corpus.ids, np.fromstring(each, np.int64, sep=","))[0] for each in listed)
        indices = np.concatenate([np.zeros(0, np.int32), *(each.astype(np.int32) for each in parts)])
        return Occurrences(indices, np.broadcast_to(np.int32(1), len(indices)))

    def mended(self, key: str) -> str | None:
        """The commonest word of the scope that is one slip away."""
        if len(key) < _SHORTEST_MENDED or not key.isalpha():
            return None
        near = one_slip_from(self._archive, key)
        uses = {word: count for word in near if (count := len(self.phrases([word]).indices))}
        return max(uses, key=uses.__getitem__, default=None)

    def _counted(self, forms: list[str]) -> Occurrences:
        found = self.phrases(forms)
        if len(found.indices) > _MOST_COUNTED:
            return found
        return Occurrences(
            *np.unique(self._corpus.indices(self._postings.occurrences(forms)), return_counts=True)
        )
