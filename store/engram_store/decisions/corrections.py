"""What people, agents and models say of decisions, and how it joins what the rules found."""

from collections.abc import Iterator
from typing import Literal

from msgspec.structs import asdict, replace

from engram_store.archive import Archive
from engram_store.decisions.findings import stemmed
from engram_store.model.decisions import Decision, Finding, Outcome, Tie
from engram_store.model.ids import by_id_prefix
from engram_store.model.records import Authored, Document


class AddedDecision(Authored):
    """Under the decision's id. Its source, if it has one, is its document."""

    finding: Finding
    project_id: str = ""
    ties: tuple[Tie, ...] = ()


class DecisionCorrection(Authored):
    """Under the decision's id."""

    verdict: Literal["", "confirmed", "dismissed"] = ""
    wording: Finding | None = None  # as confirmed or edited; it stays even if the rules stop finding it
    reinforced: tuple[float, ...] = ()
    outcomes: tuple[Outcome, ...] = ()


def with_id(prefix: str, decisions: list[Decision]) -> Decision:
    """The one decision whose id starts with `prefix`."""
    return by_id_prefix(prefix, {each.id: each for each in decisions}, "decision", "engram decisions")


def bare(decision: Decision) -> Finding:
    """The words alone. Stems stay out of authored records, where redaction could not follow them."""
    names = Finding.__struct_fields__[: Finding.__struct_fields__.index("outcomes")]
    return Finding(**{name: getattr(decision, name) for name in names}, id=decision.id)


def authored_sources(archive: Archive) -> set[str]:
    """The documents that can hold a decision although the rules found none in them."""
    records = (*archive.authored.all(AddedDecision), *archive.authored.all(DecisionCorrection))
    return {source for record in records for source in record.sources}


def gather(archive: Archive, documents: list[Document]) -> list[Decision]:
    """Every decision, corrected and not yet linked, the oldest first."""
    by_id = {document.id: document for document in documents}
    found = archive.decisions.findings()
    decisions = {
        finding.id: _placed(finding, document)
        for document in documents
        for finding in found.get(document.number, ())
    }
    decisions.update((each.id, each) for each in _added(archive, by_id))
    for correction in archive.authored.all(DecisionCorrection):
        source = by_id.get(correction.sources[0]) if correction.sources else None
        if correction.key not in decisions and correction.wording and source:
            decisions[correction.key] = _placed(correction.wording, source)
        if decision := decisions.get(correction.key):
            decisions[correction.key] = _corrected(decision, correction)
    return sorted(decisions.values(), key=lambda each: (each.at, each.signal == "model", each.id))


def _placed(finding: Finding, document: Document) -> Decision:
    return Decision(
        **asdict(finding), document=document.id, kind=document.kind, project_id=document.project_id
    )


def _added(archive: Archive, documents: dict[str, Document]) -> Iterator[Decision]:
    for added in archive.authored.all(AddedDecision):
        finding = stemmed(added.finding)
        if not added.sources:
            yield Decision(**asdict(finding), project_id=added.project_id, ties=added.ties)
        elif document := documents.get(added.sources[0]):
            yield replace(_placed(finding, document), ties=added.ties)


def _corrected(decision: Decision, correction: DecisionCorrection) -> Decision:
    if wording := correction.wording:
        names = ("chosen", "rejected", "reason", "subject", "category")
        decision = stemmed(replace(decision, **{name: getattr(wording, name) for name in names}))
    decision.confirmed = correction.verdict == "confirmed"
    decision.status = "dismissed" if correction.verdict == "dismissed" else "active"
    decision.reinforced = correction.reinforced
    decision.outcomes += correction.outcomes
    return decision
