"""How documents relate: by the entities that they share, and by links between notes."""

import math
from collections import defaultdict

from msgspec import Struct

from engram_store.graph import Graph, dashboard, explore
from engram_store.graph.schema import DOCUMENT_TABLES
from engram_store.library.documents import Library
from engram_store.model.records import Document

_LEAST_SCORE = 0.2  # as a share of the best score
_TYPICAL_ENTITIES = 40


class Relation(Struct, frozen=True):
    document: Document
    score: float
    shared: list[str]  # entity names, the most characteristic first


class Links(Struct, frozen=True):
    incoming: list[Document]
    outgoing: list[Document]


class Relations:
    def __init__(self, graph: Graph, library: Library) -> None:
        self._graph = graph
        self._library = library

    def by_entities(self, document: Document, limit: int = 10) -> list[Relation]:
        """The notes that share entities with a session, or the sessions that share them with a note."""
        catalog = self._library.by_number()
        relations = [
            Relation(catalog[other], math.fsum(shared.values()), _heaviest_first(shared))
            for other, shared in self._shared_weights(document).items()
            if other in catalog
        ]
        relations.sort(key=lambda relation: (-relation.score, relation.document.id))
        best = [each for each in relations if each.score >= _LEAST_SCORE * relations[0].score]
        return best[: limit or None]

    def links(self, note: Document) -> Links:
        """The notes that link to a note, and those that it links to."""
        pairs = {(source, target) for source, target in explore.links_of(self._graph, note.number)}
        notes = sorted(self._library.documents("note"), key=lambda each: (each.title.casefold(), each.path))
        return Links(
            [each for each in notes if (each.number, note.number) in pairs],
            [each for each in notes if (note.number, each.number) in pairs],
        )

    def _shared_weights(self, document: Document) -> dict[int, dict[str, float]]:
        """A shared entity weighs by its rarity and by both documents' mentions. Long documents are damped."""
        table = DOCUMENT_TABLES[document.kind]
        other_table = DOCUMENT_TABLES["session" if document.kind == "note" else "note"]
        total = len(self._library.by_number())
        frequencies = dashboard.document_frequencies(self._graph, table, document.number)
        weights: dict[int, dict[str, float]] = defaultdict(dict)
        rows = dashboard.shared_entities(self._graph, table, document.number, other_table)
        for key, name, mine, theirs, other, entities in rows:
            rarity = math.log(1 + total / frequencies.get(key, 1)) ** 2
            weights[other][name] = (
                rarity * math.log1p(mine) * math.log1p(theirs) / math.sqrt(_TYPICAL_ENTITIES + entities)
            )
        return weights


def _heaviest_first(weights: dict[str, float]) -> list[str]:
    return sorted(weights, key=lambda name: (-weights[name], name))
