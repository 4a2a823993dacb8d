"""A question held against one scope: how well each passage matches its words."""

from collections.abc import Iterator

import numpy as np

from engram_store.recall.arrays import Floats, relative
from engram_store.recall.bm25 import Term, Terms
from engram_store.recall.corpus import Corpus
from engram_store.recall.hints import read_hints
from engram_store.recall.question import Question

_LEAST_DOCUMENT = 1e-6  # for a chat that holds the words only in engram's own answers
_PAIR_WEIGHT = 0.25
_PAIR_WEIGHT_IN_DOCUMENT = 0.4


class Reading:
    def __init__(self, question: Question, corpus: Corpus, terms: Terms) -> None:
        self.question = question
        self.corpus = corpus
        self.terms = terms
        self.hints = read_hints(question, corpus, terms)
        self.words = [(word, terms.word(word.text, word.key)) for word in question.words]

    def bm25(self) -> Floats:
        """The baseline that the rest is measured against."""
        scores = np.zeros(len(self.corpus), np.float32)
        for _, term in self.words:
            scores[term.places] += term.gains
        return relative(scores)

    def scores(self) -> Floats:
        """A passage's BM25, times the share of the question that it covers, times its document's BM25."""
        corpus = self.corpus
        passages, covered = (np.zeros(len(corpus), np.float32) for _ in range(2))
        documents = np.zeros(len(corpus.documents))
        for word, term in self.words:
            passages[term.places] += word.weight * term.gains
            covered[term.places] += word.weight * term.held
            documents += word.weight * term.document_gains
        for pair, rarity in self._pairs():
            passages[pair.places] += _PAIR_WEIGHT * rarity
            documents += _PAIR_WEIGHT_IN_DOCUMENT * pair.document_gains
        passages *= np.sqrt(covered, out=covered)
        factors = (relative(documents) + _LEAST_DOCUMENT) * self.hints.bonus
        passages *= np.repeat(factors.astype(np.float32), corpus.counts)
        passages *= self.terms.passage_weights
        passages /= passages.max() or 1
        return passages

    def _pairs(self) -> Iterator[tuple[Term, float]]:
        """Words side by side as in the question, with the rarity of the commoner of the two."""
        terms = {word.key: term for word, term in self.words}
        for first, second in self.question.pairs:
            yield self.terms.phrase(first, second), min(terms[first].rarity, terms[second].rarity)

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
