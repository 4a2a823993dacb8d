"""The Cypher behind a file's history, an entity's profile and a note's links."""

from engram_store.graph import Graph
from engram_store.graph.engine import Rows

_MENTIONING = (
    "MATCH (e:Entity)-[:MENTIONED_IN]->(p:Passage) WHERE e.id IN $keys AND NOT p.document IN $replaced"
)


def edits_of(graph: Graph, project: str, path: str) -> Rows:
    """The passage id and time of each edit of a file."""
    return graph.query(
        "MATCH (a:Action)-[:EDITED]->(:File {id: $file}) WHERE NOT a.document IN $replaced RETURN a.id, a.at",
        file=f"{project}:{path}",
    )


def passages_mentioning(graph: Graph, keys: list[str]) -> dict[str, list[int]]:
    if not keys:
        return {}
    passages: dict[str, list[int]] = {}
    for key, ids in graph.query(f"{_MENTIONING} RETURN e.id, collect(p.id)", keys=keys):
        passages.setdefault(key, []).extend(ids)
    return passages


def company_of(graph: Graph, keys: list[str]) -> dict[int, list[str]]:
    """Each passage that mentions one of these entities, with all the entities that it mentions."""
    if not keys:
        return {}
    rows = graph.query(
        f"{_MENTIONING} WITH DISTINCT p "
        "MATCH (other:Entity)-[:MENTIONED_IN]->(p) RETURN p.id, collect(other.id)",
        keys=keys,
    )
    return {row[0]: row[1] for row in rows}


def links_of(graph: Graph, number: int) -> Rows:
    """Source and target of each link to or from a note."""
    return graph.query_links(
        "MATCH (a:Document)-[:LINKS_TO]->(b:Document) WHERE $number IN [a.id, b.id] RETURN a.id, b.id",
        number=number,
    )
