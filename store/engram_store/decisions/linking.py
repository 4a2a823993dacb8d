"""Relate each project's decisions. They are taken in the order they were made, never that of ingest."""

from collections import Counter, defaultdict
from itertools import chain

from engram_store.decisions.comparing import DecisionTerms, cause, conflict, restates, taken_up
from engram_store.model.decisions import Decision, Relation, Tie

_RECENT = 12  # how many earlier uses of a stem are looked at: a common one tells little
_CANDIDATES = 5


def link(decisions: list[Decision]) -> None:
    """Fill in statuses, ties and restatements. The oldest must come first.

    A questioned proposal that opposes a standing decision is no decision, and is removed from the list.
    """
    by_id = {decision.id: decision for decision in decisions}
    projects: dict[str, _Project] = defaultdict(_Project)
    for decision in decisions:
        if decision.retired and decision.status == "active":
            decision.status = "superseded"
        if decision.ties:
            _obey_given_ties(decision, by_id)
        project, terms = projects[decision.project_id], DecisionTerms(decision)
        if decision.questioned and project.is_opposed_to(terms):
            del by_id[decision.id]
        else:
            project.add(terms)
    decisions[:] = by_id.values()
    for decision in decisions:
        if original := by_id.get(decision.restates):
            decision.status, decision.lifted = original.status, ()
        elif decision.ties:
            decision.ties = tuple(tie for tie in decision.ties if _holds(decision, tie, by_id))


class _Project:
    def __init__(self) -> None:
        self.all_terms: list[DecisionTerms] = []
        self._uses: dict[str, list[int]] = defaultdict(list)

    def add(self, new: DecisionTerms) -> None:
        near = self._near(new)
        if twin := next((old for old in near if restates(new, old)), None):
            _merge_restatement(new.decision, twin.decision)
            return
        if new.decision.status != "dismissed":
            self._relate(new, [old for old in near if old.decision.status != "dismissed"])
        number, uses = len(self.all_terms), self._uses
        self.all_terms.append(new)
        for stem in new.words:
            uses[stem].append(number)

    def is_opposed_to(self, new: DecisionTerms) -> bool:
        return any(old.decision.status == "active" and conflict(new, old) for old in self._near(new))

    def _near(self, new: DecisionTerms) -> list[DecisionTerms]:
        """The earlier decisions that share most words with this one."""
        uses = self._uses
        known = [uses[stem][-_RECENT:] for stem in new.words.union(new.decision.grounds) if stem in uses]
        if not known:
            return []
        shared = Counter(chain.from_iterable(known))
        best = sorted(zip(shared.values(), shared, strict=True), reverse=True)[:_CANDIDATES]
        return [self.all_terms[number] for _, number in best]

    def _relate(self, new: DecisionTerms, near: list[DecisionTerms]) -> None:
        caused = False
        for old in near:
            if evidence := conflict(new, old):
                _resolve_conflict(new, old, evidence)
            elif not caused and old.decision.status == "active" and (evidence := cause(new, old)):
                caused = True
                _tie(new.decision, "CAUSED_BY", old.decision, evidence)


def _resolve_conflict(new: DecisionTerms, old: DecisionTerms, evidence: str) -> None:
    later, earlier = new.decision, old.decision
    if not _overrules(later, earlier):
        _tie(later, "CONTRADICTS", earlier, evidence)
        return
    earlier.lifted = tuple(sorted({*earlier.lifted, *taken_up(new, old)}))
    if earlier.status == "active":
        earlier.status = "superseded"
        _tie(later, "SUPERSEDES", earlier, evidence)


def _overrules(later: Decision, earlier: Decision) -> bool:
    """An assistant cannot overrule the person, and an undated note cannot overrule a dated decision."""
    if later.retired or later.at == earlier.at:
        return False
    if earlier.confirmed and max(earlier.reinforced, default=0) > max((later.at, *later.reinforced)):
        return False
    if later.is_the_persons or later.signal in ("agreement", "record"):
        return True
    return earlier.signal == "note" if later.signal == "note" else not earlier.is_the_persons


def _merge_restatement(again: Decision, original: Decision) -> None:
    """Text is copied only within one document, since a scope may admit one document and hide another."""
    again.restates = original.id
    original.confirmed |= again.confirmed
    times = {*original.reinforced, *again.reinforced}
    if again.is_the_persons and again.document != original.document:
        times.add(again.at)
    original.reinforced = tuple(sorted(times))
    if again.kind != original.kind:
        return
    original.ties += tuple(tie for tie in again.ties if tie.other != original.id)
    if again.stated_by == "person":
        original.stated_by = "person"
    if original.confirmed or again.document != original.document:
        return
    reworded = again.signal == "model" and original.signal not in ("model", "added")
    if reworded:
        original.chosen, original.subject, original.category = again.chosen, again.subject, again.category
        original.pro, original.topic = again.pro, again.topic
    if again.reason and (reworded or not original.reason):
        original.reason, original.grounds = again.reason, again.grounds
    if again.rejected and (reworded or not original.rejected):
        original.rejected, original.contra = again.rejected, again.contra


def _obey_given_ties(decision: Decision, by_id: dict[str, Decision]) -> None:
    for tie in decision.ties if decision.status != "dismissed" else ():
        old = by_id.get(tie.other)
        if old and tie.relation == "SUPERSEDES" and old.status == "active":
            old.status = "superseded"
            old.lifted = tuple(taken_up(DecisionTerms(decision), DecisionTerms(old)))


def _tie(decision: Decision, relation: Relation, other: Decision, evidence: str) -> None:
    if not any(tie.other == other.id and tie.relation == relation for tie in decision.ties):
        decision.ties += (Tie(relation, other.id, evidence),)


def _holds(decision: Decision, tie: Tie, by_id: dict[str, Decision]) -> bool:
    other = by_id.get(tie.other)
    if other is None or "dismissed" in (decision.status, other.status):
        return False
    return tie.relation != "CONTRADICTS" or decision.status == other.status == "active"
