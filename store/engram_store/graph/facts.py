"""The nodes that facts add to the graph, and their edges."""

from collections.abc import Callable, Iterator, Mapping

from engram_store.graph.schema import DOCUMENT_TABLES, prose_table
from engram_store.graph.staging import Row, Table
from engram_store.model.facts import Node
from engram_store.model.records import Document, Trace
from engram_store.text.plain import one_line

_LABEL_LENGTH = 80


def node_id(document: int, kind: str, key: str) -> str:
    return " ".join(f"{document} {kind} {key}".splitlines())


def fact_rows(
    document: Document,
    trace: Trace,
    nodes: list[Node],
    file_id: Callable[[Document, str], str],
    entities: Mapping[str, str],
) -> Iterator[tuple[Table, Row]]:
    """`entities` has the key of each that the document mentions, with the entity that it counts as.

    Of several nodes with one kind and key, the latest counts.
    """
    number = document.number
    latest = {node_id(number, node.kind, node.key): node for node in nodes}
    tables = dict.fromkeys(trace.prose, prose_table(document.kind))
    tables |= {step.passage: "Action" for step in trace.steps}
    for id_, node in latest.items():
        key, label = " ".join(node.key.splitlines()), one_line(node.label, _LABEL_LENGTH)
        yield ("Fact",), (id_, number, node.kind, key, label, node.at)
        yield ("PART_OF", "Fact", DOCUMENT_TABLES[document.kind]), (id_, number)
        targets: list[tuple[str, object]] = [
            *((tables[passage], passage) for passage in node.passages if passage in tables),
            *(("File", file_id(document, path)) for path in node.files),
            *(("Entity", entities[entity]) for entity in node.entities if entity in entities),
            *(("Fact", other) for each in node.nodes if (other := node_id(number, *each)) in latest),
        ]
        for table, target in dict.fromkeys(targets):
            yield ("ABOUT", "Fact", table), (id_, target)
