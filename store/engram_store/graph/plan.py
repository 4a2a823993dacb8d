"""Decide what the next generation keeps of the last one, and which documents go into its new layer."""

from collections.abc import Mapping
from contextlib import closing
from pathlib import Path

from msgspec import Struct

from engram_store.archive import Archive
from engram_store.archive.documents import Edition
from engram_store.graph import load
from engram_store.graph.adjacency import Contents
from engram_store.graph.engine import Engine
from engram_store.graph.generations import Generation, Layer
from engram_store.graph.lexicon import Lexicon, stored_terms

SMALLEST_LAYER = 1500  # passages; only a few layers may be smaller
_MOST_SMALL_LAYERS = 4
_GROWTH = 6  # a layer is merged with the newer ones unless it is so many times as large as they are


class KeptLayer(Struct):
    layer: Layer
    contents: Contents
    current: set[int]  # its documents that still count

    @property
    def newly_replaced(self) -> list[int]:
        return sorted(self.contents.editions.keys() - self.current - set(self.layer.replaced))


class Plan(Struct, frozen=True):
    kept: list[KeptLayer]
    documents: set[int]  # of the new layer
    lexicon: Lexicon


def from_nothing(archive: Archive, editions: Mapping[int, Edition]) -> Plan:
    return Plan([], set(editions), Lexicon.read(archive))


def extending(archive: Archive, editions: Mapping[int, Edition], base: Generation) -> Plan:
    folder = archive.home.graphs
    layers = [
        _compared(layer, load(folder / layer.contents.name, Contents), editions) for layer in base.layers
    ]
    kept, earlier = _worth_keeping(layers, editions), load(folder / base.lexicon.name, Lexicon)
    if not kept or earlier.terms != stored_terms(archive):
        return from_nothing(archive, editions)

    # Every key whose count may have changed: those that changed documents have now, or had.
    keys = archive.mentions.keys_in(_outside(layers, editions)) | earlier.redirects.keys()
    keys.update(key for merged in layers[len(kept) :] for key in merged.contents.hubs)
    keys.update(key for each in kept for key in _replaced_entities(folder, each))
    lexicon = earlier.recounted(archive, keys)

    if regrouped := {key for key, _ in lexicon.redirects.items() ^ earlier.redirects.items()}:
        affected = _naming(archive, editions, regrouped)
        for each in kept:
            each.current -= affected
    return Plan(kept, _outside(kept, editions), lexicon)


def _compared(layer: Layer, contents: Contents, editions: Mapping[int, Edition]) -> KeptLayer:
    same = {
        number
        for number, stamp in contents.editions.items()
        if number in editions and editions[number].stamp == stamp
    }
    return KeptLayer(layer, contents, same.difference(layer.replaced))


def _worth_keeping(layers: list[KeptLayer], editions: Mapping[int, Edition]) -> list[KeptLayer]:
    """Sizes fall geometrically, so there are few layers and a document is rewritten only a few times.

    Changes to the newest layer's documents do not count, or each append to a long session would merge.
    A small change merges nothing until small layers crowd, since a layer with fewer tables is built faster.
    """
    arriving = _outside(layers, editions).difference(*(each.contents.editions for each in layers[-1:]))
    newer, kept = sum(editions[number].passages for number in arriving), len(layers)
    sizes = [sum(editions[number].passages for number in each.current) for each in layers]
    may_merge = newer >= SMALLEST_LAYER or sum(size < SMALLEST_LAYER for size in sizes) >= _MOST_SMALL_LAYERS
    for index, (each, size) in reversed(list(enumerate(zip(layers, sizes, strict=True)))):
        is_half_replaced = 2 * len(each.current) < len(each.contents.editions)
        if is_half_replaced or (may_merge and size < max(SMALLEST_LAYER, _GROWTH * newer)):
            kept = index
        newer += size
    return layers[:kept]


def _outside(layers: list[KeptLayer], editions: Mapping[int, Edition]) -> set[int]:
    return set(editions).difference(*(each.current for each in layers))


def _replaced_entities(folder: Path, kept: KeptLayer) -> list[str]:
    if not (numbers := kept.newly_replaced):
        return []
    cypher = (
        f"MATCH (e:Entity)-[:MENTIONED_IN]->(d:Session:Article:Conversation) WHERE d.id IN {numbers} "
        "RETURN DISTINCT e.id"
    )
    with closing(Engine(folder / kept.layer.graph.name, kept.layer.graph.size, read_only=True)) as engine:
        return [key for [key] in engine.query(cypher)]


def _naming(archive: Archive, editions: Mapping[int, Edition], keys: set[str]) -> set[int]:
    """The documents that mention one of these keys, and the notes that go by one."""
    notes = archive.digests.traces(number for number, each in editions.items() if each.kind == "note")
    return archive.mentions.mentioning(keys) | {
        note for note, trace in notes if keys.intersection(trace.names)
    }
