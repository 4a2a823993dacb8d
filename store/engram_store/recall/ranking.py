"""Rank documents by their best passage and by what the walk carried to them."""

import numpy as np

from engram_store.model.refs import LANE_SHIFT, Lane
from engram_store.recall.arrays import Flags, Floats, largest, relative, summed
from engram_store.recall.corpus import Corpus

_WALK_WEIGHT = 3.0
_PROJECT_WEIGHT = 1.0
_PROJECT_VOTERS = 10
_LEAD = 1.05


def document_scores(corpus: Corpus, shares: Floats, carried: Floats) -> Floats:
    """The best match by words stays first, so that the walk cannot cost a first hit. It orders the rest."""
    own = corpus.best(shares)
    caught = corpus.total(carried) / np.sqrt(corpus.counts / 2)  # a long document catches more of any walk
    affinity = (np.sqrt(relative(own)) + 0.1) ** 0.25  # prefers a document with some of the question's words
    documents = _within_projects(corpus, own + _WALK_WEIGHT * caught * affinity)
    if own.any() and (first := _within_projects(corpus, own).argmax()) != documents.argmax():
        documents[first] = _LEAD * documents.max()
    return documents


def _within_projects(corpus: Corpus, documents: Floats) -> Floats:
    """A question is mostly about one project: that of its best matches."""
    voters = largest(documents * ~corpus.is_shared, _PROJECT_VOTERS)
    votes = relative(summed(corpus.projects[voters], documents[voters], len(corpus.project_numbers)))
    return documents * (1 + _PROJECT_WEIGHT * np.where(corpus.is_shared, 1, votes[corpus.projects]))


def latest(corpus: Corpus, wanted: Flags, limit: int) -> dict[int, float]:
    """For a question with no subject: how each of these sessions began and ended, the newest first."""
    sessions = wanted & ~corpus.is_note & ~corpus.is_chat
    owners = np.flatnonzero(sessions if sessions.any() else wanted).tolist()
    owners = sorted(owners, key=lambda owner: -corpus.documents[owner].ended)[:limit]
    indices: list[int] = []
    for owner in owners:
        span = np.arange(corpus.starts[owner], corpus.starts[owner] + corpus.counts[owner])
        prose = span[
            ((corpus.ids[span] >> LANE_SHIFT & 3) == Lane.PROSE) & ~corpus.has_role("own answer", span)
        ].tolist()
        indices += dict.fromkeys(prose[:1] + prose[-1:])
    return {index: 1 / (1 + rank / limit) for rank, index in enumerate(indices[:limit])}
