"""The Cypher that gives PageRank its edges. Long lists reach Python much faster than many short rows."""

from engram_store.graph import Graph
from engram_store.graph.engine import Rows


def editions(graph: Graph) -> dict[int, str]:
    """For each document, what its part of the graph was made from."""
    rows = graph.query("MATCH (d:Session:Article:Conversation) RETURN d.id, d.edition")
    return {row[0]: row[1] for row in rows}


def mentions(graph: Graph, documents: list[int] | None) -> Rows:
    """Each entity's key and name, with the passages that mention it in these documents, or in all."""
    return [
        row
        for table in ("Passage", "Recollection")
        for row in _within(
            graph, f"MATCH (e:Entity)-[:MENTIONED_IN]->(p:{table})", "e.id, e.name, collect(p.id)", documents
        )
    ]


def edits(graph: Graph, documents: list[int] | None) -> Rows:
    """Each file's id and path, with the actions that edited it in these documents, or in all."""
    return _within(graph, "MATCH (p:Action)-[:EDITED]->(f:File)", "f.id, f.path, collect(p.id)", documents)


def titles(graph: Graph) -> Rows:
    """An entity's key and name, and a note that goes by it."""
    return graph.query("MATCH (e:Entity)-[:NAMES]->(d:Article) RETURN e.id, e.name, d.id")


def links(graph: Graph) -> Rows:
    """Pairs of documents: a note and one that it links to, a fork and the session that it continues."""
    return [
        *graph.query("MATCH (a:Article)-[:LINKS_TO]->(b:Article) RETURN a.id, b.id"),
        *graph.query("MATCH (a:Session)-[:CONTINUES]->(b:Session) RETURN a.id, b.id"),
    ]


def _within(graph: Graph, pattern: str, columns: str, documents: list[int] | None) -> Rows:
    if documents is None:
        return graph.query(f"{pattern} RETURN {columns}")
    return graph.query(f"{pattern} WHERE p.document IN $documents RETURN {columns}", documents=documents)
