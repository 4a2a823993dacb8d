"""Added decisions and corrections, and how they are merged with the decisions that the rules found."""

from collections.abc import Iterator, Mapping
from typing import Literal

from msgspec import convert, to_builtins
from msgspec.structs import asdict, replace

from engram_store.archive import Archive
from engram_store.decisions.comparing import quotes_overlap
from engram_store.decisions.findings import decision_id, stemmed
from engram_store.model.decisions import LONGEST_CHOICE, LONGEST_QUOTE, Decision, Finding, Outcome, Tie
from engram_store.model.events import event_text
from engram_store.model.ids import by_id_prefix
from engram_store.model.records import Authored, Event, Listing
from engram_store.model.refs import Ref
from engram_store.text.plain import each_sentence, one_line


class AddedDecision(Authored):
    """Under the decision's id. Its source, if it has one, is its document."""

    finding: Finding
    project_id: str = ""
    ties: tuple[Tie, ...] = ()


class DecisionCorrection(Authored):
    """Under the decision's id."""

    verdict: Literal["", "confirmed", "dismissed"] = ""
    wording: Finding | None = None  # as confirmed or edited
    original: Finding | None = None  # as it was found; keeps the decision if the rules stop finding it
    reinforced: tuple[float, ...] = ()
    outcomes: tuple[Outcome, ...] = ()


def with_id(prefix: str, decisions: list[Decision]) -> Decision:
    """The one decision whose id starts with `prefix`."""
    return by_id_prefix(prefix, {each.id: each for each in decisions}, "decision", "engram decisions")


def without_stems(decision: Decision) -> Finding:
    """For an authored record. Redaction could not find a secret among stems, so none are stored there."""
    names = Finding.__struct_fields__[: Finding.__struct_fields__.index("outcomes")]
    return Finding(**{name: getattr(decision, name) for name in names}, id=decision.id)


def corrected_decisions(
    archive: Archive, found: Mapping[int, list[Decision]], documents: list[Listing]
) -> list[Decision]:
    """What was found in these documents and all that was added, corrected but not linked, oldest first."""
    by_id = {document.id: document for document in documents}
    decisions = {
        each.id: _placed(each, document) for document in documents for each in found.get(document.number, ())
    }
    decisions.update((each.id, each) for each in _added(archive, by_id))
    corrections = {each.key: each for each in archive.authored.all(DecisionCorrection)}
    for correction in corrections.values():
        if correction.key not in decisions and (kept := _kept_by_correction(archive, correction, by_id)):
            for again in found.get(by_id[kept.document].number, ()):
                if again.id not in corrections and _is_same(again, kept):
                    decisions.pop(again.id, None)
            decisions[kept.id] = kept
        if decision := decisions.get(correction.key):
            decisions[correction.key] = _corrected(decision, correction)
    return sorted(decisions.values(), key=lambda each: (each.at, each.signal == "model", each.id))


def recover_originals(
    archive: Archive, found: Mapping[int, list[Decision]], documents: list[Listing]
) -> None:
    """Fill in the text of corrections that hold only an id, as those in a version 1 export can."""
    records = archive.authored.all(DecisionCorrection)
    if not (wordless := {each.key for each in records if not (each.wording or each.original)}):
        return
    wordless -= {each.id for findings in found.values() for each in findings}
    wordless -= {each.key for each in archive.authored.all(AddedDecision)}
    by_id = {document.id: document for document in documents}
    for record in archive.authored.raw() if wordless else ():
        if record.kind != DecisionCorrection.__name__ or record.key not in wordless:
            continue
        correction = convert(record.body, DecisionCorrection)
        source = by_id.get(correction.sources[0]) if correction.sources else None
        if source and (original := _find_by_id(archive, source, correction.key)):
            # The record keeps its time, so that a later verdict from another machine still wins.
            body = to_builtins(replace(correction, original=original))
            archive.authored.put_raw(replace(record, body=body))


def _find_by_id(archive: Archive, session: Listing, wanted_id: str) -> Finding | None:
    """A decision's id is a hash of its event and its offset there, so try each until one fits."""
    for _, event in archive.events.of(session.number):
        text = event_text(event) if _can_state_decisions(event) else ""
        start = next((at for at in range(len(text)) if decision_id(event.key, at) == wanted_id), None)
        if start is None:
            continue
        quote = text[start : start + LONGEST_QUOTE]
        first_sentence = quote[slice(*next(each_sentence(quote), (0, len(quote))))]
        is_assistants = event.kind == "reply" or (event.action and event.action.subject)
        return Finding(
            id=wanted_id,
            chosen=one_line(first_sentence, LONGEST_CHOICE),
            stated_by="assistant" if is_assistants else "person",
            signal="explanation" if is_assistants else "commitment",
            quote=quote,
            ref=str(Ref(session.id, event.key, start, start + len(quote))),
            at=event.at,
        )
    return None


def _can_state_decisions(event: Event) -> bool:
    if action := event.action:
        return bool(action.subject or action.answers or action.feedback or action.kind == "plan")
    return event.kind in ("prompt", "reply") and not event.thread


def _kept_by_correction(
    archive: Archive, correction: DecisionCorrection, documents: dict[str, Listing]
) -> Decision | None:
    """A corrected decision that the rules no longer find. One cut from its note stays only if confirmed."""
    words = correction.wording or correction.original
    source = documents.get(correction.sources[0]) if correction.sources else None
    if not words or not source:
        return None
    if source.kind == "note" and not correction.wording:
        latest = archive.notes.versions(source.number)[-1:]
        if source.removed or not any(words.quote in each.text for each in latest):
            return None
    return stemmed(_as_decision(replace(words, id=correction.key), source))


def _is_same(found: Finding, kept: Finding) -> bool:
    """Whether the rules found a corrected decision again under another id."""
    same_words = found.quote == kept.quote or quotes_overlap(found, kept)
    shared = set(found.pro).intersection(kept.pro)
    return same_words and 2 * len(shared) > min(len(found.pro), len(kept.pro))


def _as_decision(finding: Finding, document: Listing) -> Decision:
    return _placed(Decision(**asdict(finding)), document)


def _placed(decision: Decision, document: Listing) -> Decision:
    decision.document, decision.kind, decision.project_id = document.id, document.kind, document.project_id
    return decision


def _added(archive: Archive, documents: dict[str, Listing]) -> Iterator[Decision]:
    for added in archive.authored.all(AddedDecision):
        finding = stemmed(added.finding)
        if not added.sources:
            yield Decision(**asdict(finding), project_id=added.project_id, ties=added.ties)
        elif document := documents.get(added.sources[0]):
            yield replace(_as_decision(finding, document), ties=added.ties)


def _corrected(decision: Decision, correction: DecisionCorrection) -> Decision:
    if wording := correction.wording:
        names = ("chosen", "rejected", "reason", "subject", "category")
        decision = stemmed(replace(decision, **{name: getattr(wording, name) for name in names}))
    decision.questioned = False  # the person has seen it and dealt with it
    decision.confirmed = correction.verdict == "confirmed"
    decision.status = "dismissed" if correction.verdict == "dismissed" else "active"
    decision.reinforced = correction.reinforced
    decision.outcomes += correction.outcomes
    return decision
