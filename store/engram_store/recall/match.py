"""A question held against one scope: how well each passage matches its words."""

from collections.abc import Iterator

import numpy as np
from msgspec import Struct

from engram_store.model.periods import Period
from engram_store.recall.arrays import Flags, Floats, locate, relative
from engram_store.recall.bm25 import Bm25, TermScores
from engram_store.recall.corpus import Corpus
from engram_store.recall.question import ParsedQuestion, QuestionPart
from engram_store.recall.turns import WeightedTerms
from engram_store.text.common_words import is_common

_LONGEST_NAME = 5  # words
_PROJECT_BONUS = 0.5
_PERIOD_BONUS = 1.0
_TOLD_WITHIN = 7 * 24 * 3600  # seconds; what happened on a day is often talked of in the days after it
_NOTE_BONUS, _NOTE_BONUS_IN_PART = 0.6, 2.0
_CHAT_BONUS = 1.0  # what the person told engram was told in order to be recalled
_LEAST_DOCUMENT = 1e-6  # for a chat that holds the words only in engram's own answers
_OTHER_PART = 0.4
_PHRASE_WEIGHT = 0.25
_PHRASE_WEIGHT_IN_DOCUMENT = 0.4


class Hints(Struct, frozen=True):
    """Each array has an entry for each document, and is true throughout if the question does not say."""

    project_words: frozenset[str]
    in_project: Flags
    near_project: Flags  # also what mentions the project, or belongs to none
    in_period: Flags
    bonus: Floats


def read_hints(question: ParsedQuestion, corpus: Corpus, terms: Bm25) -> Hints:
    names = _projects_named(question, corpus)
    in_project = near_project = in_period = np.ones(len(corpus.documents), bool)
    if names:
        mentioning = np.any([terms.phrase(*name).document_gains > 0 for name in names], axis=0)
        members = np.isin(corpus.projects, [corpus.project_numbers["".join(name)] for name in names])
        in_project = members | (mentioning & corpus.is_shared)
        near_project = members | mentioning | corpus.is_shared
    near_period = in_period
    if period := question.period:
        longer = Period(period.start, period.end + _TOLD_WITHIN)
        near_period = np.array([longer.overlaps(each.started, each.ended) for each in corpus.documents])
        in_period = np.array([period.overlaps(each.started, each.ended) for each in corpus.documents])
    bonus = (
        (1 + _PROJECT_BONUS * in_project)
        * (1 + _PERIOD_BONUS * np.mean([in_period, near_period], axis=0))
        * (1 + _CHAT_BONUS * corpus.is_chat)
    )
    return Hints(frozenset().union(*names), in_project, near_project, in_period, bonus)


def _projects_named(question: ParsedQuestion, corpus: Corpus) -> set[tuple[str, ...]]:
    """A project called "tests" is not named by every question about tests."""
    runs = (tuple(question.tokens[start:end]) for start, end in question.runs(_LONGEST_NAME))
    return {run for run in runs if (name := "".join(run)) in corpus.project_numbers and not is_common(name)}


class QuestionMatch:
    def __init__(self, question: ParsedQuestion, corpus: Corpus, terms: Bm25) -> None:
        self.question = question
        self.corpus = corpus
        self.terms = terms
        self.hints = read_hints(question, corpus, terms)
        self.literal_words = self.words = [(word, terms.word(word.text, word.key)) for word in question.words]
        if not self._is_held_whole():
            self.words = [
                (word, terms.with_synonyms(word.text, word.key) if word.is_subject else term)
                for word, term in self.literal_words
            ]

    def _is_held_whole(self) -> bool:
        """Whether one passage has every word of the subject, so that no synonym is needed."""
        subject = sorted((term.indices for word, term in self.literal_words if word.is_subject), key=len)
        holders = subject[0] if subject else self.corpus.own_answers
        for indices in subject[1:]:
            holders = holders[locate(indices, holders)[1]]
        return not self.corpus.has_role("own answer", holders).all()

    def bm25(self) -> Floats:
        """The baseline that the rest is measured against."""
        scores = np.zeros(len(self.corpus), np.float32)
        for _, term in self.literal_words:
            scores[term.indices] += term.gains
        return relative(scores)

    def weighted_terms(self, part: QuestionPart | None) -> WeightedTerms:
        """With a `part` of the question, its other words count for less."""
        return [
            (word.weight if part is None or word.key in part.keys else _OTHER_PART * word.weight, term)
            for word, term in self.words
        ]

    def scores(self, part: QuestionPart | None = None) -> Floats:
        """A passage's BM25, times the share of the question that it covers, times its document's context."""
        corpus = self.corpus
        passages, covered = (np.zeros(len(corpus), np.float32) for _ in range(2))
        documents = np.zeros(len(corpus.documents))
        for weight, term in self.weighted_terms(part):
            passages[term.indices] += weight * term.gains
            covered[term.indices] += weight * term.held
            documents += weight * term.document_gains
        for phrase, rarity in self._phrases(part):
            passages[phrase.indices] += _PHRASE_WEIGHT * rarity
            documents += _PHRASE_WEIGHT_IN_DOCUMENT * phrase.document_gains
        passages *= np.sqrt(covered, out=covered)
        del covered  # each such array takes megabytes in a large memory
        factors = (relative(documents) + _LEAST_DOCUMENT) * self.hints.bonus
        if (part or self.question).wants_notes:
            factors *= 1 + (_NOTE_BONUS_IN_PART if part else _NOTE_BONUS) * corpus.is_note
        passages *= self.terms.passage_weights
        passages *= np.repeat(factors.astype(np.float32), corpus.counts)
        passages /= passages.max() or 1
        return passages

    def _phrases(self, part: QuestionPart | None) -> Iterator[tuple[TermScores, float]]:
        """Words side by side as in the question, with their rarity. A pair has that of its commoner word."""
        terms = {word.key: term for word, term in self.words}
        for first, second in self.question.pairs:
            if part is None or first in part.keys:
                yield self.terms.phrase(first, second), min(terms[first].rarity, terms[second].rarity)
        for run in self.question.quotations() if part is None else ():
            yield (quoted := self.terms.phrase(*run)), quoted.rarity

    def asks_for_overview(self, one_document: bool) -> bool:
        """Whether it says where or when to look, but not for what: "what did I do in shop yesterday?"."""
        question, project = self.question, self.hints.project_words
        if any(word.is_subject and word.key not in project for word in question.words):
            return False
        return bool(
            question.period or (project and question.is_about_work) or (one_document and question.tokens)
        )

    def unknown_words(self) -> list[str]:
        return [word.text for word, term in self.words if not term.uses and word.is_subject]
