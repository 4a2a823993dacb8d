"""Personalized PageRank by local push: the work grows with what the seeds reach, not with the graph."""

from collections.abc import Iterable

import numpy as np

from engram_store.recall.arrays import Floats, Integers, largest, ranges, summed

_CONTINUING = 0.85
_LEAST_WAITING = 1e-5
_LEAST_FLOW = 1e-6  # for each edge: a hub that has less to share out keeps it
_CLEARLY_MORE = 3  # some of a walk always comes back, which does not explain a seed
_ROUNDS = 8
_WIDTH = 200  # nodes that pass their mass on in each round

Arcs = tuple[Integers, Integers, Floats]  # sources, targets and weights


class Network:
    """A directed graph whose weights, for each node, add up to one."""

    def __init__(self, size: int, arcs: Iterable[Arcs]) -> None:
        narrow = (
            (ends.astype(np.int32), to.astype(np.int32), pull.astype(np.float32)) for ends, to, pull in arcs
        )
        sources, targets, weights = map(np.concatenate, zip(*narrow, strict=True))
        self.size = size
        self.degrees = np.bincount(sources, minlength=size).astype(np.int32)
        self.starts = np.cumsum(self.degrees) - self.degrees
        weights /= summed(sources, weights, size)[sources]
        order = np.argsort(sources, kind="stable")
        del sources  # this is where a large history needs the most memory
        self.targets, self.weights = targets[order], weights[order]


class Walk:
    """`carried` is how much of the walk came to each node along edges, apart from its own seed."""

    def __init__(self, network: Network, seeds: Floats) -> None:
        self.carried = np.zeros_like(seeds)
        self._seeds = seeds
        self._flows: list[tuple[Integers, Integers, Floats]] = []
        waiting = seeds.copy()
        for _ in range(_ROUNDS):
            nodes = np.flatnonzero(waiting > _LEAST_WAITING)
            nodes = nodes[largest(waiting[nodes], _WIDTH)]
            nodes = nodes[waiting[nodes] > _LEAST_FLOW * network.degrees[nodes]]
            degrees = network.degrees[nodes]
            edges = ranges(network.starts[nodes], degrees)
            sources, targets = np.repeat(nodes, degrees), network.targets[edges]
            flows = _CONTINUING * waiting[sources] * network.weights[edges]
            waiting[nodes] = 0
            np.add.at(waiting, targets, flows)
            np.add.at(self.carried, targets, flows)
            self._flows.append((sources, targets, flows))

    def path(self, node: int) -> list[int]:
        """From a seed to just before the node, by the strongest flows. Empty if it was mostly a seed."""
        path, rounds = [node], len(self._flows)
        while True:
            inflows = [self._strongest_inflow(path[-1], turn) for turn in range(rounds)]
            flow, source, rounds = max(inflows, default=(0.0, 0, 0))
            if flow <= _CLEARLY_MORE * self._seeds[path[-1]]:
                return path[:0:-1]
            path.append(source)

    def _strongest_inflow(self, node: int, turn: int) -> tuple[float, int, int]:
        sources, targets, flows = self._flows[turn]
        edges = np.flatnonzero(targets == node)
        if not len(edges):
            return 0.0, 0, 0
        best = edges[flows[edges].argmax()]
        return float(flows[best]), int(sources[best]), turn
