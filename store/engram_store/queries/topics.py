"""Group entities into named topics: communities in the graph of co-mentions."""

import heapq
import math
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from itertools import combinations

from msgspec import Struct

from engram_store.model.refs import document_of
from engram_store.queries.cloud import EntityStats

_STRONGEST_TIES = 4  # of each entity; with all of them, long sessions would join everything to everything
_SAME_DOCUMENT = 0.25  # the weight of sharing a document, against 1 for sharing a passage
_ENTITIES_A_STEP = 120  # the resolution rises by one with so many entities, which keeps topics small
_SMALLEST, _LARGEST = 2, 12
NAMED_AFTER = 3


class Topic(Struct, frozen=True):
    entities: list[EntityStats]  # the most characteristic first
    documents: list[int]  # numbers of those that mention at least two of them; the fullest first

    @property
    def name(self) -> str:
        return " · ".join(entity.name for entity in self.entities[:NAMED_AFTER])


def find_topics(entities: list[EntityStats], passages: Mapping[str, list[int]]) -> list[Topic]:
    """`entities` come most characteristic first. Deterministic; the widest topic comes first."""
    import networkx as nx

    in_passages = [set(passages.get(entity.key, ())) for entity in entities]
    in_documents = [set(map(document_of, ids)) for ids in in_passages]
    ties = _similarities(in_passages)
    for pair, similarity in _similarities(in_documents).items():
        ties[pair] += _SAME_DOCUMENT * similarity
    graph: nx.Graph[int] = nx.Graph()
    graph.add_weighted_edges_from(_strongest(ties))
    groups = nx.community.louvain_communities(graph, resolution=1 + len(entities) / _ENTITIES_A_STEP, seed=0)
    topics = [
        Topic([entities[each] for each in group], _about(in_documents[each] for each in group))
        for group in sorted(sorted(group)[:_LARGEST] for group in groups)
        if len(group) >= _SMALLEST
    ]
    return sorted((each for each in topics if each.documents), key=lambda topic: -len(topic.documents))


def _about(documents_of_each: Iterable[set[int]]) -> list[int]:
    members = Counter(number for documents in documents_of_each for number in sorted(documents))
    return [number for number, count in members.most_common() if count >= _SMALLEST]


def _similarities(occurrences: list[set[int]]) -> dict[tuple[int, int], float]:
    """The cosine similarity of each pair of entities, given the passages or documents of each."""
    present = defaultdict(list)
    for entity, own in enumerate(occurrences):
        for location in own:
            present[location].append(entity)
    shared = Counter(pair for together in present.values() for pair in combinations(together, 2))
    cosines = {
        (a, b): count / math.sqrt(len(occurrences[a]) * len(occurrences[b]))
        for (a, b), count in shared.items()
    }
    return defaultdict(float, cosines)


def _strongest(ties: dict[tuple[int, int], float]) -> Iterable[tuple[int, int, float]]:
    by_entity = defaultdict(list)
    for (one, other), weight in ties.items():
        by_entity[one].append((weight, one, other))
        by_entity[other].append((weight, one, other))
    kept = {tie for own in by_entity.values() for tie in heapq.nlargest(_STRONGEST_TIES, own)}
    return sorted((one, other, weight) for weight, one, other in kept)
