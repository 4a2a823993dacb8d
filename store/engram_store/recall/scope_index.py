"""What recall keeps in memory for a scope, and when it has to be made again."""

from functools import lru_cache

from engram_store.archive import Archive
from engram_store.graph import Graph
from engram_store.library.documents import Library
from engram_store.model.records import Scope
from engram_store.recall.bm25 import Bm25
from engram_store.recall.corpus import Corpus, Outlines
from engram_store.recall.edges import Edges
from engram_store.recall.walk_graph import WalkGraph

_MOST_SCOPES = 3


class ScopeIndex:
    """Nothing outside the scope is in here, so nothing outside it can be ranked, carry or be counted."""

    def __init__(self, archive: Archive, corpus: Corpus, edges: Edges) -> None:
        self.corpus = corpus
        self.terms = Bm25(archive, corpus)
        self._edges = edges
        self._graph: tuple[object, WalkGraph] | None = None

    def graph(self) -> WalkGraph:
        self._edges.catch_up()
        if self._graph is None or self._graph[0] != self._edges.generation:
            self._graph = self._edges.generation, WalkGraph(self.corpus, self._edges)
        return self._graph[1]


class ScopeIndexes:
    def __init__(self, archive: Archive, graph: Graph, library: Library) -> None:
        self._archive = archive
        self._library = library
        self._outlines = Outlines(archive)
        self._edges = Edges(graph)
        self._state = ""
        self._of = lru_cache(_MOST_SCOPES)(self._build)

    def of(self, scope: Scope) -> ScopeIndex:
        """Call it, and use the index, within one snapshot of the archive."""
        if self._state != (state := self._archive.state):
            self._state = state
            self._of.cache_clear()
        return self._of(scope)

    def _build(self, scope: Scope) -> ScopeIndex:
        corpus = self._outlines.corpus(self._library.within(scope).by_number().values(), scope.hidden)
        return ScopeIndex(self._archive, corpus, self._edges)
