"""Rank the passages within the best documents.

The words of a question are often in the asking or the doing, and its answer is where that turn ends. So a
passage also counts the matches around it.
"""

import numpy as np

from engram_store.archive.postings import ROLES
from engram_store.model.refs import LANE_SHIFT, MAX_PIECES, PIECE_BITS
from engram_store.recall.arrays import Floats, Integers, largest, relative
from engram_store.recall.bm25 import TermScores
from engram_store.recall.corpus import Corpus

WeightedTerms = list[tuple[float, TermScores]]

# In a session of work or a note, a passage's weight is the exponential of the sum of these.
# Each sign is from 0 to 1. The weights were fitted to benchmarks/questions/fitted.
_OWN_MATCH = 1.3
_COVERAGE = 2.1  # the share of the question's rarity that it holds
_LOCAL_MATCH = 1.2  # with the words weighed by how rare they are within the document
_TURN_MATCH, _LOCAL_TURN_MATCH = 1.5, 1.2  # tool calls included
_PROMPT_MATCH = 1.6  # for a final reply
_EARLIER_REPLY_MATCH = 0.6  # for a prompt
_OPENS_FINAL_REPLY = 1.6
_IS_PROSE = 0.5
_IS_GIT = 1.2  # a commit message says what was done and why
_SIZE_POWER, _SIZES = 0.4, (30, 1200)  # characters

_NEIGHBOUR_SHARE = 0.5  # in talk, of the match of each message beside it
_DOCUMENT_POWER = 1.1
_CROWDING_IN_WORK, _CROWDING_IN_TALK = 1.0, 0.3  # a document's nth passage is divided by this power of n

_PERSON, _ASSISTANT, _BRIEF = map(ROLES.index, ("person", "assistant", "brief"))
_EDIT, _TOOL, _GIT = map(ROLES.index, ("edit", "tool", "git"))


def best_passages(
    corpus: Corpus, documents: Floats, matches: Floats, terms: WeightedTerms, limit: int
) -> dict[int, float]:
    """Scores by index, the best first. A document's best passage has the document's own score."""
    documents = relative(documents) ** _DOCUMENT_POWER
    ranked: list[tuple[int, float]] = []
    for owner in largest(documents, limit).tolist():
        if len(ranked) == limit and documents[owner] <= ranked[-1][1]:
            break
        passages = _DocumentPassages(corpus, owner, matches)
        weights = passages.weights_in_talk() if passages.is_talk else passages.weights_in_work(terms)
        best = largest(weights, limit)
        crowding = np.arange(1, len(best) + 1) ** (
            _CROWDING_IN_TALK if passages.is_talk else _CROWDING_IN_WORK
        )
        scores = documents[owner] * relative(weights[best]) / crowding
        ranked += zip((corpus.starts[owner] + best).tolist(), scores.tolist(), strict=True)
        if len(ranked) >= limit:
            ranked = sorted(ranked, key=lambda pair: -pair[1])[:limit]
    return dict(sorted(ranked, key=lambda pair: -pair[1]))


class _DocumentPassages:
    """One document's passages, grouped into turns. Each passage of a note or a chat is a turn of its own."""

    def __init__(self, corpus: Corpus, owner: int, matches: Floats) -> None:
        self._span = span = corpus.span(owner)
        ids, self._roles, self._sizes = corpus.ids[span], corpus.roles[span], corpus.sizes[span]
        self._is_title = corpus.is_title[span] & (len(ids) > 1)
        self._own = _without_title(relative(matches[span]), has_title=bool(self._is_title[0]))
        self._is_prompt = (self._roles == _PERSON) | (self._roles == _BRIEF)
        self._is_tool = (self._roles == _EDIT) | (self._roles == _TOOL) | (self._roles == _GIT)
        self._opens = ids % MAX_PIECES == 0

        is_session = corpus.documents[owner].kind == "session"
        events, is_reply = (ids & (1 << LANE_SHIFT) - 1) >> PIECE_BITS, self._roles == _ASSISTANT
        prompts = events[self._is_prompt & self._opens]
        self._turns = np.searchsorted(prompts, events, side="right") if is_session else np.arange(len(ids))
        self._is_final = is_reply & (events == self._best_in_turn(events * is_reply))
        self.is_talk = is_session and not self._is_tool.any()

    def weights_in_talk(self) -> Floats:
        """With no tool calls, what the person said counts as much as any reply."""
        padded = np.pad(self._own, 1)
        prompt_match = self._best_in_turn(self._own * self._is_prompt)
        before = np.where(self._is_final & self._opens, prompt_match, padded[:-2])
        is_aside = (self._roles == _ASSISTANT) & ~self._is_final
        neighbours = _NEIGHBOUR_SHARE * (before + padded[2:]) * ~(is_aside | self._is_title)
        weights: Floats = (self._own + neighbours) ** 2
        return weights

    def weights_in_work(self, terms: WeightedTerms) -> Floats:
        """Zero for a passage that neither matches nor ends a turn that does."""
        own, is_final = np.sqrt(self._own), self._is_final
        in_turn = self._best_in_turn(own)
        earlier_reply_match = np.append(0, self._turn_maxima(own * is_final))[self._turns]
        total = (
            _OWN_MATCH * own
            + self._word_signs(terms)
            + _TURN_MATCH * in_turn
            + _PROMPT_MATCH * self._best_in_turn(own * self._is_prompt) * is_final
            + _EARLIER_REPLY_MATCH * earlier_reply_match * (self._roles == _PERSON)
            + _OPENS_FINAL_REPLY * (self._opens & is_final)
            + _IS_PROSE * ~self._is_tool
            + _IS_GIT * (self._roles == _GIT)
            + _SIZE_POWER * np.log(np.clip(self._sizes, *_SIZES))
        )
        return np.where((own > 0) | (is_final & (in_turn > 0)), np.exp(total), 0)

    def _word_signs(self, terms: WeightedTerms) -> Floats:
        """A word that is all over the document does not tell one of its passages from another."""
        count = len(self._own)
        covered, local, local_turn = np.zeros((3, count))
        for weight, term in terms:
            first, end = np.searchsorted(term.indices, [self._span.start, self._span.stop])
            if first < end:
                gains = np.zeros(count)
                gains[term.indices[first:end] - self._span.start] = term.gains[first:end]
                local_rarity = np.log((count + 1) / (end - first + 0.5))
                covered += weight * term.rarity * (gains > 0)
                local += weight * local_rarity * gains
                local_turn += weight * local_rarity * self._best_in_turn(gains)
        whole = sum(weight * term.rarity for weight, term in terms) or 1
        signs: Floats = _COVERAGE * covered / whole
        signs += _LOCAL_MATCH * relative(local) + _LOCAL_TURN_MATCH * relative(local_turn)
        return signs

    def _best_in_turn(self, values: Floats | Integers) -> Floats:
        """For each passage, the largest of the values in its turn."""
        return self._turn_maxima(values).take(self._turns)

    def _turn_maxima(self, values: Floats | Integers) -> Floats:
        maxima = np.zeros(self._turns.max() + 1)
        np.maximum.at(maxima, self._turns, values.astype(float))
        return maxima


def _without_title(matches: Floats, has_title: bool) -> Floats:
    """A title says no more than the hit's label, so its match goes to the text that it heads."""
    if has_title:
        heir = 1 + matches[1:].argmax()
        matches[0], matches[heir] = 0, max(matches[0], matches[heir])
    return matches
