"""The network that one scope's walk runs on. Its nodes are the passages, the documents, then the hubs."""

import numpy as np

from engram_store.model.refs import DOCUMENT_SHIFT
from engram_store.recall.arrays import Flags, Integers, locate
from engram_store.recall.corpus import Corpus
from engram_store.recall.layers import Edges, Layers, MappedLayer
from engram_store.recall.pagerank import Arcs
from engram_store.recall.results import Hop
from engram_store.text.names import entity_key

_TO_TITLE = 5.0  # the pull of an entity that has a note of its own
_TO_TITLED = 10.0  # the pull of that note, against one mention
_TO_LINKED = 0.5


class WalkGraph:
    """Arcs are read from the layers when the walk asks for them. Only the hubs' sizes are counted ahead."""

    def __init__(self, corpus: Corpus, layers: Layers) -> None:
        self.layers = layers
        self._corpus = corpus
        self._first_hub = len(corpus) + len(corpus.documents)
        self.size = self._first_hub + len(layers.hub_numbers)
        # For each layer, whether it holds the current edition of each of the corpus's documents.
        self._held = [locate(each.documents[each.is_current], corpus.numbers)[1] for each in layers.all]
        # By a hub's number in the layers: the passages that it joins, and their documents.
        self._spread, self._sharers = np.zeros((2, len(layers.hub_numbers)), np.int32)
        for layer, held in zip(layers.all, self._held, strict=True):
            self._count_hubs(layer, held)
        titles = self._from_titles()
        self._is_title = np.zeros(len(layers.hub_numbers), bool)
        self._is_title[titles[0] - self._first_hub] = True
        self._listed_arcs = [titles, self._links()]

    def entity(self, name: str) -> int | None:
        """The node of the entity that goes by this name within the scope."""
        key = entity_key(name)
        number = self.layers.hub_numbers.get(self.layers.lexicon.redirects.get(key, key))
        if number is None or not (self._spread[number] or self._is_title[number]):
            return None
        return self._first_hub + number

    def spread(self, nodes: Integers) -> Integers:
        spread, is_hub = np.zeros(len(nodes), np.int32), nodes >= self._first_hub
        spread[is_hub] = self._spread[nodes[is_hub] - self._first_hub]
        return spread

    def is_title(self, hubs: Integers) -> Flags:
        """Whether a note in the scope goes by the name of each of these nodes."""
        return self._is_title[hubs - self._first_hub]

    def hub(self, node: int) -> Hop | None:
        return self.layers.hop(node - self._first_hub) if node >= self._first_hub else None

    def arcs(self, nodes: Integers) -> Arcs:
        corpus, nodes = self._corpus, np.sort(nodes)
        passages, documents, hubs = np.split(nodes, np.searchsorted(nodes, [len(corpus), self._first_hub]))
        passages = passages[~corpus.has_role("own answer", passages)]
        parts = [
            (passages, len(corpus) + corpus.owners[passages], np.ones(len(passages))),
            *(_leaving(nodes, arcs) for arcs in self._listed_arcs),
        ]
        for layer, held in zip(self.layers.all, self._held, strict=True):
            parts += (
                self._to_hubs(layer, held, passages),
                self._from_documents(layer, held, documents - len(corpus)),
                self._from_hubs(layer, held, hubs - self._first_hub),
            )
        sources, targets, pulls = map(np.concatenate, zip(*parts, strict=True))
        owners = np.searchsorted(nodes, sources)
        return sources, targets, (pulls / np.bincount(owners, pulls)[owners]).astype(np.float32)

    def _in_scope(self, edges: Edges, held: Flags) -> Edges:
        """With each passage as a node. engram's own answers are left out: no edge leads to or from them."""
        corpus = self._corpus
        passages, present = locate(corpus.ids, edges[0])
        kept = held[corpus.owners[passages]] & ~corpus.has_role("own answer", passages)
        return passages[kept], edges[1][present][kept]

    def _count_hubs(self, layer: MappedLayer, held: Flags) -> None:
        """The layer's stored counts are corrected for the documents that the scope does not hold whole.

        If those are the greater part, the documents within the scope are counted instead.
        """
        corpus, arrays = self._corpus, layer.arrays
        owners = np.flatnonzero(held)
        found = np.searchsorted(layer.documents, corpus.numbers[owners])
        whole = corpus.is_published[owners] & ~corpus.is_chat[owners]
        if 2 * np.count_nonzero(whole) > len(layer.documents):
            self._spread[layer.hubs] += np.diff(arrays["hub_starts"])
            self._sharers[layer.hubs] += arrays["hub_documents"]
            passages, hubs = _edges_in(layer, np.delete(layer.documents, found[whole]))
            self._count(passages >> DOCUMENT_SHIFT, hubs, -1)
            owners = owners[~whole]
        passages, hubs = self._in_scope(_edges_in(layer, corpus.numbers[owners]), held)
        self._count(corpus.owners[passages], hubs, 1)

    def _count(self, documents: Integers, hubs: Integers, sign: int) -> None:
        np.add.at(self._spread, hubs, np.int32(sign))
        np.add.at(self._sharers, self._distinct(documents, hubs)[1], np.int32(sign))

    def _distinct(self, documents: Integers, hubs: Integers) -> Edges:
        pairs = np.sort(documents.astype(np.int64) * self.size + hubs)
        return np.divmod(pairs[np.diff(pairs, prepend=-1) > 0], self.size)

    def _to_hubs(self, layer: MappedLayer, held: Flags, passages: Integers) -> Arcs:
        """Rare hubs pull harder, and one that leads nowhere else not at all."""
        ids = self._corpus.ids[passages]
        passages, hubs = self._in_scope(layer.edges_between(ids, ids + 1), held)
        spread = self._spread[hubs]
        pulls = np.where(self._is_title[hubs], _TO_TITLE, spread > 1) / np.sqrt(spread)
        return passages[pulls > 0], self._first_hub + hubs[pulls > 0], pulls[pulls > 0]

    def _from_documents(self, layer: MappedLayer, held: Flags, owners: Integers) -> Arcs:
        """A document leads on by whatever it shares with few others."""
        passages, hubs = self._in_scope(_edges_in(layer, self._corpus.numbers[owners]), held)
        owners, hubs = self._distinct(self._corpus.owners[passages], hubs)
        shared = self._sharers[hubs] > 1
        owners, hubs = owners[shared], hubs[shared]
        return len(self._corpus) + owners, self._first_hub + hubs, 1 / self._sharers[hubs]

    def _from_hubs(self, layer: MappedLayer, held: Flags, numbers: Integers) -> Arcs:
        passages, hubs = self._in_scope(layer.edges_of(numbers), held)
        return self._first_hub + hubs, passages, np.ones(len(hubs))

    def _from_titles(self) -> Arcs:
        hubs, numbers = self.layers.titles
        notes, present = locate(self._corpus.numbers, numbers)
        return self._first_hub + hubs[present], self._corpus.openings(notes), np.full(len(notes), _TO_TITLED)

    def _links(self) -> Arcs:
        """Both ways, between documents that are both in the scope."""
        links, numbers = self.layers.links, self._corpus.numbers
        inside = locate(numbers, links[0])[1] & locate(numbers, links[1])[1]
        ends = np.searchsorted(numbers, links[:, inside])
        sources, targets = ends.ravel(), ends[::-1].ravel()
        return len(self._corpus) + sources, self._corpus.openings(targets), np.full(len(sources), _TO_LINKED)


def _edges_in(layer: MappedLayer, documents: Integers) -> Edges:
    return layer.edges_between(documents << DOCUMENT_SHIFT, documents + 1 << DOCUMENT_SHIFT)


def _leaving(nodes: Integers, arcs: Arcs) -> Arcs:
    sources, targets, pulls = arcs
    kept = locate(nodes, sources)[1]
    return sources[kept], targets[kept], pulls[kept]
