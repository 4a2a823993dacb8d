"""Add decisions and correct them. The links and the graph are updated before a call returns."""

import time
from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager
from typing import Any

from msgspec.structs import replace

from engram_store.decisions.corrections import AddedDecision, DecisionCorrection, with_id, without_stems
from engram_store.decisions.findings import classify, decision_id
from engram_store.errors import EngramError
from engram_store.library.authored import AuthoredRecords
from engram_store.library.documents import Library
from engram_store.model.decisions import (
    LONGEST_QUOTE,
    Counterfactual,
    Decision,
    Draft,
    Finding,
    Outcome,
    OutcomeKind,
    Speaker,
    Tie,
)
from engram_store.model.refs import Ref

LONGEST_FIELD = 2000
MOST_REJECTED = 20
_REMEMBERED = 20  # reinforcements and reported outcomes, for each decision


class Editor:
    def __init__(
        self,
        library: Library,
        authored: AuthoredRecords,
        write_lock: Callable[[], AbstractContextManager[None]],
        decisions: Callable[[], list[Decision]],
    ) -> None:
        self._library = library
        self._authored = authored
        self._write_lock = write_lock
        self._decisions = decisions

    def add(self, *drafts: Draft) -> list[Decision]:
        """Adding the same words again changes nothing. Give many at once: each call publishes a graph."""
        records = [self._record(draft) for draft in drafts]
        authored = self._authored
        with self._write_lock(), authored.writing():
            for record in records:
                if record.sources or not self._is_active(record.key):
                    authored.put(record)
                    self._revive(record)
        by_id = {each.id: each for each in self._decisions()}
        return [by_id[record.key] for record in records if record.key in by_id]

    def confirm(self, decision: Decision) -> Decision:
        """Also brings back one that was dismissed."""
        wording = without_stems(decision)
        return self._correct(
            decision, lambda old: _reinforced(replace(old, verdict="confirmed", wording=wording))
        )

    def dismiss(self, decision: Decision) -> Decision:
        return self._correct(decision, lambda old: replace(old, verdict="dismissed"))

    def restore(self, decision: Decision) -> Decision:
        """Take back a dismissal, without vouching for the decision."""
        return self._correct(decision, lambda old: replace(old, verdict="confirmed" if old.wording else ""))

    def edit(
        self,
        decision: Decision,
        chosen: str | None = None,
        reason: str | None = None,
        subject: str | None = None,
        rejected: Sequence[str] | None = None,
    ) -> Decision:
        """What is not given stays. Editing also confirms the decision."""
        given = {"chosen": chosen, "reason": reason, "subject": subject}
        wording = replace(
            without_stems(decision), **{name: text for name, text in given.items() if text is not None}
        )
        if rejected is not None:
            known = {each.option: each for each in decision.rejected}
            wording.rejected = tuple(known.get(option, Counterfactual(option)) for option in rejected)
        return self.confirm(replace(decision, **_checked_fields(wording)))

    def report(self, decision: Decision, text: str, by: Speaker, kind: OutcomeKind = "reported") -> Decision:
        """Say what came of a decision. That marks it as used, unless it failed or was reverted."""
        outcomes = (Outcome(kind, _tidy(text), time.time(), by=by),) if text.strip() else ()

        def change(old: DecisionCorrection) -> DecisionCorrection:
            new = replace(old, outcomes=(old.outcomes + outcomes)[-_REMEMBERED:])
            return new if kind in ("reverted", "tests failed") else _reinforced(new)

        return self._correct(decision, change)

    def _correct(
        self, decision: Decision, change: Callable[[DecisionCorrection], DecisionCorrection]
    ) -> Decision:
        """A decision's restatements share its verdict, and its wording where that leaks nothing."""
        authored, first = self._authored, decision.restates or decision.id
        with self._write_lock(), authored.writing():
            blank = DecisionCorrection(key=decision.id, sources=_sources(decision))
            old = authored.get(DecisionCorrection, decision.id) or blank
            own = authored.put(change(replace(old, original=old.original or without_stems(decision))))
            for each in self._decisions():
                if first in (each.id, each.restates) and each.id != decision.id:
                    authored.put(self._shared(own, each))
        return with_id(decision.id, self._decisions())

    def _shared(self, correction: DecisionCorrection, twin: Decision) -> DecisionCorrection:
        old = self._authored.get(DecisionCorrection, twin.id) or DecisionCorrection(key=twin.id)
        wording = correction.wording and replace(without_stems(twin), chosen=correction.wording.chosen)
        if wording and correction.wording:
            wording.subject = correction.wording.subject
        return replace(
            old,
            sources=_sources(twin),
            verdict=correction.verdict,
            wording=wording,
            original=old.original or without_stems(twin),
        )

    def _is_active(self, key: str) -> bool:
        return any(each.id == key and each.status == "active" for each in self._decisions())

    def _revive(self, record: AddedDecision) -> None:
        """What the person dismissed comes back only if they add it themselves."""
        correction = self._authored.get(DecisionCorrection, record.key)
        by_person = record.finding.stated_by == "person" and record.finding.signal == "added"
        if correction and correction.verdict == "dismissed" and by_person:
            self._authored.remove(DecisionCorrection, record.key)

    def _record(self, draft: Draft) -> AddedDecision:
        finding = Finding(**_checked_fields(draft), stated_by=draft.stated_by, at=time.time())
        finding.signal = "model" if draft.by_model else "added"
        finding.category = draft.category or classify(finding.chosen, finding.subject)
        finding.id = decision_id(
            draft.ref or draft.project_id, draft.stated_by, finding.chosen, finding.subject
        )
        finding.quote = finding.chosen[:LONGEST_QUOTE]
        sources = (self._cite(finding, draft.ref),) if draft.ref else ()
        evidence = f"as the {'model' if draft.by_model else draft.stated_by} says"
        ties = [Tie("CAUSED_BY", self._original(name), evidence) for name in draft.caused_by]
        ties += [Tie("SUPERSEDES", self._original(name), evidence) for name in draft.supersedes]
        others = tuple(tie for tie in dict.fromkeys(ties) if tie.other != finding.id)
        return AddedDecision(
            key=finding.id, sources=sources, finding=finding, project_id=draft.project_id, ties=others
        )

    def _cite(self, finding: Finding, text: str) -> str:
        """Fill in the quote and the time, and return the document's id."""
        ref = Ref.parse(text)
        if ref is None:
            raise EngramError(f"{text!r} is not a ref. `engram search --json` gives refs.")
        ref = replace(ref, end=min(ref.end, ref.start + LONGEST_QUOTE))
        citation = self._library.cite(ref)
        finding.ref, finding.quote = str(ref), citation.text
        finding.at = (citation.event and citation.event.at) or citation.document.ended
        return citation.document.id

    def _original(self, name: str) -> str:
        decision = with_id(name, self._decisions())
        return decision.restates or decision.id


def _checked_fields(given: Draft | Finding) -> dict[str, Any]:
    if not given.chosen.strip():
        raise EngramError("A decision needs to say what was chosen.")
    if len(given.rejected) > MOST_REJECTED:
        raise EngramError(f"A decision can have {MOST_REJECTED} rejected options at most. Split it in two.")
    options = [
        replace(each, option=_tidy(each.option), concern=_tidy(each.concern)) for each in given.rejected
    ]
    texts = {name: _tidy(getattr(given, name)) for name in ("chosen", "reason", "subject")}
    return texts | {"rejected": tuple(each for each in options if each.option)}


def _tidy(text: str) -> str:
    if len(text) > LONGEST_FIELD:
        raise EngramError(
            f"Each part of a decision can have {LONGEST_FIELD:,} characters at most. Shorten it."
        )
    return " ".join(text.split())


def _sources(decision: Decision) -> tuple[str, ...]:
    return (decision.document,) if decision.document else ()


def _reinforced(correction: DecisionCorrection) -> DecisionCorrection:
    return replace(correction, reinforced=(*correction.reinforced, time.time())[-_REMEMBERED:])
