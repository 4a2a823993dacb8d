"""Rank the passages within the best documents.

The words of a question are often in the asking or the doing, and its answer is where that turn ends. So a
passage also counts the matches around it. The person's messages and the assistant's are treated alike.
"""

import numpy as np

from engram_store.archive.postings import ROLES
from engram_store.model.refs import LANE_SHIFT, MAX_PIECES, PIECE_BITS
from engram_store.recall.arrays import Flags, Floats, Integers, largest, relative
from engram_store.recall.corpus import Corpus

# A passage's weight is the exponential of the sum of these. Each match is from 0 to 1.
_OWN_MATCH = 3.0
_TURN_MATCH = 2.0  # the best in its turn, tool calls included
_ANSWERED_MATCH = 1.5  # that of the message that it answers
_NEIGHBOUR_MATCH = 0.7
_OPENS_PROMPT = 1.0
_OPENS_FINAL_REPLY = 1.5
_IN_FINAL_REPLY = 0.5
_ASIDE = -1.2  # a short reply in the middle of a turn, such as "Now the tests."
_TOOL_CALL = -1.2

_LONGEST_ASIDE = 200  # characters
_DOCUMENT_POWER = 1.2
_CROWDING = 0.5  # a document's nth passage is divided by this power of n
_MOST_A_DOCUMENT, _FEWEST_DOCUMENTS = 10, 5

_PERSON, _ASSISTANT, _BRIEF, _EDIT, _TOOL = map(ROLES.index, ("person", "assistant", "brief", "edit", "tool"))


def best_passages(corpus: Corpus, documents: Floats, matches: Floats, limit: int) -> dict[int, float]:
    """Scores by index, the best first. A document's best passage has the document's own score."""
    documents = relative(documents) ** _DOCUMENT_POWER
    most = limit if len(documents) == 1 else max(_MOST_A_DOCUMENT, limit // _FEWEST_DOCUMENTS)
    ranked: list[tuple[int, float]] = []
    for owner in largest(documents, limit).tolist():
        if len(ranked) >= limit and documents[owner] <= ranked[limit - 1][1]:
            break
        weights = _weights(corpus, owner, matches)
        best = largest(weights, len(weights) if limit >= len(corpus) else most)
        scores = documents[owner] * relative(weights[best]) / np.arange(1, len(best) + 1) ** _CROWDING
        ranked += zip((corpus.starts[owner] + best).tolist(), scores.tolist(), strict=True)
        if limit < len(corpus):
            ranked.sort(key=lambda pair: -pair[1])
    return dict(sorted(ranked, key=lambda pair: -pair[1])[:limit])


def _weights(corpus: Corpus, owner: int, matches: Floats) -> Floats:
    """For each passage of a document. Zero for one that neither matches nor stands by a match."""
    span = corpus.span(owner)
    own, is_title = np.sqrt(relative(matches[span])), corpus.is_title[span]
    if is_title[0] and len(own) > 1:
        # A title says no more than the hit's label, so its match goes to the text that it heads.
        heir = 1 + own[1:].argmax()
        own[0], own[heir] = 0, max(own[0], own[heir])
    if corpus.documents[owner].kind != "session" or len(own) == 1:
        return np.where(own > 0, np.exp((_OWN_MATCH + _TURN_MATCH) * own), 0)
    return _session_weights(corpus.ids[span], corpus.roles[span], corpus.sizes[span], own, is_title)


def _session_weights(ids: Integers, roles: Integers, sizes: Floats, own: Floats, is_title: Flags) -> Floats:
    events, opens = (ids & (1 << LANE_SHIFT) - 1) >> PIECE_BITS, ids % MAX_PIECES == 0
    is_prompt, is_reply = np.isin(roles, (_PERSON, _BRIEF)), roles == _ASSISTANT
    is_tool = np.isin(roles, (_EDIT, _TOOL))
    turns = np.searchsorted(events[is_prompt & opens], events, side="right")
    is_final = is_reply & (events == _turn_maxima(turns, events * is_reply)[turns])

    prompt_match = _turn_maxima(turns, own * is_prompt)[turns]
    earlier_reply_match = np.append(0, _turn_maxima(turns, own * is_final))[turns]
    answered = prompt_match * is_final + earlier_reply_match * (roles == _PERSON)
    is_prose = ~is_tool & ~is_title
    padded = np.pad(own * is_prose, 1)
    neighbour = np.maximum(padded[:-2], padded[2:]) * is_prose
    in_turn = _turn_maxima(turns, own)[turns]

    total = (
        _OWN_MATCH * own + _TURN_MATCH * in_turn + _ANSWERED_MATCH * answered + _NEIGHBOUR_MATCH * neighbour
    )
    total += _OPENS_PROMPT * (opens & (roles == _PERSON)) + _OPENS_FINAL_REPLY * (opens & is_final)
    total += _IN_FINAL_REPLY * (is_final & ~opens) + _TOOL_CALL * is_tool
    total += _ASIDE * (is_reply & ~is_final & (sizes < _LONGEST_ASIDE))
    is_relevant = (own > 0) | (answered > 0) | (is_final & (in_turn > 0))
    return np.where(is_relevant, np.exp(total), 0)


def _turn_maxima(turns: Integers, values: Floats | Integers) -> Floats:
    maxima = np.zeros(turns.max() + 1)
    np.maximum.at(maxima, turns, values)
    return maxima
