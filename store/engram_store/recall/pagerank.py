"""Personalized PageRank by local push: the work grows with what the seeds reach, not with the graph."""

from typing import Protocol

import numpy as np

from engram_store.recall.arrays import Floats, Integers, largest

_CONTINUING = 0.85
_LEAST_WAITING = 1e-5
_LEAST_FLOW = 1e-6  # for each edge: a hub that has less to share out keeps it
_CLEARLY_MORE = 3  # some of a walk always comes back, which does not explain a seed
_ROUNDS = 8
_WIDTH = 200  # nodes that pass their mass on in each round

Arcs = tuple[Integers, Integers, Floats]  # sources, targets and weights


class Network(Protocol):
    """A directed graph that is read only where the walk goes."""

    def spread(self, nodes: Integers) -> Integers:
        """For a hub, the passages that it joins; zero for other nodes."""

    def arcs(self, nodes: Integers) -> Arcs:
        """All that leave these nodes. The weights of each node's arcs add up to one."""


class Walk:
    """`carried` is how much of the walk came to each node along edges, apart from its own seed."""

    def __init__(self, network: Network, seeds: Floats) -> None:
        """`seeds` is used up: a copy would take megabytes in a large memory."""
        self.carried = np.zeros(len(seeds), np.float32)
        seeded = np.flatnonzero(seeds > 0)
        self._seeds = dict(zip(seeded.tolist(), seeds[seeded].tolist(), strict=True))
        self._flows: list[tuple[Integers, Integers, Floats]] = []
        waiting = seeds
        for _ in range(_ROUNDS):
            nodes = np.flatnonzero(waiting > _LEAST_WAITING)
            nodes = nodes[largest(waiting[nodes], _WIDTH)]
            nodes = nodes[waiting[nodes] > _LEAST_FLOW * network.spread(nodes)]
            sources, targets, weights = network.arcs(nodes)
            flows = _CONTINUING * waiting[sources] * weights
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
            if flow <= _CLEARLY_MORE * self._seeds.get(path[-1], 0):
                return path[:0:-1]
            path.append(source)

    def _strongest_inflow(self, node: int, turn: int) -> tuple[float, int, int]:
        sources, targets, flows = self._flows[turn]
        edges = np.flatnonzero(targets == node)
        if not len(edges):
            return 0.0, 0, 0
        best = edges[flows[edges].argmax()]
        return float(flows[best]), int(sources[best]), turn
