"""Whether memory holds anything on a question's subject, or only some of its words here and there.

No one measure tells, so a few signs are weighed. People keep the nouns of what they remember and put the
rest in their own words, so a missing noun tells against the subject and a missing verb does not.
"""

import math
import re

import numpy as np

from engram_store.recall.arrays import Floats, Integers, largest, values_at
from engram_store.recall.bm25 import Term
from engram_store.recall.question import Word
from engram_store.recall.reading import Reading
from engram_store.text.common_words import is_filler, is_plain_english

# A logistic regression. After changing a sign or the scores, refit it with benchmarks/found.py.
_WEIGHTS = {
    "prior": -1.39,
    "match": 6.33,  # the best BM25
    "plain": 3.06,  # the share of the question that names nothing, as in a paraphrase
    "retelling": 1.63,  # its verbs and adverbs
    "gap": -12.42,  # the share of the weightiest noun that the best passage lacks
    "unseen pairs": -0.81,  # words side by side in the question, and nowhere else
    "unseen name": -3.47,
}
_SMALL, _LARGE = 10, 3000  # passages; a small memory lacks most words whatever the subject
_VERB_OR_ADVERB = re.compile(r".{3,}(?:ed|ing|ly)")
_MOST_PAIRS = 3
_FEW_WORDS = 3
_CANDIDATES = 3

Words = list[tuple[Word, Term]]
Signs = dict[str, float]


def is_found(reading: Reading, scores: Floats) -> bool:
    signs = examine(reading, scores)
    if isinstance(signs, bool):
        return signs
    return bool(sum(_WEIGHTS[sign] * value for sign, value in signs.items()) > 0)


def examine(reading: Reading, scores: Floats) -> bool | Signs:
    """The verdict where it is plain, or else the signs in the best passages of the project named."""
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
    return True if are_keywords and holds.all(axis=0).any() else signs


def _signs(reading: Reading, words: Words, best: Integers) -> Signs:
    """BM25 is measured against the rarity of an unknown word, which makes memories of all sizes alike."""
    weights = np.array([word.weight for word, _ in words])
    rarities = np.array([term.rarity for _, term in words])
    shares = weights / (weights @ rarities)
    held = np.array([values_at(term.places, term.held, best) for _, term in words])
    gains = np.array([values_at(term.places, term.gains, best) for _, term in words])
    lacking = shares * (rarities - held[:, (weights @ held).argmax()])
    plain = np.array([is_filler(word.key) or is_plain_english(word.key) for word, _ in words])
    verbs = np.array([not word.is_name and bool(_VERB_OR_ADVERB.fullmatch(word.key)) for word, _ in words])
    nouns = np.array([word.is_subject for word, _ in words]) & ~verbs
    size = float(np.interp(math.log(len(reading.corpus)), np.log([_SMALL, _LARGE]), [0, 1]))
    return {
        "prior": 1,
        "match": (weights @ gains).max() / reading.terms.greatest_rarity,
        "plain": (shares * rarities)[plain].sum(),
        "retelling": size * math.log1p(verbs.sum()),
        "gap": size * lacking[nouns].max(initial=0),
        "unseen pairs": min(_unseen_pairs(reading, words), _MOST_PAIRS),
        "unseen name": _names_the_unseen(reading, words),
    }


def _unseen_pairs(reading: Reading, words: Words) -> int:
    subjects = {word.key for word, _ in words if word.is_subject}
    pairs = filter(subjects.issuperset, reading.question.pairs)
    return sum(not reading.terms.phrase(*pair).uses for pair in pairs)


def _names_the_unseen(reading: Reading, words: Words) -> bool:
    near, owners = reading.hints.near_project, reading.corpus.owners
    names = [term for word, term in words if word.is_name]
    names += [reading.terms.phrase(*parts) for parts in reading.question.identifiers]
    return not all(term.uses and near[owners[term.places]].any() for term in names)
