"""What recall keeps in memory for a scope, and when it has to be made again."""

from functools import lru_cache

from engram_store.archive import Archive
from engram_store.graph import Graph
from engram_store.library.documents import Library
from engram_store.model.records import Scope
from engram_store.recall.bm25 import Terms
from engram_store.recall.corpus import Corpus, Outlines
from engram_store.recall.edges import Edges
from engram_store.recall.web import Web

_MOST_SCOPES = 3


class View:
    """Nothing outside the scope is in here, so nothing outside it can be ranked, carry or be counted."""

    def __init__(self, archive: Archive, corpus: Corpus, edges: Edges) -> None:
        self.corpus = corpus
        self.terms = Terms(archive, corpus)
        self._edges = edges
        self._web: tuple[object, Web] | None = None

    def web(self) -> Web:
        self._edges.catch_up()
        if self._web is None or self._web[0] != self._edges.generation:
            self._web = self._edges.generation, Web(self.corpus, self._edges)
        return self._web[1]


class Views:
    def __init__(self, archive: Archive, graph: Graph, library: Library) -> None:
        self._archive = archive
        self._library = library
        self._outlines = Outlines(archive)
        self._edges = Edges(graph)
        self._state = ""
        self._of = lru_cache(_MOST_SCOPES)(self._build)

    def of(self, scope: Scope) -> View:
        """Call it, and use the view, within one snapshot of the archive."""
        if self._state != (state := self._archive.state):
            self._state = state
            self._of.cache_clear()
        return self._of(scope)

    def _build(self, scope: Scope) -> View:
        corpus = self._outlines.corpus(filter(scope.admits, self._library.by_number().values()))
        return View(self._archive, corpus, self._edges)
