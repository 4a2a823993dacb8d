"""Decisions in the graph: their rows, and the query for a decision's ancestry."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator
from typing import TYPE_CHECKING

from engram_store.archive import Archive
from engram_store.decision_records import Decision
from engram_store.graph.schema import DOCUMENT_TABLES
from engram_store.graph.staging import Row, Table
from engram_store.records import Document
from engram_store.text import one_line

if TYPE_CHECKING:
    from engram_store.graph import Graph

_LABEL = 80
_DEEPEST = 6


def decision_rows(archive: Archive, documents: dict[int, Document]) -> dict[Table, list[Row]]:
    by_id = {document.id: document for document in documents.values()}
    decisions = archive.decisions.all()
    known = {decision.id for decision in decisions}
    tables: dict[Table, list[Row]] = defaultdict(list)
    for decision in decisions:
        for table, row in _own_rows(decision):
            tables[table].append(row)
        if document := by_id.get(decision.document):
            tables["DECIDED_IN", "Decision", DOCUMENT_TABLES[document.kind]].append(
                (decision.id, document.number)
            )
        for tie in decision.ties:
            if tie.other in known:
                tables[tie.relation, "Decision", "Decision"].append(
                    (decision.id, tie.other, one_line(tie.evidence, _LABEL))
                )
    return dict(tables)


def _own_rows(each: Decision) -> Iterator[tuple[Table, Row]]:
    label = one_line(each.chosen, _LABEL)
    yield ("Decision",), (each.id, label, each.project_id, each.category, each.stated_by, each.status, each.at)
    for number, rejected in enumerate(each.rejected):
        key = f"{each.id}-{number}"
        yield ("Counterfactual",), (key, one_line(rejected.option, _LABEL), one_line(rejected.concern, _LABEL))
        yield ("REJECTED", "Decision", "Counterfactual"), (each.id, key)
    for number, outcome in enumerate(each.outcomes):
        key = f"{each.id}-{number}"
        yield ("Outcome",), (key, outcome.kind, one_line(outcome.text, _LABEL), outcome.at)
        yield ("LED_TO", "Decision", "Outcome"), (each.id, key)


def ancestry(graph: Graph, decision_ids: list[str]) -> dict[str, list[str]]:
    """For each decision, those that led to it, the nearest first."""
    rows = graph.query(
        f"MATCH (d:Decision)-[path:CAUSED_BY*1..{_DEEPEST}]->(cause:Decision) WHERE d.id IN $ids "
        "RETURN d.id, cause.id, min(length(path)) AS depth ORDER BY depth, cause.id",
        ids=decision_ids,
    )
    causes: dict[str, list[str]] = defaultdict(list)
    for decision_id, cause, _ in rows:
        causes[decision_id].append(cause)
    return dict(causes)
