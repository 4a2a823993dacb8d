"""Rank the passages within the best documents.

The words of a question are often in the asking or the doing, and its answer is where that turn ends. So a
passage also counts the matches around it.
"""

import numpy as np

from engram_store.recall.arrays import Floats, largest, relative
from engram_store.recall.corpus import Corpus
from engram_store.recall.turns import Turns, WeightedTerms

# In a session of work or a note, a passage's weight is the exponential of the sum of these.
# Each sign is from 0 to 1. The weights were fitted to benchmarks/questions/fitted.
_OWN_MATCH = 1.3
_COVERAGE = 2.1  # the share of the question's rarity that it holds
_LOCAL_MATCH = 1.2  # with the words weighed by how rare they are within the document
_TURN_MATCH, _LOCAL_TURN_MATCH = 1.5, 1.2  # tool calls included
_PROMPT_MATCH = 1.6  # for a final reply
_EARLIER_REPLY_MATCH = 0.6  # for a prompt
_EARLIER_TURN_MATCH = 1.0  # a subject is often settled in the turn after the one that names it
_OPENS_FINAL_REPLY = 1.6
_IS_PROSE = 0.5
_IS_GIT = 1.2  # a commit message says what was done and why
_LONGEST = 1500  # characters; a longer one takes the room of several
_SOFTENING = 0.7  # a power of the weight, since the best passage is often not the one with the answer

_NEIGHBOUR_SHARE = 0.5  # in talk, of the match of each message beside it
_DOCUMENT_POWER = 1.1
_CROWDING_IN_WORK, _CROWDING_IN_TALK = 1.0, 0.3  # a document's nth passage is divided by this power of n


def best_passages(
    corpus: Corpus, documents: Floats, matched: Floats, carried: Floats, terms: WeightedTerms, limit: int
) -> dict[int, float]:
    """Scores by index, the best first. A document's best passage has the document's own score."""
    documents = relative(documents) ** _DOCUMENT_POWER
    ranked: list[tuple[int, float]] = []
    for owner in largest(documents, limit).tolist():
        if len(ranked) == limit and documents[owner] <= ranked[-1][1]:
            break
        turns = Turns(corpus, owner)
        matches = np.sqrt(matched[turns.span] + carried[turns.span])
        own, is_talk = _without_title(relative(matches), turns), corpus.is_talk[owner]
        weights = _weights_in_talk(turns, own) if is_talk else _weights_in_work(turns, np.sqrt(own), terms)
        best = largest(weights, limit)
        crowding = np.arange(1, len(best) + 1) ** (_CROWDING_IN_TALK if is_talk else _CROWDING_IN_WORK)
        scores = documents[owner] * relative(weights[best]) / crowding
        ranked += zip((corpus.starts[owner] + best).tolist(), scores.tolist(), strict=True)
        if len(ranked) >= limit:
            ranked = sorted(ranked, key=lambda pair: -pair[1])[:limit]
    return dict(sorted(ranked, key=lambda pair: -pair[1]))


def _weights_in_talk(turns: Turns, own: Floats) -> Floats:
    """With no tool calls, what the person said counts as much as any reply."""
    padded, is_final = np.pad(own, 1), turns.in_final_reply()
    before = np.where(is_final & turns.opens, turns.best(own * turns.is_prompt), padded[:-2])
    neighbours = _NEIGHBOUR_SHARE * (before + padded[2:]) * (is_final | turns.is_prompt)
    weights: Floats = (own + neighbours) ** 2
    return weights


def _weights_in_work(turns: Turns, own: Floats, terms: WeightedTerms) -> Floats:
    """Zero for a passage that neither matches nor ends a turn that does."""
    is_final, in_turn = turns.in_final_reply(), turns.best(own)
    total = (
        _OWN_MATCH * own
        + _word_signs(turns, terms)
        + _TURN_MATCH * in_turn
        + _PROMPT_MATCH * turns.best(own * turns.is_prompt) * is_final
        + _EARLIER_REPLY_MATCH * turns.best(own * is_final, turns_back=1) * turns.has_role("person")
        + _EARLIER_TURN_MATCH * turns.best(own * ~turns.is_tool, turns_back=1)
        + _OPENS_FINAL_REPLY * (turns.opens & is_final)
        + _IS_PROSE * ~turns.is_tool
        + _IS_GIT * turns.has_role("git")
        - np.log(np.maximum(turns.sizes / _LONGEST, 1))
    )
    return np.where((own > 0) | (is_final & (in_turn > 0)), np.exp(_SOFTENING * total), 0)


def _word_signs(turns: Turns, terms: WeightedTerms) -> Floats:
    """A word that is all over the document does not tell one of its passages from another."""
    count = len(turns.sizes)
    covered, local, local_turn = np.zeros((3, count))
    for weight, term in terms:
        places, held = turns.holding(term)
        if len(places):
            gains = np.zeros(count)
            gains[places] = weight * held * np.log((count + 1) / (len(places) + 0.5))
            covered[places] += weight * term.rarity
            local += gains
            local_turn += turns.best(gains)
    signs: Floats = _COVERAGE * covered / (sum(weight * term.rarity for weight, term in terms) or 1)
    signs += _LOCAL_MATCH * relative(local) + _LOCAL_TURN_MATCH * relative(local_turn)
    return signs


def _without_title(matches: Floats, turns: Turns) -> Floats:
    """A title says no more than the hit's label, so its match goes to the text that it heads."""
    if len(matches) > 1 and turns.has_role("title")[0]:
        heir = 1 + matches[1:].argmax()
        matches[0], matches[heir] = 0, max(matches[0], matches[heir])
    return matches
