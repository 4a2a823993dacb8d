"""Find and explore the entities that sessions and notes mention."""

import heapq
import math
from collections import Counter, defaultdict
from collections.abc import Callable
from functools import cached_property, lru_cache

from msgspec.structs import replace

from engram_store.errors import NotFoundError
from engram_store.graph import Graph, dashboard, explore
from engram_store.graph.dashboard import Selection
from engram_store.library.authored import AuthoredRecords
from engram_store.library.documents import Library
from engram_store.library.terms import term_named, unknown_entity
from engram_store.model.records import Document, Passage
from engram_store.model.refs import document_of
from engram_store.queries.cloud import EntityStats, is_subject, project_keys, rank_cloud
from engram_store.queries.profile import Appearance, Neighbour, Profile
from engram_store.queries.topics import Topic, find_topics
from engram_store.text.names import entity_key
from engram_store.text.plain import fold

_NEIGHBOURS = 12
_ENTITIES_IN_TOPICS = 240


class _EntityIndex:
    def __init__(self, entities: list[EntityStats], projects: frozenset[str]) -> None:
        self._projects = projects
        self.by_key = {entity.key: entity for entity in entities}

    @cached_property
    def ranked(self) -> dict[str, EntityStats]:
        """Only those that belong in the cloud, the most characteristic first."""
        return {entity.key: entity for entity in rank_cloud(self.by_key.values(), 0, self._projects)}


@lru_cache(4)
def _read_index(graph: Graph, state: str, selection: Selection, projects: frozenset[str]) -> _EntityIndex:
    """`state` keys the cache to one generation of the graph."""
    return _EntityIndex(
        [EntityStats(*row) for row in dashboard.entity_use(graph, selection, limit=0)], projects
    )


class Entities:
    def __init__(
        self, graph: Graph, library: Library, authored: AuthoredRecords, selection: Callable[[], Selection]
    ) -> None:
        self._graph = graph
        self._library = library
        self._authored = authored
        self._selection = selection

    def get(self, name: str) -> EntityStats | None:
        """By its key or any of its spellings and aliases. Its figures count all projects."""
        redirects = self._graph.lexicon().redirects
        entities = self._index(all_projects=True).by_key
        keys = (redirects.get(key, key) for key in (name, entity_key(name)))
        return next((entities[key] for key in keys if key in entities), None)

    def find(self, name: str) -> EntityStats:
        if entity := self.get(name):
            return entity
        if term_named(self._authored, name).hidden:
            raise NotFoundError(f"{name!r} is hidden. `engram entities undo` brings it back.")
        raise unknown_entity(name)

    def listed(self, matching: str = "", limit: int = 0) -> list[EntityStats]:
        """The most characteristic first. A filter also finds those that the cloud leaves out."""
        index, wanted = self._index(), fold(matching.strip())
        if not wanted:
            return list(index.ranked.values())[: limit or None]
        key, named = entity_key(wanted), self.get(wanted)
        found = [e for e in (index.ranked | index.by_key).values() if key in e.key or wanted in fold(e.name)]
        exact = [index.by_key[named.key]] if named and named.key in index.by_key else []
        return list(dict.fromkeys(exact + found))[: limit or None]

    def count(self) -> int:
        """Of all in the scope, those that the cloud leaves out too."""
        return len(self._index().by_key)

    def profile(self, entity: EntityStats) -> Profile:
        documents = self._library.by_number()
        entities_in = explore.company_of(self._graph, [entity.key])
        passages = self._library.passages_by_id(sorted(p for p in entities_in if document_of(p) in documents))
        ranked = self._index(all_projects=True).ranked
        neighbours = _neighbours(entity, [entities_in[passage.id] for passage in passages], ranked)
        return Profile(entity, _appearances(passages, documents), neighbours)

    def topics(self) -> list[Topic]:
        projects = project_keys(self._library)
        documents = self._library.by_number()
        entities = [each for each in self.listed() if is_subject(each, projects)][:_ENTITIES_IN_TOPICS]
        passages = explore.passages_mentioning(self._graph, [entity.key for entity in entities])
        visible = {key: [p for p in ids if document_of(p) in documents] for key, ids in passages.items()}
        return find_topics(entities, visible)

    def _index(self, all_projects: bool = False) -> _EntityIndex:
        selection = replace(self._selection(), project="") if all_projects else self._selection()
        return _read_index(
            self._graph, self._graph.generation().state, selection, project_keys(self._library)
        )


def _appearances(passages: list[Passage], documents: dict[int, Document]) -> list[Appearance]:
    by_document = defaultdict(list)
    for passage in sorted(passages, key=lambda each: each.at):
        by_document[document_of(passage.id)].append(passage)
    appearances = [Appearance(documents[number], each) for number, each in by_document.items()]
    return sorted(appearances, key=lambda each: (-len(each.passages), -each.document.ended, each.document.id))


def _neighbours(
    entity: EntityStats, mentioned_together: list[list[str]], ranked: dict[str, EntityStats]
) -> list[Neighbour]:
    """Ranked by shared passages, damped for entities that are mentioned everywhere."""
    shared = Counter(
        key for keys in mentioned_together for key in keys if key != entity.key and key in ranked
    )
    closest = heapq.nsmallest(
        _NEIGHBOURS, shared, key=lambda key: (-shared[key] / math.sqrt(10 + ranked[key].mentions), key)
    )
    return [Neighbour(ranked[key], shared[key]) for key in closest]
