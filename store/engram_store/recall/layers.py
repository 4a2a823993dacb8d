"""A generation of the graph as recall reads it: each layer's arrays, mapped into memory and never loaded."""

import mmap
import sys
from pathlib import Path

import numpy as np

from engram_store.graph import load
from engram_store.graph.adjacency import Contents
from engram_store.graph.generations import Generation, Layer
from engram_store.graph.lexicon import Lexicon
from engram_store.recall.arrays import Integers, locate, ranges
from engram_store.recall.results import Hop

Edges = tuple[Integers, Integers]  # passage ids, and beside each the number of a hub


class MappedLayer:
    """Its methods take and return the hub numbers that all layers share."""

    def __init__(self, folder: Path, layer: Layer, hub_numbers: dict[str, int]) -> None:
        """Adds its hubs to `hub_numbers`."""
        self.contents = contents = load(folder / layer.contents.name, Contents)
        with (folder / layer.arrays.name).open("rb") as file:
            self._mapped = mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ)
        self.arrays: dict[str, Integers] = {
            name: np.frombuffer(self._mapped, kind, length, offset)
            for name, (kind, offset, length) in contents.arrays.items()
        }
        self.documents = self.arrays["documents"]
        self.is_current = np.ones(len(self.documents), bool)
        self.is_current[np.searchsorted(self.documents, layer.replaced)] = False
        self.hubs = np.array(
            [hub_numbers.setdefault(key, len(hub_numbers)) for key in contents.hubs], np.int64
        )
        self._order = np.argsort(self.hubs, kind="stable")
        self._ordered_hubs = self.hubs[self._order]

    def release(self) -> None:
        """Leave the pages read so far to the system's cache, or in time the process would hold them all."""
        if sys.platform != "win32":
            self._mapped.madvise(mmap.MADV_DONTNEED)

    def edges_between(self, first_ids: Integers, end_ids: Integers) -> Edges:
        """Those of the passages in these ranges of ids."""
        passages = self.arrays["edge_passages"]
        starts = np.searchsorted(passages, first_ids)
        edges = ranges(starts, np.searchsorted(passages, end_ids) - starts)
        return passages[edges], self.hubs[self.arrays["edge_hubs"][edges]]

    def edges_of(self, hubs: Integers) -> Edges:
        found, present = locate(self._ordered_hubs, hubs)
        own, starts = self._order[found], self.arrays["hub_starts"]
        counts = starts[own + 1] - starts[own]
        return self.arrays["hub_passages"][ranges(starts[own], counts)], np.repeat(hubs[present], counts)

    def titles(self) -> list[tuple[int, int]]:
        """A hub, and the number of a note that goes by it."""
        current = set(self.documents[self.is_current].tolist()) if self.contents.titles else set()
        return [(int(self.hubs[hub]), note) for hub, note in self.contents.titles if note in current]


class Layers:
    def __init__(self, folder: Path, generation: Generation) -> None:
        self.epoch = generation.epoch
        self.hub_numbers: dict[str, int] = {}  # by an entity's key or a file's id
        self.all = [MappedLayer(folder, layer, self.hub_numbers) for layer in generation.layers]
        self.lexicon = load(folder / generation.lexicon.name, Lexicon)
        self.titles = _columns([pair for layer in self.all for pair in layer.titles()])
        pairs = generation.links.pairs
        self.links = _columns(load(folder / pairs.name, list[tuple[int, int]]) if pairs else [])
        self._keys = list(self.hub_numbers)

    def release(self) -> None:
        for layer in self.all:
            layer.release()

    def hop(self, hub: int) -> Hop:
        key = self._keys[hub]
        label = next((layer.contents.labels[key] for layer in self.all if key in layer.contents.labels), None)
        return Hop(*label) if label else Hop("entity", self.lexicon.node(key)[1])


def _columns(pairs: list[tuple[int, int]]) -> Integers:
    return np.array(pairs, np.int64).reshape(-1, 2).T
