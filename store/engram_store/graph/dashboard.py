"""The figures behind the overview, and the Cypher behind related documents."""

import heapq

from msgspec import Struct

from engram_store.graph import Graph, totals
from engram_store.graph.engine import Rows
from engram_store.graph.generations import Generation
from engram_store.graph.totals import ALL_PROJECTS, Totals

NO_END = 1 << 62


class Selection(Struct, frozen=True):
    """The documents that count."""

    project: str = ""  # empty for all
    hidden: tuple[int, ...] = ()  # document numbers

    def admits(self, number: str) -> str:
        """The condition that the document with this number is neither hidden nor replaced."""
        return f"NOT {number} IN $replaced AND NOT {number} IN {[0, *self.hidden]}"


def _totals(graph: Graph, selection: Selection) -> Totals:
    project = selection.project or ALL_PROJECTS

    def read(generation: Generation) -> Totals:
        shown = totals.stored([graph.folder / each.totals.name for each in generation.layers], project)
        if selection.hidden:
            hidden = f"{{number}} IN {list(selection.hidden)} AND NOT {{number}} IN $replaced"
            shown.add(totals.count(graph.query, hidden)[project], -1)
        return shown

    return graph.remembered(selection, read)


def counts(graph: Graph, selection: Selection) -> list[int]:
    """Sessions, notes, recaps, edited files and entities."""
    shown = _totals(graph, selection)
    nodes = [sum(shown.nodes.get(table, {}).values()) for table in ("Session", "Article", "Recap")]
    return [*nodes, len(shown.edits), len(shown.mentions)]


def activity(graph: Graph, selection: Selection) -> dict[int, dict[int, int]]:
    """Each session's active quarter hours, as keys."""
    return _totals(graph, selection).activity


def most_edited(graph: Graph, selection: Selection, limit: int) -> list[tuple[str, str, dict[int, int]]]:
    """Project id, path, and the number of edits in each quarter hour."""
    files = [(*file.partition("\n")[::2], slots) for file, slots in _totals(graph, selection).edits.items()]
    return heapq.nsmallest(limit or len(files), files, key=lambda x: (-sum(x[2].values()), x[1], x[0]))


def files_ending(graph: Graph, selection: Selection, name: str) -> list[tuple[str, str]]:
    """Project id and path of each edited file whose path ends with this name."""
    files = [file.partition("\n")[::2] for file in _totals(graph, selection).edits if file.endswith(name)]
    return [(project, path) for project, path in files if path.endswith(name)]


def entity_use(graph: Graph, selection: Selection, limit: int, since: int = 0, until: int = NO_END) -> Rows:
    """Key, name, shape, mentions, documents, days and projects, of the entities in most documents.

    Only documents that were last active from `since` to `until` count.
    """
    if (since, until) == (0, NO_END):
        shown = _totals(graph, selection)
    else:
        where = f"WHERE {selection.admits('d.id')} AND d.ended >= {since:d} AND d.ended <= {until:d}"
        shown = totals.count_mentions(graph.query, where)[selection.project or ALL_PROJECTS]
    ranked = sorted(
        (-sum(days.values()), -sum(shown.mentions[key].values()), key, len(days))
        for key, days in shown.documents.items()
    )
    node, everywhere = graph.lexicon().node, _totals(graph, Selection()).mentions
    return [
        [*node(key), -mentions, -documents, days, len(everywhere.get(key, {}).keys() - {""}) or 1]
        for documents, mentions, key, days in ranked[: limit or None]
    ]


def shared_entities(graph: Graph, table: str, number: int, other_table: str) -> Rows:
    """For each entity that a document shares with one of the other kind: its key, name and shape, how often
    each of the two mentions it, and the other's number and count of entities."""
    if not (mine := _entities_of(graph, table, number)):
        return []
    rows = graph.query(
        f"MATCH (e:Entity)-[m:MENTIONED_IN]->(d:{other_table}) WHERE e.id IN $keys AND NOT d.id IN $replaced "
        "RETURN e.id, m.times, d.id, d.entities",
        keys=list(mine),
    )
    node = graph.lexicon().node
    return [[*node(key), mine[key], *theirs] for key, *theirs in rows]


def document_frequencies(graph: Graph, table: str, number: int) -> dict[str, int]:
    """For each entity of a document, how many sessions and notes mention it. At least one."""
    documents = _totals(graph, Selection()).documents
    return {key: sum(documents.get(key, {}).values()) or 1 for key in _entities_of(graph, table, number)}


def _entities_of(graph: Graph, table: str, number: int) -> dict[str, int]:
    cypher = (
        f"MATCH (e:Entity)-[m:MENTIONED_IN]->(d:{table} {{id: $number}}) WHERE NOT d.id IN $replaced "
        "RETURN e.id, m.times"
    )
    return {row[0]: row[1] for row in graph.query(cypher, number=number)}
