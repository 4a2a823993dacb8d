"""Find the passages of a scope that hold a word, in whatever form they write it."""

from collections.abc import Iterable

import numpy as np
from msgspec import Struct

from engram_store.archive import Archive
from engram_store.archive.postings import Postings
from engram_store.recall.arrays import Integers
from engram_store.recall.corpus import Corpus
from engram_store.recall.spelling import inflections, one_slip_from
from engram_store.text.stems import american
from engram_store.text.terms import Phrase, identifier_parts, spelt_signs

_MOST_COUNTED = 2000  # passages; counting repeats of a commoner word costs much and changes little
_SHORTEST_INFLECTED = 3
_SHORTEST_MENDED = 6  # a shorter word is one slip away from too many others


class Found(Struct, frozen=True):
    """Passages, ascending, and how often each holds what was looked for."""

    places: Integers
    counts: Integers


class Lookup:
    def __init__(self, archive: Archive, corpus: Corpus) -> None:
        self._archive = archive
        self._postings = Postings(archive.database)
        self._corpus = corpus

    def word(self, typed: str, key: str) -> Found:
        if not (typed.isascii() and typed.isalnum()):
            return self.phrases(spelt_signs(typed) or [typed, key])
        if len(key) < _SHORTEST_INFLECTED:
            return self.phrases([key])
        forms = {form for spelling in {key, american(key)} for form in inflections(self._archive, spelling)}
        found = self._counted(sorted(forms))
        return found if len(found.places) else self.phrases([identifier_parts(typed)])

    def phrases(self, alternatives: Iterable[str]) -> Found:
        places = self._corpus.places(self._archive.passages.matching(map(Phrase, alternatives)))
        return Found(places, np.ones_like(places))

    def mended(self, key: str) -> str | None:
        """The commonest word of the scope that is one slip away."""
        if len(key) < _SHORTEST_MENDED or not key.isalpha():
            return None
        near = one_slip_from(self._archive, key)
        uses = {word: count for word in near if (count := len(self.phrases([word]).places))}
        return max(uses, key=uses.__getitem__, default=None)

    def _counted(self, forms: list[str]) -> Found:
        found = self.phrases(forms)
        if len(found.places) > _MOST_COUNTED:
            return found
        return Found(*np.unique(self._corpus.places(self._postings.occurrences(forms)), return_counts=True))
