"""The network that one scope's walk runs on: its passages first, then the entities and files."""

import numpy as np

from engram_store.names import entity_key
from engram_store.recall.arrays import Floats, Integers, locate
from engram_store.recall.corpus import Corpus
from engram_store.recall.edges import Edges
from engram_store.recall.pagerank import Network
from engram_store.recall.results import Hop

_TO_TITLE = 5.0
_TO_TITLED = 10.0

Arcs = tuple[Integers, Integers, Floats]


class Web:
    def __init__(self, corpus: Corpus, edges: Edges) -> None:
        self._first_hub = first = len(corpus)
        self._hubs, self._numbers = edges.hubs, edges.numbers
        self._redirects = edges.generation.redirects if edges.generation else {}
        size = first + len(edges.hubs)
        passages, present = locate(corpus.ids, edges.joins[1])
        hubs = first + edges.joins[0][present]
        notes, present = locate(corpus.numbers, edges.titles[1])
        titles, openings = first + edges.titles[0][present], corpus.openings(notes)
        self.spread = np.bincount(hubs, minlength=size)
        self.is_title = np.bincount(titles, minlength=size) > 0
        pull = np.where(self.is_title, _TO_TITLE, self.spread > 1)[hubs] / np.sqrt(self.spread[hubs])
        arcs = [
            (passages[pull > 0], hubs[pull > 0], pull[pull > 0]),
            (hubs, passages, np.ones(len(hubs))),
            (titles, openings, np.full(len(titles), _TO_TITLED)),
        ]
        self.network = Network(size, *map(np.concatenate, zip(*arcs, strict=True)))

    def entity(self, name: str) -> int | None:
        """The node of the entity that goes by this name within the scope."""
        key = entity_key(name)
        number = self._numbers.get(self._redirects.get(key, key))
        node = self.network.size if number is None else self._first_hub + number
        return node if node < self.network.size and self.network.degrees[node] else None

    def hub(self, node: int) -> Hop:
        return self._hubs[node - self._first_hub]
