"""Order passages by their own match and by what the walk carried to them and to their documents."""

import numpy as np

from engram_store.model.refs import LANE_SHIFT, Lane
from engram_store.recall.arrays import Flags, Floats, Integers, largest, relative, summed
from engram_store.recall.corpus import Corpus

MOST_A_DOCUMENT = 3

_WALK_WEIGHT = 3.0
_PROJECT_WEIGHT = 1.0
_PROJECT_VOTERS = 10
_NEXT_IN_DOCUMENT = 0.6


def document_scores(corpus: Corpus, scores: Floats, shares: Floats, carried: Floats) -> Floats:
    """A long document catches more of any walk, so what it caught is scaled by its size."""
    caught = corpus.total(carried) / np.sqrt(corpus.counts / 2)
    return corpus.best(shares) + _WALK_WEIGHT * caught * affinity(corpus.best(scores))


def affinity(scores: Floats) -> Floats:
    """Of two documents that the walk reaches alike, prefer one with some of the question's words."""
    return (scores + 0.1) ** 0.25


def within_projects(corpus: Corpus, documents: Floats) -> Floats:
    """A question is mostly about one project: that of its best matches."""
    voters = largest(documents * ~corpus.is_shared, _PROJECT_VOTERS)
    votes = relative(summed(corpus.projects[voters], documents[voters], len(corpus.project_numbers)))
    return documents * (1 + _PROJECT_WEIGHT * np.where(corpus.is_shared, 1, votes[corpus.projects]))


def best_passages(corpus: Corpus, documents: Floats, passages: Floats, limit: int) -> list[tuple[int, float]]:
    """Places and scores. A document's best passage has the document's score, and its next ones less."""
    documents = relative(documents)
    ranked: list[tuple[int, float]] = []
    for owner in largest(documents, limit).tolist():
        indices, values = _best_within(corpus, owner, passages)
        scores = documents[owner] * values * _NEXT_IN_DOCUMENT ** np.arange(len(indices))
        ranked += zip(indices.tolist(), scores.tolist(), strict=True)
    return sorted(ranked, key=lambda pair: -pair[1])[:limit]


def _best_within(corpus: Corpus, owner: int, passages: Floats) -> tuple[Integers, Floats]:
    """A title says no more than the hit's own label, so its score goes to the text that it heads."""
    start = corpus.starts[owner]
    values = passages[start : start + corpus.counts[owner]].copy()
    if corpus.is_title[start] and len(values) > 1:
        heir = 1 + values[1:].argmax()
        values[0], values[heir] = 0, max(values[0], values[heir])
    best = largest(values, MOST_A_DOCUMENT)
    return start + best, relative(values[best])


def latest(corpus: Corpus, wanted: Flags, limit: int) -> list[tuple[int, float]]:
    """For a question with no subject: how each of these sessions began and ended, the newest first."""
    sessions = wanted & ~corpus.is_note & ~corpus.is_chat
    owners = np.flatnonzero(sessions if sessions.any() else wanted).tolist()
    owners = sorted(owners, key=lambda owner: -corpus.documents[owner].ended)[:limit]
    indices: list[int] = []
    for owner in owners:
        span = np.arange(corpus.starts[owner], corpus.starts[owner] + corpus.counts[owner])
        prose = span[
            ((corpus.ids[span] >> LANE_SHIFT & 3) == Lane.PROSE) & ~corpus.is_own_answer[span]
        ].tolist()
        indices += dict.fromkeys(prose[:1] + prose[-1:])
    return [(position, 1 / (1 + rank / limit)) for rank, position in enumerate(indices[:limit])]
