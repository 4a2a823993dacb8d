"""Where a walk starts: at the passages that match best, and at the entities that the question names."""

import numpy as np

from engram_store.recall.arrays import Floats, largest
from engram_store.recall.match import QuestionMatch
from engram_store.recall.walk_graph import WalkGraph

_SEEDED_PASSAGES = 20
_TITLE_MASS, _ENTITY_MASS = 3.0, 1.0  # against 1 for the passages
_LONGEST_NAME = 14  # words


def shares(scores: Floats) -> Floats:
    """Scores made steeper, and scaled so that the seeds among them add up to one. It uses `scores` up."""
    squares = np.square(scores, out=scores)
    squares /= squares[largest(scores, _SEEDED_PASSAGES)].sum() or 1
    return squares


def seeds(match: QuestionMatch, graph: WalkGraph, passage_shares: Floats) -> Floats:
    mass = np.zeros(graph.size, np.float32)
    best = largest(passage_shares, _SEEDED_PASSAGES)
    mass[best] = passage_shares[best]
    rarities = {word.key: word.weight * term.rarity for word, term in match.words}
    if named := _entities(match, graph, rarities):
        nodes, amounts = np.array(list(named)), np.array(list(named.values()))
        pulls = amounts / np.maximum(graph.spread(nodes), 1)
        # Names lead only when they make up half of the question: a passing one would mislead.
        prominence = min(2 * amounts.sum() / sum(rarities.values()), 1) ** 4
        mass[nodes] = (
            np.where(graph.is_title(nodes), _TITLE_MASS, _ENTITY_MASS) * prominence * pulls / pulls.sum()
        )
    return mass


def _entities(match: QuestionMatch, graph: WalkGraph, rarities: dict[str, float]) -> dict[int, float]:
    """The nodes named, longest names first and typos mended, each with the rarity of its words."""
    tokens = match.question.tokens
    mended = {word.key: term.spelling for word, term in match.words}
    spellings = [mended.get(token, token) for token in tokens]
    named: dict[int, float] = {}
    taken: set[int] = set()
    for start, end in match.question.runs(_LONGEST_NAME):
        if taken.isdisjoint(range(start, end)) and (node := graph.entity("".join(spellings[start:end]))):
            taken.update(range(start, end))
            named[node] = sum(rarities.get(token, 0) for token in tokens[start:end])
    return {node: rarity for node, rarity in named.items() if rarity}
