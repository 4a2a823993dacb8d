"""Whether memory holds anything on a question's subject, or only some of its words here and there."""

import math

import numpy as np

from engram_store.common_words import is_common
from engram_store.recall.arrays import largest, values_at
from engram_store.recall.bm25 import Term
from engram_store.recall.question import Word
from engram_store.recall.reading import Reading
from engram_store.recall.thesaurus import synonyms

# Words whose rarities add up to that of an unknown word meet in some passage by chance alone.
_BEYOND_CHANCE = 1.4
_SHARE_OF_QUESTION = 0.7
_SHARE_WHEN_SMALL = 0.35  # most words are missing from a small memory, whatever the subject
_SMALL, _LARGE = 30, 10_000  # passages
_UNKNOWN_WORD = 0.3  # of an unknown name
_NEIGHBOURS = (-2, -1, 1, 2)
_CANDIDATES = 200


def is_found(reading: Reading) -> bool:
    """Some passage must hold most of the question, or too much for chance, after what counts against it."""
    words = [(word, term) for word, term in reading.words if word.key not in reading.hints.project_words]
    if not any(word.is_subject for word, _ in words):
        return bool(reading.hints.project_words) or any(term.uses for _, term in words)
    size = float(np.interp(math.log(len(reading.corpus)), np.log([_SMALL, _LARGE]), [0, 1]))
    share = _SHARE_WHEN_SMALL + size * (_SHARE_OF_QUESTION - _SHARE_WHEN_SMALL)
    whole = sum(word.weight * term.rarity for word, term in words)
    needed = min(_BEYOND_CHANCE * reading.terms.greatest_rarity, share * whole)
    return _evidence(reading, words) - _doubt(reading, words, size) >= needed


def _evidence(reading: Reading, words: list[tuple[Word, Term]]) -> float:
    """The most rarity that one passage holds, within the project named. Its neighbours' words count half."""
    corpus = reading.corpus
    covered = np.zeros(len(corpus))
    for word, term in words:
        covered[term.places] += word.weight * term.held
    covered[np.repeat(~reading.hints.near_project, corpus.counts) | corpus.is_echo] = 0
    best = largest(covered, _CANDIDATES)
    around = np.clip(best[:, None] + _NEIGHBOURS, 0, len(corpus) - 1)
    around = np.where(
        (corpus.owners[around] == corpus.owners[best, None]) & ~corpus.is_echo[around], around, -1
    )
    evidence = covered[best] / 2
    for word, term in words:
        held = values_at(term.places, term.held, np.column_stack([best, around]))
        evidence += word.weight * held.max(axis=1) / 2
    return float(evidence.max(initial=0))


def _doubt(reading: Reading, words: list[tuple[Word, Term]], size: float) -> float:
    """A name that was never seen tells against the subject. An everyday word may be a paraphrase."""
    unknown = [word for word, term in words if not term.uses]
    names = sum(word.is_name for word in unknown)
    names += sum(not reading.terms.phrase(*each.split("_")).uses for each in reading.question.identifiers)
    others = sum(not (word.is_name or is_common(word.key) or synonyms(word.key)) for word in unknown)
    return (names + _UNKNOWN_WORD * size * others) * reading.terms.greatest_rarity
