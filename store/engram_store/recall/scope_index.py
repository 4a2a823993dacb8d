"""What recall keeps in memory for a scope, and when it has to be made again."""

from functools import lru_cache

from engram_store.archive import Archive
from engram_store.graph import Graph
from engram_store.graph.generations import Generation
from engram_store.library.documents import Library
from engram_store.model.records import Scope
from engram_store.recall.bm25 import Bm25
from engram_store.recall.corpus import Corpus
from engram_store.recall.layers import Layers
from engram_store.recall.outlines import Outlines
from engram_store.recall.walk_graph import WalkGraph

_MOST_SCOPES = 3


class ScopeIndex:
    """Nothing outside the scope is in here, so nothing outside it can be ranked, carry or be counted."""

    def __init__(self, archive: Archive, corpus: Corpus, layers: Layers) -> None:
        self.corpus = corpus
        layers.release()  # the corpus has copied what it needs
        self.terms = Bm25(archive, corpus)
        self._layers = layers
        self._graph: WalkGraph | None = None

    def graph(self) -> WalkGraph:
        """Asked for once a question."""
        self._layers.release()
        self._graph = self._graph or WalkGraph(self.corpus, self._layers)
        return self._graph


class ScopeIndexes:
    def __init__(self, archive: Archive, graph: Graph, library: Library) -> None:
        self._archive = archive
        self._library = library
        self._outlines = Outlines(archive)
        self._graph = graph
        self._made_for: tuple[str, Generation] | None = None
        self._of = lru_cache(_MOST_SCOPES)(self._build)

    def of(self, scope: Scope) -> ScopeIndex:
        """Call it, and use the index, within one snapshot of the archive."""
        if self._made_for != (made_for := (self._archive.state, self._graph.generation())):
            self._made_for = made_for
            self._of.cache_clear()
        return self._of(scope)

    def _build(self, scope: Scope) -> ScopeIndex:
        layers = self._graph.remembered(Layers, lambda generation: Layers(self._graph.folder, generation))
        corpus = self._outlines.corpus(self._library.within(scope), scope.hidden, layers)
        return ScopeIndex(self._archive, corpus, layers)
