"""Read a question as terms, each with the passages that hold it."""

import math
import re
from functools import lru_cache

import numpy as np
from msgspec import Struct

from engram_store.archive import Archive
from engram_store.archive.postings import Postings
from engram_store.recall.arrays import Integers
from engram_store.recall.corpus import Corpus
from engram_store.recall.spelling import inflections
from engram_store.text import STOP_WORDS, fold

WORDS = re.compile(r"[^\W_]+")


class Term(Struct, frozen=True):
    word: str
    places: Integers
    counts: Integers
    rarity: float


class Glossary:
    def __init__(self, archive: Archive, corpus: Corpus) -> None:
        self._archive = archive
        self._postings = Postings(archive.database)
        self._corpus = corpus
        self.term = lru_cache(512)(self._term)

    def terms(self, question: str) -> list[Term]:
        words = dict.fromkeys(WORDS.findall(fold(question)))
        return [self.term(word) for word in words if word not in STOP_WORDS][:64]

    def _term(self, word: str) -> Term:
        ids = self._postings.occurrences(inflections(self._archive, word))
        places, counts = np.unique(self._corpus.places(ids), return_counts=True)
        rarity = math.log(1 + (len(self._corpus) - len(places) + 0.5) / (len(places) + 0.5))
        return Term(word, places, counts, rarity)
