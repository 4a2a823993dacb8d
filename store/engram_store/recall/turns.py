"""A document's passages in turns: a prompt, and all that follows it until the next one."""

import numpy as np

from engram_store.archive.postings import ROLES
from engram_store.model.refs import LANE_SHIFT, MAX_PIECES, PIECE_BITS
from engram_store.recall.arrays import Flags, Floats, Integers, largest, relative
from engram_store.recall.bm25 import TermScores
from engram_store.recall.corpus import Corpus

WeightedTerms = list[tuple[float, TermScores]]

_RERANKED = 30  # documents
_SATURATION, _DAMPING, _USUAL_TURN = 1.2, 0.75, 2000  # the last in characters
_TURN_POWER, _PASSAGE_POWER = 0.55, 0.7
_LEAST_TURN_SCORE = 0.02


class Turns:
    """Each array has an entry for each passage. A passage of a note or a chat is a turn of its own."""

    def __init__(self, corpus: Corpus, owner: int) -> None:
        self.span = span = corpus.span(owner)
        ids, self._roles, self.sizes = corpus.ids[span], corpus.roles[span], corpus.sizes[span]
        self.is_session = corpus.documents[owner].kind == "session"
        self.is_prompt, self.is_tool = self.has_role("person", "brief"), self.has_role("edit", "tool", "git")
        self.opens = ids % MAX_PIECES == 0
        self._events = (ids & (1 << LANE_SHIFT) - 1) >> PIECE_BITS
        prompts = self._events[self.is_prompt & self.opens]
        self.numbers = (
            np.searchsorted(prompts, self._events, "right") if self.is_session else np.arange(len(ids))
        )

    def has_role(self, *roles: str) -> Flags:
        wanted: Flags = np.array([role in roles for role in ROLES])[self._roles]
        return wanted

    def in_final_reply(self) -> Flags:
        is_reply = self.has_role("assistant")
        is_last: Flags = self._events == self.best(self._events * is_reply)
        return is_reply & is_last

    def best(self, values: Floats | Integers, turns_back: int = 0) -> Floats:
        """For each passage, the largest of the values in its turn, or in an earlier one."""
        maxima = np.zeros(self.numbers.max() + 1 + turns_back)
        np.maximum.at(maxima, self.numbers + turns_back, values.astype(float))
        return maxima.take(self.numbers)

    def holding(self, term: TermScores) -> tuple[Integers, Floats]:
        """The passages that hold the term, counted from the document's first, and their BM25 scores."""
        first, end = np.searchsorted(term.indices, [self.span.start, self.span.stop])
        return term.indices[first:end] - self.span.start, term.gains[first:end]

    def best_bm25(self, terms: WeightedTerms) -> float:
        """Of the turn whose prose matches best."""
        lengths = np.bincount(self.numbers, self.sizes * ~self.is_tool)
        norms = _SATURATION * (1 - _DAMPING + _DAMPING * lengths / _USUAL_TURN)
        scores = np.zeros(len(lengths))
        for weight, term in terms:
            places, _ = self.holding(term)
            counts = np.bincount(self.numbers[places[~self.is_tool[places]]], minlength=len(lengths))
            scores += weight * term.document_rarity * counts / (counts + norms)
        return float(scores.max())


def turn_factors(corpus: Corpus, best_passages: Floats, terms: WeightedTerms) -> Floats:
    """For each document, what to multiply its scores by so that its best turn counts beside its best passage.

    A question's words are often spread over a prompt and its reply. Only the best documents are looked at.
    """
    owners = largest(best_passages, _RERANKED)
    turns = relative(np.array([Turns(corpus, owner).best_bm25(terms) for owner in owners.tolist()]))
    raised = (turns + _LEAST_TURN_SCORE) ** _TURN_POWER * best_passages[owners] ** (_PASSAGE_POWER - 1)
    factors = np.full(len(best_passages), raised.min() if len(owners) else 1, np.float32)
    factors[owners] = raised
    return factors
