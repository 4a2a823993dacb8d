"""Decisions in the graph: their rows, and the query for a decision's ancestry."""

from __future__ import annotations

from collections import defaultdict
from typing import TYPE_CHECKING

from engram_store.archive import Archive
from engram_store.graph.facts import node_id
from engram_store.graph.schema import LINK_RELATIONS
from engram_store.graph.staging import Row, Table
from engram_store.model.commits import SHORT_HASH
from engram_store.model.decisions import Decision
from engram_store.model.facts import Node
from engram_store.model.refs import Ref
from engram_store.text.plain import one_line

if TYPE_CHECKING:
    from engram_store.graph import Graph

_LABEL = 80
_DEEPEST = 6


def decision_rows(archive: Archive, numbers: dict[str, int]) -> dict[Table, list[Row]]:
    """`numbers` has each document's number under its id."""
    decisions = archive.decisions.originals()
    known = {decision.id for decision in decisions}
    tables: dict[Table, list[Row]] = defaultdict(list)
    for decision in decisions:
        tables["Decision",].append(_node(decision))
        if number := numbers.get(decision.document):
            tables["DECIDED_IN", "Decision", "Document"].append((decision.id, number))
        for tie in decision.ties:
            if tie.other in known and tie.relation in LINK_RELATIONS:
                tables[tie.relation, "Decision", "Decision"].append(
                    (decision.id, tie.other, one_line(tie.evidence, 2 * _LABEL))
                )
    return tables | _outcome_rows(archive, decisions, numbers)


def _outcome_rows(
    archive: Archive, decisions: list[Decision], numbers: dict[str, int]
) -> dict[Table, list[Row]]:
    """From each decision to the commits, errors and fixes that are among its outcomes."""
    causes: dict[tuple[int, str], set[str]] = defaultdict(set)
    for decision in decisions:
        for outcome in decision.outcomes:
            if (ref := Ref.parse(outcome.ref)) and ref.document in numbers:
                key = outcome.text[:SHORT_HASH] if outcome.kind == "committed" else ref.anchor
                causes[numbers[ref.document], key].add(decision.id)
    nodes = archive.facts.rows(Node, {number for number, _ in causes}, [key for _, key in causes])
    outcomes: dict[str, Row] = {}
    edges: set[tuple[str, str]] = set()
    for number, node in nodes:
        id_ = node_id(number, node.kind, node.key)
        for decision_id in causes.get((number, node.key), ()):
            outcomes[id_] = id_, node.kind, one_line(node.key, _LABEL)
            edges.add((decision_id, id_))
    return {("Outcome",): [*outcomes.values()], ("LED_TO", "Decision", "Outcome"): [*sorted(edges)]}


def _node(each: Decision) -> Row:
    label = one_line(each.chosen, _LABEL)
    return each.id, label, each.project_id, each.category, each.stated_by, each.status, each.at


def ancestry(graph: Graph, decision_ids: list[str]) -> dict[str, list[tuple[str, str]]]:
    """These decisions and all their ancestors, each with the id and the evidence of its direct causes."""
    rows = graph.query_links(
        f"MATCH (d:Decision)-[:CAUSED_BY*0..{_DEEPEST}]->(effect:Decision) WHERE d.id IN $ids "
        "WITH DISTINCT effect MATCH (effect)-[tie:CAUSED_BY]->(cause:Decision) "
        "RETURN effect.id, cause.id, coalesce(tie.evidence, '') ORDER BY cause.at DESC, cause.id",
        ids=decision_ids,
    )
    causes: dict[str, list[tuple[str, str]]] = defaultdict(list)
    for effect, cause, evidence in rows:
        causes[effect].append((cause, evidence))
    return dict(causes)
