"""The overview's totals. Cypher counts them when a layer is published, and readers add up the layers."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any

from msgspec import Raw, Struct, msgpack
from msgspec.structs import astuple

from engram_store.graph.engine import Rows
from engram_store.model.records import SLOT_SECONDS

ALL_PROJECTS = "*"

Query = Callable[[str], Rows]


class Totals(Struct):
    """Only sums, so that the totals of some documents can be added or taken away."""

    nodes: dict[str, dict[str, int]] = {}  # by table, then project
    mentions: dict[str, dict[str, int]] = {}  # by entity, then project
    documents: dict[str, dict[int, int]] = {}  # by the entity they mention, then the UTC day they ended
    edits: dict[str, dict[int, int]] = {}  # by project id and path on two lines, then quarter hour
    activity: dict[int, dict[int, int]] = {}  # by session, then quarter hour

    def add(self, other: "Totals", sign: int = 1) -> None:
        for mine, theirs in zip(astuple(self), astuple(other), strict=True):
            for key, counts in theirs.items():
                _add(mine, key, counts, sign)


def _add(table: dict[Any, dict[Any, int]], key: object, counts: dict[Any, int], sign: int = 1) -> None:
    """Entries that come to nothing are removed."""
    own = table.setdefault(key, {})
    for each, count in counts.items():
        own[each] = own.get(each, 0) + sign * count
        if not own[each]:
            del own[each]
    if not own:
        del table[key]


def count(query: Query, condition: str = "true") -> dict[str, Totals]:
    """By project, and for all, over the documents whose `{number}` meets the condition."""
    totals: dict[str, Totals] = defaultdict(Totals)
    documents, project = f"WHERE {condition.format(number='d.id')}", "coalesce(d.project, '')"
    for owner, table, number, slots in query(
        f"MATCH (d:Session:Article) {documents} RETURN {project}, label(d), d.id, d.slots"
    ):
        _add(totals[owner].nodes, table, {owner: 1})
        if table == "Session":
            _add(totals[owner].activity, number, dict.fromkeys(slots or (), 1))
    for owner, recaps in query(
        f"MATCH (:Recap)-[:PART_OF]->(d:Session) {documents} RETURN {project}, count(*)"
    ):
        _add(totals[owner].nodes, "Recap", {owner: recaps})
    for owner, path, times in query(
        f"MATCH (a:Action)-[:EDITED]->(f:File) WHERE {condition.format(number='a.document')} "
        f"RETURN coalesce(f.project, ''), f.path, collect(a.at / {SLOT_SECONDS})"
    ):
        _add(totals[owner].edits, f"{owner}\n{path}", Counter(times))
    return count_mentions(query, documents, totals)


def count_mentions(query: Query, where: str, totals: dict[str, Totals] | None = None) -> dict[str, Totals]:
    """Add the mentions in the documents `d` that this clause selects, and then the sum of all projects."""
    totals = defaultdict(Totals, totals or {})
    for owner, key, mentions, days in query(
        f"MATCH (e:Entity)-[m:MENTIONED_IN]->(d:Session:Article) {where} "
        "RETURN coalesce(d.project, ''), e.id, CAST(sum(m.times) AS INT64), collect(d.ended / 86400)"
    ):
        _add(totals[owner].mentions, key, {owner: mentions})
        _add(totals[owner].documents, key, Counter(days))
    for each in list(totals.values()):
        totals[ALL_PROJECTS].add(each)
    return totals


def stored(files: Iterable[Path], project: str) -> Totals:
    """The sum of these layers' totals, the largest first. Only this project's part of each is decoded."""
    parts = (msgpack.decode(file.read_bytes(), type=dict[str, Raw]).get(project) for file in files)
    first, *others = [msgpack.decode(part, type=Totals) for part in parts if part] or [Totals()]
    for other in others:
        first.add(other)
    return first
