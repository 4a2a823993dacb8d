"""A document's passages in turns: a prompt, and all that follows it until the next one."""

import numpy as np

from engram_store.archive.postings import ROLES
from engram_store.model.refs import LANE_SHIFT, MAX_PIECES, PIECE_BITS
from engram_store.recall.arrays import Flags, Floats, Integers
from engram_store.recall.bm25 import TermScores
from engram_store.recall.corpus import Corpus

WeightedTerms = list[tuple[float, TermScores]]


class Turns:
    """Each array has an entry for each passage. A passage of a note or a chat is a turn of its own."""

    def __init__(self, corpus: Corpus, owner: int) -> None:
        self.span = span = corpus.span(owner)
        ids, self._roles, self.sizes = corpus.ids[span], corpus.roles[span], corpus.sizes[span]
        is_session = corpus.documents[owner].kind == "session"
        self.is_prompt, self.is_tool = self.has_role("person", "brief"), self.has_role("edit", "tool", "git")
        self.opens = ids % MAX_PIECES == 0
        self._events = (ids & (1 << LANE_SHIFT) - 1) >> PIECE_BITS
        prompts = self._events[self.is_prompt & self.opens]
        self.numbers = np.searchsorted(prompts, self._events, "right") if is_session else np.arange(len(ids))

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
        bounds = np.array([self.span.start, self.span.stop], term.indices.dtype)  # or numpy copies them all
        first, end = np.searchsorted(term.indices, bounds)
        return term.indices[first:end] - self.span.start, term.gains[first:end]
