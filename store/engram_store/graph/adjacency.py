"""A layer's edges and passages as flat arrays, which recall maps into memory instead of loading.

Entities and files are hubs: they join the passages that mention or edit them. The arrays are written
without numpy, which takes longer to import than a small layer takes to write.
"""

from array import array
from collections.abc import Iterable
from itertools import accumulate, chain, repeat
from typing import BinaryIO, Literal

from msgspec import Struct

from engram_store.archive import Archive
from engram_store.archive.postings import Postings
from engram_store.graph.engine import Engine
from engram_store.model.records import Document
from engram_store.model.refs import DOCUMENT_SHIFT

HubKind = Literal["file"]
Arrays = dict[str, "array[int]"]

# Hubs other than entities. Each query returns a key, a label and the passages that the hub joins.
_LABELLED_HUBS: dict[HubKind, str] = {
    "file": "MATCH (p:Action)-[:EDITED]->(f:File) RETURN f.id, f.path, collect(p.id)",
}
_MENTIONS = "MATCH (e:Entity)-[:MENTIONED_IN]->(p:Passage:Recollection) RETURN e.id, collect(p.id)"
_ENTITIES = "MATCH (e:Entity) RETURN collect(e.id)"
_TITLES = "MATCH (e:Entity)-[:NAMES]->(d:Article) RETURN e.id, d.id"
QUERIES = (_ENTITIES, _MENTIONS, *_LABELLED_HUBS.values(), _TITLES)


class Contents(Struct, frozen=True):
    editions: dict[int, str]  # for each document, what its part of the layer was made from
    hubs: list[str]  # keys; the arrays name a hub by its position here
    labels: dict[str, tuple[HubKind, str]]  # of the hubs that are no entities
    titles: list[tuple[int, int]]  # an entity, and a note that goes by it
    arrays: dict[str, tuple[str, int, int]]  # by name: type code, offset in the file, and length


def outlines(archive: Archive, documents: Iterable[Document]) -> Arrays:
    """Each document's passages, as `Postings.outline` gives them."""
    postings, ordered = Postings(archive.database), sorted(documents, key=lambda each: each.number)
    ids, shapes, starts = array("q"), array("i"), array("q", [0])
    for document in ordered:
        own_ids, own_shapes = postings.outline(document.number)
        ids.fromlist(own_ids)
        shapes.fromlist(own_shapes)
        starts.append(len(ids))
    return {
        "documents": array("q", [each.number for each in ordered]),
        "revisions": array("q", [each.revision for each in ordered]),
        "document_starts": starts,
        "ids": ids,
        "shapes": shapes,
    }


def write(file: BinaryIO, engine: Engine, editions: dict[int, str], passages: Arrays) -> Contents:
    """Long lists reach Python much faster than many short rows, so the queries collect."""
    entities = engine.query(_ENTITIES)
    joined: dict[str, list[int]] = {key: [] for [keys] in entities for key in sorted(keys)}
    joined |= {key: sorted(ids) for key, ids in engine.query(_MENTIONS)}
    labels = {}
    for kind, cypher in _LABELLED_HUBS.items():
        for key, label, ids in sorted(engine.query(cypher)):
            joined[key], labels[key] = sorted(ids), (kind, label)
    numbers = {key: number for number, key in enumerate(joined)}
    titled = engine.query(_TITLES)
    spans: dict[str, tuple[str, int, int]] = {}
    for name, values in (passages | _edges(list(joined.values()))).items():
        file.write(bytes(-file.tell() % 8))  # numpy copies an array that is not aligned
        spans[name] = values.typecode, file.tell(), len(values)
        values.tofile(file)
    return Contents(editions, list(joined), labels, [(numbers[key], note) for key, note in titled], spans)


def _edges(by_hub: list[list[int]]) -> Arrays:
    """Both directions: the passages of each hub, and the same edges ordered by passage."""
    sizes = list(map(len, by_hub))
    passages = list(chain.from_iterable(by_hub))
    hubs = list(chain.from_iterable(map(repeat, range(len(by_hub)), sizes)))
    order = sorted(range(len(passages)), key=passages.__getitem__)
    return {
        "hub_starts": array("q", accumulate(sizes, initial=0)),
        "hub_passages": array("q", passages),
        "hub_documents": array("q", [len({each >> DOCUMENT_SHIFT for each in ids}) for ids in by_hub]),
        "edge_passages": array("q", map(passages.__getitem__, order)),
        "edge_hubs": array("i", map(hubs.__getitem__, order)),
    }
