"""The notes that link to a note, and those that it links to."""

from msgspec import Struct

from engram_store.graph import Graph, explore
from engram_store.library.documents import Library
from engram_store.model.records import Document


class Links(Struct, frozen=True):
    incoming: list[Document]
    outgoing: list[Document]


def links(graph: Graph, library: Library, note: Document) -> Links:
    pairs = {(source, target) for source, target in explore.links_of(graph, note.number)}
    notes = sorted(library.documents("note"), key=lambda each: (each.title.casefold(), each.path))
    return Links(
        [each for each in notes if (each.number, note.number) in pairs],
        [each for each in notes if (note.number, each.number) in pairs],
    )
