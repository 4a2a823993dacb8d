"""The network that one scope's walk runs on. Its nodes are the passages, the documents, then the hubs."""

from collections.abc import Iterator

import numpy as np

from engram_store.recall.arrays import Integers, locate
from engram_store.recall.corpus import Corpus
from engram_store.recall.edges import Edges
from engram_store.recall.pagerank import Arcs, Network
from engram_store.recall.results import Hop
from engram_store.text.names import entity_key

_TO_TITLE = 5.0  # the pull of an entity that has a note of its own
_TO_TITLED = 10.0  # the pull of that note, against one mention
_TO_LINKED = 0.5


class WalkGraph:
    def __init__(self, corpus: Corpus, edges: Edges) -> None:
        self._corpus = corpus
        self._first_hub = len(corpus) + len(corpus.documents)
        self._size = self._first_hub + len(edges.hubs)
        self._hubs, self._numbers = edges.hubs, edges.numbers
        self._redirects = edges.generation.redirects if edges.generation else {}
        passages, hubs = self._joins(edges)
        self.spread = np.bincount(hubs, minlength=self._size)  # the passages that each hub joins
        titles = self._from_titles(edges)
        self.is_title = np.bincount(titles[0], minlength=self._size) > 0
        self.network = Network(self._size, self._arcs(edges, passages, hubs, titles))

    def entity(self, name: str) -> int | None:
        """The node of the entity that goes by this name within the scope."""
        key = entity_key(name)
        number = self._numbers.get(self._redirects.get(key, key))
        node = self._size if number is None else self._first_hub + number
        return node if node < self._size and self.network.degrees[node] else None

    def hub(self, node: int) -> Hop | None:
        return self._hubs[node - self._first_hub] if node >= self._first_hub else None

    def _arcs(self, edges: Edges, passages: Integers, hubs: Integers, titles: Arcs) -> Iterator[Arcs]:
        """One kind at a time, so that they are never all in memory at full width."""
        yield hubs, passages, np.ones(len(hubs))
        yield titles
        yield self._to_hubs(passages, hubs)
        yield self._to_documents()
        yield self._from_documents(passages, hubs)
        yield self._links(edges)

    def _joins(self, edges: Edges) -> tuple[Integers, Integers]:
        """engram's own answers are left out: they lead nowhere, and nothing leads to them."""
        passages, present = locate(self._corpus.ids, edges.joins[1])
        sources = ~self._corpus.is_own_answer[passages]
        return passages[sources], self._first_hub + edges.joins[0][present][sources]

    def _from_titles(self, edges: Edges) -> Arcs:
        notes, present = locate(self._corpus.numbers, edges.titles[1])
        return (
            self._first_hub + edges.titles[0][present],
            self._corpus.openings(notes),
            np.full(len(notes), _TO_TITLED),
        )

    def _to_hubs(self, passages: Integers, hubs: Integers) -> Arcs:
        """Rare hubs pull harder, and one that leads nowhere else not at all."""
        pulls = np.where(self.is_title, _TO_TITLE, self.spread > 1)
        useful = pulls[hubs] > 0
        passages, hubs = passages[useful], hubs[useful]
        return passages, hubs, pulls[hubs] / np.sqrt(self.spread[hubs])

    def _to_documents(self) -> Arcs:
        passages = np.flatnonzero(~self._corpus.is_own_answer)
        return passages, len(self._corpus) + self._corpus.owners[passages], np.ones(len(passages))

    def _from_documents(self, passages: Integers, hubs: Integers) -> Arcs:
        """A document leads on by whatever it shares with few others."""
        pairs = np.sort(self._corpus.owners[passages].astype(np.int64) * self._size + hubs)
        owners, hubs = np.divmod(pairs[np.diff(pairs, prepend=-1) > 0], self._size)
        sharers = np.bincount(hubs)[hubs]
        return len(self._corpus) + owners[sharers > 1], hubs[sharers > 1], 1 / sharers[sharers > 1]

    def _links(self, edges: Edges) -> Arcs:
        """Both ways, between documents that are both in the scope."""
        inside = edges.links[:, np.isin(edges.links, self._corpus.numbers).all(axis=0)]
        ends = np.searchsorted(self._corpus.numbers, inside)
        sources, targets = ends.ravel(), ends[::-1].ravel()
        return len(self._corpus) + sources, self._corpus.openings(targets), np.full(len(sources), _TO_LINKED)
