"""Whether memory holds anything on a question's subject, or only some of its words here and there.

No one measure tells, so a few are weighed. The weights are a logistic regression on labelled questions,
asked of memories from one note to hundreds of sessions.
"""

import math

import numpy as np

from engram_store.common_words import is_filler
from engram_store.recall.arrays import Floats, Integers, largest, values_at
from engram_store.recall.bm25 import Term
from engram_store.recall.corpus import Corpus
from engram_store.recall.question import Word
from engram_store.recall.reading import Reading

_SMALL, _LARGE = 10, 10_000  # passages
# The weight of each sign in a small memory, which lacks most words whatever the subject, and in a large one.
_WEIGHTS = {
    "prior": (-3.4, -8.9),
    "match": (14.4, 14.4),  # the best BM25, as a share of the highest possible
    "evidence": (2.45, 2.45),  # the most rarity that one place holds
    "gap": (0.0, -6.6),  # the share of the weightiest word that this place lacks
    "detail": (0.0, 3.2),  # a long question has more words to miss
    "filler": (5.8, 5.8),  # a question in verbs and adjectives is a paraphrase
    "unseen pairs": (-0.45, -0.45),  # words side by side in the question, and nowhere else
    "unseen name": (-3.8, -3.8),
}
_FILLER_WEIGHT = 0.45
_LEAST_DETAIL, _MOST_DETAIL = 0.5, 3.0  # in unknown words
_FEW_WORDS = 3
_NEIGHBOURS = (-2, -1, 1, 2)
_CANDIDATES = 20

Words = list[tuple[Word, Term]]


def is_found(reading: Reading, scores: Floats) -> bool:
    """It is judged by the best passages within the project named."""
    corpus, hints = reading.corpus, reading.hints
    words = [(word, term) for word, term in reading.words if word.key not in hints.project_words]
    if not any(word.is_subject for word, _ in words):
        return bool(hints.project_words) or any(term.uses for _, term in words)
    if hints.project_words:
        scores = scores * np.repeat(hints.near_project, corpus.counts)
    best = largest(scores, _CANDIDATES)
    holds = np.array([values_at(term.places, term.held, best) > 0 for word, term in words if word.is_subject])
    if not holds.any():
        return False
    signs = _signs(reading, words, best)
    are_keywords = len(reading.question.tokens) <= _FEW_WORDS and not signs["unseen name"]
    if are_keywords and holds.all(axis=0).any():
        return True
    sizes = math.log(len(corpus)), np.log([_SMALL, _LARGE])
    return bool(sum(value * np.interp(*sizes, _WEIGHTS[sign]) for sign, value in signs.items()) > 0)


def _signs(reading: Reading, words: Words, best: Integers) -> dict[str, float]:
    """Rarity is measured against that of an unknown word, which makes memories of all sizes alike."""
    unit = reading.terms.greatest_rarity
    rarities = np.array([term.rarity for _, term in words])
    filler = np.array([is_filler(word.key) for word, _ in words])
    as_asked = np.array([word.weight for word, _ in words])
    weights = np.where(filler, np.minimum(as_asked, _FILLER_WEIGHT), as_asked)
    whole = weights @ rarities
    held = _held_near(reading.corpus, words, best)
    fullest = held[:, (weights @ held).argmax()]
    gains = np.array([values_at(term.places, term.gains, best) for _, term in words])
    subjects = {word.key for word, _ in words if word.is_subject}
    pairs = [pair for pair in reading.question.pairs if subjects.issuperset(pair)]
    return {
        "prior": 1,
        "match": (weights @ gains).max() / whole,
        "evidence": weights @ fullest / unit,
        "gap": (weights * (rarities - fullest)).max() / whole,
        "detail": math.log(np.clip(whole / unit, _LEAST_DETAIL, _MOST_DETAIL)),
        "filler": (as_asked * rarities)[filler].sum() / (as_asked @ rarities),
        "unseen pairs": sum(not reading.terms.phrase(*pair).uses for pair in pairs),
        "unseen name": _names_the_unseen(reading, words),
    }


def _held_near(corpus: Corpus, words: Words, places: Integers) -> Floats:
    """For each word and place, the rarity that it holds. A word that only a neighbour holds counts half."""
    around = np.clip(places[:, None] + _NEIGHBOURS, 0, len(corpus) - 1)
    belongs = (corpus.owners[around] == corpus.owners[places, None]) & ~corpus.is_echo[around]
    spans = np.column_stack([places, np.where(belongs, around, -1)])
    held = np.array([values_at(term.places, term.held, spans) for _, term in words])
    halves: Floats = (held[:, :, 0] + held.max(axis=2)) / 2
    return halves


def _names_the_unseen(reading: Reading, words: Words) -> bool:
    near, owners = reading.hints.near_project, reading.corpus.owners
    names = [term for word, term in words if word.is_name]
    names += [reading.terms.phrase(*parts) for parts in reading.question.identifiers]
    return not all(term.uses and near[owners[term.places]].any() for term in names)
