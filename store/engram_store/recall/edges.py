"""The graph's edges, held in memory. A new generation costs only the documents that changed."""

from itertools import chain
from typing import Literal

import numpy as np

from engram_store.graph import Graph, walk
from engram_store.graph.engine import Rows
from engram_store.graph.generations import Generation
from engram_store.model.refs import DOCUMENT_SHIFT
from engram_store.recall.arrays import Integers
from engram_store.recall.results import Hop

_WORTH_EXTENDING = 0.25  # the share of documents that may have changed


class Edges:
    """Entities and files are hubs: they join the passages that mention or edit them.

    Arrays are replaced and hubs only appended, so what was built on an earlier generation stays true.
    """

    def __init__(self, graph: Graph) -> None:
        self._graph = graph
        self.generation: Generation | None = None
        self.titles = self.links = np.zeros((2, 0), np.int64)
        self._clear()

    def _clear(self) -> None:
        self.hubs: list[Hop] = []
        self.numbers: dict[str, int] = {}  # by an entity's key or a file's id
        self.joins = np.zeros((2, 0), np.int64)  # hub, passage id
        self._editions: dict[int, str] = {}

    def catch_up(self) -> None:
        generation, earlier = self._graph.generation(), self.generation
        if generation == earlier:
            return
        editions = walk.editions(self._graph)
        changed = list({number for number, _ in editions.items() ^ self._editions.items()})
        afresh = not _extends(generation, earlier) or len(changed) > _WORTH_EXTENDING * len(editions)
        if afresh:
            self._clear()
            self._read(None)
        elif changed:
            self.joins = self.joins[:, ~np.isin(self.joins[1] >> DOCUMENT_SHIFT, changed)]
            self._read(changed)
        titles = [
            (self._number(key, Hop("entity", name)), note) for key, name, note in walk.titles(self._graph)
        ]
        self.titles = np.array(titles, np.int64).reshape(-1, 2).T
        self.links = np.array(walk.links(self._graph), np.int64).reshape(-1, 2).T
        self.generation, self._editions = generation, editions
        if afresh:
            self._graph.close()  # its cache is full of edges that are now held here

    def _read(self, documents: list[int] | None) -> None:
        mentions = self._joined("entity", walk.mentions(self._graph, documents))
        edits = self._joined("file", walk.edits(self._graph, documents))
        self.joins = np.concatenate([self.joins, mentions, edits], axis=1)

    def _joined(self, kind: Literal["entity", "file"], rows: Rows) -> Integers:
        hubs = np.array([self._number(key, Hop(kind, name)) for key, name, _ in rows], np.int64)
        passages = np.fromiter(chain.from_iterable(row[2] for row in rows), np.int64)
        return np.stack([np.repeat(hubs, [len(row[2]) for row in rows]), passages])

    def _number(self, key: str, hub: Hop) -> int:
        if key not in self.numbers:
            self.hubs.append(hub)
        return self.numbers.setdefault(key, len(self.numbers))


def _extends(later: Generation, earlier: Generation | None) -> bool:
    """Only a generation that was built on the earlier one is sure to group its entities alike."""
    if earlier is None or earlier.epoch != later.epoch:
        return False
    return later.number - earlier.number == later.extensions - earlier.extensions > 0
