"""The Cypher behind the overview and related documents."""

from msgspec import Struct

from engram_store.graph import Graph
from engram_store.graph.engine import Rows

NO_END = 1 << 62


class Selection(Struct, frozen=True):
    """The documents that count."""

    project: str = ""  # empty for all
    hidden: tuple[int, ...] = ()  # document numbers

    def where(self, owner: str = "d", number: str = "d.id") -> str:
        """A condition on the project of the node `owner` and on the document `number`. It needs $project."""
        in_project = f"($project = '' OR {owner}.project = $project)"
        return f"{in_project} AND NOT {number} IN {list(self.hidden)}" if self.hidden else in_project


def counts(graph: Graph, selection: Selection) -> list[int]:
    """Sessions, notes, recaps, edited files and entities."""
    documents, edits = selection.where(), selection.where("f", "a.document")
    queries = (
        f"MATCH (d:Session) WHERE {documents} RETURN count(*)",
        f"MATCH (d:Article) WHERE {documents} RETURN count(*)",
        f"MATCH (:Recap)-[:PART_OF]->(d:Session) WHERE {documents} RETURN count(*)",
        f"MATCH (a:Action)-[:EDITED]->(f:File) WHERE {edits} RETURN count(DISTINCT f.id)",
        f"MATCH (e:Entity)-[:MENTIONED_IN]->(d:Session:Article) WHERE {documents} "
        "RETURN count(DISTINCT e.id)",
    )
    return [graph.query(cypher, project=selection.project)[0][0] for cypher in queries]


def activity(graph: Graph, selection: Selection) -> Rows:
    """Each active quarter hour, with the sessions that were active in it."""
    return graph.query(
        f"MATCH (d:Session) WHERE {selection.where()} UNWIND d.slots AS slot RETURN slot, collect(d.id)",
        project=selection.project,
    )


def most_edited(graph: Graph, selection: Selection, limit: int) -> Rows:
    """Project id, path, and the time of each edit."""
    return graph.query(
        f"MATCH (a:Action)-[:EDITED]->(f:File) WHERE {selection.where('f', 'a.document')} "
        "WITH f, count(*) AS edits, collect(a.at) AS times "
        "RETURN coalesce(f.project, ''), f.path, times "
        f"ORDER BY edits DESC, f.path, f.id LIMIT {limit or 1 << 30:d}",
        project=selection.project,
    )


def files_ending(graph: Graph, selection: Selection, name: str) -> Rows:
    """Project id and path of each edited file whose path ends with this name."""
    return graph.query(
        f"MATCH (a:Action)-[:EDITED]->(f:File) WHERE {selection.where('f', 'a.document')} "
        "AND f.path ENDS WITH $name RETURN DISTINCT coalesce(f.project, ''), f.path",
        project=selection.project,
        name=name,
    )


def entity_use(graph: Graph, selection: Selection, limit: int, since: int = 0, until: int = NO_END) -> Rows:
    """Key, name, shape, mentions, documents, days and projects, of the entities in most documents.

    Only documents that were last active from `since` to `until` count.
    """
    mentioned = "MATCH (e:Entity)-[m:MENTIONED_IN]->(d:Session:Article)"
    rows = graph.query(
        f"{mentioned} WHERE {selection.where()} AND d.ended >= $since AND d.ended <= $until "
        "WITH e, CAST(sum(m.times) AS INT64) AS mentions, count(*) AS documents, "
        "collect(d.ended / 86400) AS days "
        "RETURN e.id, e.name, e.shape, mentions, documents, list_unique(days) "
        f"ORDER BY documents DESC, mentions DESC, e.id LIMIT {limit or 1 << 30:d}",
        project=selection.project,
        since=since,
        until=until,
    )
    projects = dict(
        graph.repeated(f"{mentioned} WITH e, count(DISTINCT d.project) AS n WHERE n > 1 RETURN e.id, n")
    )
    return [[*row, projects.get(row[0], 1)] for row in rows]


def shared_entities(graph: Graph, table: str, number: int, other_table: str) -> Rows:
    """For each entity that a document shares with one of the other kind: its key, name and shape, how often
    each of the two mentions it, and the other's number and count of entities."""
    return graph.query(
        f"MATCH (:{table} {{id: $number}})<-[mine:MENTIONED_IN]-(e:Entity)"
        f"-[theirs:MENTIONED_IN]->(d:{other_table}) "
        "RETURN e.id, e.name, e.shape, mine.times, theirs.times, d.id, d.entities",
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
