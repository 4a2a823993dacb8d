"""The notes that go with a session, and the sessions that go with a note."""

import math
from collections import defaultdict

from msgspec import Struct

from engram_store.graph import Graph, dashboard
from engram_store.graph.schema import DOCUMENT_TABLES
from engram_store.library.documents import Library
from engram_store.model.records import Document

_WORTH_SHOWING = 0.2  # of the best score
_TYPICAL_ENTITIES = 40


class Relation(Struct, frozen=True):
    document: Document
    score: float
    shared: list[str]  # entity names, the most telling first


def related(graph: Graph, library: Library, document: Document, limit: int) -> list[Relation]:
    """A shared entity counts by its rarity and by how much both dwell on it; a wordy document is damped."""
    table = DOCUMENT_TABLES[document.kind]
    other_table = DOCUMENT_TABLES["session" if document.kind == "note" else "note"]
    catalog = library.by_number()
    frequencies = dashboard.document_frequencies(graph, table, document.number)
    weights: dict[int, dict[str, float]] = defaultdict(dict)
    for key, name, mine, theirs, other, entities in dashboard.shared_entities(
        graph, table, document.number, other_table
    ):
        rarity = math.log(1 + len(catalog) / frequencies.get(key, 1)) ** 2
        weights[other][name] = (
            rarity * math.log1p(mine) * math.log1p(theirs) / math.sqrt(_TYPICAL_ENTITIES + entities)
        )
    relations = [
        Relation(
            catalog[other], math.fsum(shared.values()), sorted(shared, key=lambda name: (-shared[name], name))
        )
        for other, shared in weights.items()
        if other in catalog
    ]
    relations.sort(key=lambda relation: (-relation.score, relation.document.id))
    return [each for each in relations if each.score >= _WORTH_SHOWING * relations[0].score][: limit or None]
