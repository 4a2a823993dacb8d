"""The documents that a question points at apart from its subject: by project, by time, by kind."""

import numpy as np
from msgspec import Struct

from engram_store.recall.arrays import Flags, Floats
from engram_store.recall.bm25 import Terms
from engram_store.recall.corpus import Corpus
from engram_store.recall.question import Question
from engram_store.text.common_words import is_common

_LONGEST_NAME = 5  # words
_PROJECT_BONUS = 0.5
_PERIOD_BONUS = 0.5
_NOTE_BONUS = 0.6
_CHAT_BONUS = 1.0  # what the person told engram was told in order to be recalled


class Hints(Struct, frozen=True):
    """Each array has an entry for each document, and is true throughout if the question does not say."""

    project_words: frozenset[str]
    in_project: Flags
    near_project: Flags  # also what mentions the project, or belongs to none
    in_period: Flags
    bonus: Floats


def read_hints(question: Question, corpus: Corpus, terms: Terms) -> Hints:
    names = _projects_named(question, corpus)
    in_project = near_project = in_period = np.ones(len(corpus.documents), bool)
    if names:
        mentioning = np.any([terms.phrase(*name).document_gains > 0 for name in names], axis=0)
        members = np.isin(corpus.projects, [corpus.project_numbers["".join(name)] for name in names])
        in_project = members | (mentioning & corpus.is_shared)
        near_project = members | mentioning | corpus.is_shared
    if question.period:
        in_period = np.array(
            [question.period.overlaps(each.started, each.ended) for each in corpus.documents]
        )
    kinds = _NOTE_BONUS * question.wants_notes * corpus.is_note + _CHAT_BONUS * corpus.is_chat
    bonus = (1 + _PROJECT_BONUS * in_project) * (1 + _PERIOD_BONUS * in_period) * (1 + kinds)
    return Hints(frozenset().union(*names), in_project, near_project, in_period, bonus)


def _projects_named(question: Question, corpus: Corpus) -> set[tuple[str, ...]]:
    """A project called "tests" is not named by every question about tests."""
    runs = (tuple(question.tokens[start:end]) for start, end in question.runs(_LONGEST_NAME))
    return {run for run in runs if (name := "".join(run)) in corpus.project_numbers and not is_common(name)}
