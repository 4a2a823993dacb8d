"""The Cypher behind the overview and related documents. An empty `project` means all of them."""

from engram_store.graph import Graph
from engram_store.graph.engine import Rows

NO_END = 1 << 62
_IN_PROJECT = "($project = '' OR d.project = $project)"


def counts(graph: Graph, project: str) -> list[int]:
    """Sessions, notes, recaps, edited files and entities."""
    patterns = (
        ("(d:Session)", "*"),
        ("(d:Article)", "*"),
        ("(:Recap)-[:PART_OF]->(d:Session)", "*"),
        ("(:Action)-[:EDITED]->(d:File)", "DISTINCT d.id"),
        ("(e:Entity)-[:MENTIONED_IN]->(d:Session:Article)", "DISTINCT e.id"),
    )
    queries = (
        f"MATCH {pattern} WHERE {_IN_PROJECT} RETURN count({counted})" for pattern, counted in patterns
    )
    return [graph.query(cypher, project=project)[0][0] for cypher in queries]


def activity(graph: Graph, project: str) -> Rows:
    """Each active quarter hour, with the sessions that were active in it."""
    return graph.query(
        f"MATCH (d:Session) WHERE {_IN_PROJECT} UNWIND d.slots AS slot RETURN slot, collect(d.id)",
        project=project,
    )


def most_edited(graph: Graph, project: str, limit: int) -> Rows:
    """Project id, path, and the time of each edit."""
    return graph.query(
        f"MATCH (a:Action)-[:EDITED]->(d:File) WHERE {_IN_PROJECT} "
        "WITH d, count(*) AS edits, collect(a.at) AS times "
        "RETURN coalesce(d.project, ''), d.path, times "
        f"ORDER BY edits DESC, d.path, d.id LIMIT {limit or 1 << 30:d}",
        project=project,
    )


def entity_use(graph: Graph, project: str, limit: int, since: int = 0, until: int = NO_END) -> Rows:
    """Key, name, shape, mentions, documents, days and projects, of the entities in most documents.

    Only documents that were last active from `since` to `until` count.
    """
    mentioned = "MATCH (e:Entity)-[m:MENTIONED_IN]->(d:Session:Article)"
    rows = graph.query(
        f"{mentioned} WHERE {_IN_PROJECT} AND d.ended >= $since AND d.ended <= $until "
        "WITH e, CAST(sum(m.times) AS INT64) AS mentions, count(*) AS documents, "
        "collect(d.ended / 86400) AS days "
        "RETURN e.id, e.name, e.shape, mentions, documents, list_unique(days) "
        f"ORDER BY documents DESC, mentions DESC, e.id LIMIT {limit or 1 << 30:d}",
        project=project,
        since=since,
        until=until,
    )
    projects = dict(
        graph.repeated(f"{mentioned} WITH e, count(DISTINCT d.project) AS n WHERE n > 1 RETURN e.id, n")
    )
    return [[*row, projects.get(row[0], 1)] for row in rows]


def shared_entities(graph: Graph, table: str, number: int, other_table: str) -> Rows:
    """For each entity that a document shares with one of the other kind: its key and name, how often
    each of the two mentions it, and the other's number and count of entities."""
    return graph.query(
        f"MATCH (:{table} {{id: $number}})<-[mine:MENTIONED_IN]-(e:Entity)"
        f"-[theirs:MENTIONED_IN]->(d:{other_table}) "
        "RETURN e.id, e.name, mine.times, theirs.times, d.id, d.entities",
        number=number,
    )


def document_frequencies(graph: Graph, table: str, number: int) -> dict[str, int]:
    """For each entity of a document, how many documents mention it."""
    rows = graph.query(
        f"MATCH (:{table} {{id: $number}})<-[:MENTIONED_IN]-(e:Entity) WITH e "
        "MATCH (e)-[:MENTIONED_IN]->(:Session:Article) RETURN e.id, count(*)",
        number=number,
    )
    return {row[0]: row[1] for row in rows}
