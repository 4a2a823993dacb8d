"""Rank the facts that the person told the chat separately, since BM25 buries one-line documents."""

from itertools import pairwise

import numpy as np

from engram_store.archive import Archive
from engram_store.recall.arrays import largest, values_at
from engram_store.recall.match import QuestionMatch
from engram_store.recall.question import WORDS
from engram_store.text.common_words import is_filler
from engram_store.text.plain import STOP_WORDS, fold
from engram_store.text.stems import stem

ON_THE_SUBJECT = 0.6

_NEAR_THE_SUBJECT = 0.35
_CANDIDATES = 20
_MOST = 2
_FEWEST_SHARED = 2  # words
_FILLER_WEIGHT = 0.3


def saved_facts(archive: Archive, match: QuestionMatch) -> list[tuple[int, float]]:
    """Indices, each with how well it fits the question. Of those on its very subject, the latest is first."""
    corpus = match.corpus
    indices = corpus.saved_facts[match.hints.near_project[corpus.owners[corpus.saved_facts]]]
    words = [(word, term) for word, term in match.literal_words if word.is_subject]
    words = [(word, term) for word, term in words if word.key not in match.hints.project_words] or words
    if not (words and len(indices)):
        return []
    # "Which day" is answered by "Tuesdays".
    sought = {key for before, key in pairwise(match.question.tokens) if before in ("which", "what")}
    weights = np.array(
        [_FILLER_WEIGHT if is_filler(word.key) or word.key in sought else 1 for word, _ in words]
    )
    held = np.array([values_at(term.indices, term.held, indices) for _, term in words])
    shares = weights @ held / (weights @ [term.rarity for _, term in words])
    best = largest(shares, _CANDIDATES)
    passages = archive.passages.get(corpus.ids[indices[best]].tolist())
    asked = {stem(word.key) for word, _ in match.words}
    fits = [
        (int(indices[each]), max(float(shares[each]), _share_asked(passage.text, asked)), passage.at)
        for each, passage in zip(best, passages, strict=True)
    ]
    fits.sort(key=lambda each: (-min(each[1], ON_THE_SUBJECT), -each[2]))
    return [(position, fit) for position, fit, _ in fits[:_MOST] if fit >= _NEAR_THE_SUBJECT]


def _share_asked(text: str, asked: set[str]) -> float:
    """A long description of a task can take in most of a statement, though that is little of the task."""
    lines = (
        {stem(word) for word in WORDS.findall(line) if word not in STOP_WORDS}
        for line in fold(text).splitlines()
    )
    shared = ((len(line & asked), len(line)) for line in lines)
    return max((count / size for count, size in shared if count >= _FEWEST_SHARED), default=0)
