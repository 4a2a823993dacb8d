"""A session's decisions so far, and which of them still wait for work, a commit or the person's word."""

from itertools import islice

from msgspec import Struct

from engram_store.decisions.findings import add_nearby, stemmed
from engram_store.decisions.stems import specificity, stems
from engram_store.model.decisions import Counterfactual, Excerpt, Finding, Outcome, Stems

_RECENT = 6  # findings that a new one may repeat, or that a commit may carry out
_COMMIT_OPENING = 600  # characters of a commit message that say what it is about


class SessionDecisions(Struct, omit_defaults=True):
    found: dict[str, Finding] = {}  # by id, in order
    tentative: list[Finding] = []  # kept only if work or assent follows within the turn
    this_turn: list[str] = []  # these three hold ids
    in_work: list[str] = []  # edited for, and not yet committed
    uncommitted: list[str] = []

    def with_ids(self, ids: list[str]) -> list[Finding]:
        return [self.found[each] for each in dict.fromkeys(ids) if each in self.found]

    def latest(self) -> Finding | None:
        return next(reversed(self.found.values()), None)

    def keep(self, finding: Finding) -> None:
        self.found[finding.id] = finding
        self.this_turn.append(finding.id)
        if finding.signal != "omission":
            self.uncommitted = [*self.uncommitted, finding.id][-_RECENT:]

    def keep_if_new(self, finding: Finding) -> None:
        """Plans, commits and summaries mostly repeat what has just been decided."""
        if earlier := next((each for each in self._recent() if _repeats(finding, each)), None):
            merge_into(earlier, finding)
        else:
            self.keep(finding)

    def end_turn(self) -> None:
        self.this_turn, self.tentative = [], []

    def accept_tentative(self) -> None:
        for finding in self.tentative:
            self.keep_if_new(finding)
        self.tentative = []

    def note_work(self) -> None:
        self.accept_tentative()
        if self.this_turn:
            self.in_work = [each for each in self.uncommitted if each in self.this_turn + self.in_work]

    def note_tests(self, run: Outcome) -> None:
        """Only the last run before the commit says how the work ended."""
        for finding in self.with_ids(self.in_work):
            finding.outcomes = (run,)

    def carried_out_by(self, commit_message: str) -> Finding | None:
        """The decision that a commit carries out, if it is already made."""
        said = stems(commit_message[:200])
        return next((each for each in self.with_ids(self.uncommitted) if _is_about(each, said)), None)

    def note_commit(self, commit: Outcome, message: str) -> None:
        said = stems(message[:_COMMIT_OPENING]) if self.uncommitted else ()
        for finding in self.with_ids(self.uncommitted):
            if finding.id in self.in_work or _is_about(finding, said):
                finding.outcomes += (commit,)
                add_nearby(finding, message)
                self.uncommitted.remove(finding.id)
        self.in_work = []

    def note_revert(self, revert: Outcome, commit: str) -> None:
        for finding in self.found.values():
            if any(each.kind == "committed" and each.text.startswith(commit) for each in finding.outcomes):
                finding.outcomes += (revert,)

    def note_approved_plan(self, title: str) -> None:
        """Plans declined on the way to one that is approved were sent back, not turned down."""
        self.found = {key: each for key, each in self.found.items() if not _is_declined_plan(each)}
        approved = frozenset(stems(title))
        for finding in self._recent():
            first = finding.contra[0] if finding.contra else ()
            if specificity(approved.intersection(first)) >= 0.6 * specificity(approved.union(first)):
                finding.rejected, finding.contra = (), ()

    def take_declined_plan(self) -> tuple[Counterfactual, ...]:
        """The plan that was just declined, for the decision that says what to do instead."""
        latest = self.latest()
        return self.found.pop(latest.id).rejected if latest and _is_declined_plan(latest) else ()

    def _recent(self) -> list[Finding]:
        return list(islice(reversed(self.found.values()), _RECENT))[::-1]


def merge_into(original: Finding, again: Finding) -> None:
    """Add the reason or rejected options that a repeat gives and the original lacks.

    A commit's subject also replaces a remark in passing.
    """
    if _is_committed(original):
        return
    before = original.chosen, original.reason, original.rejected
    source = Excerpt(again.quote, again.ref)
    if again.signal == "commit" and original.signal == "explanation":
        source = Excerpt(original.quote, original.ref)
        for name in ("chosen", "subject", "category", "signal", "quote", "ref"):
            setattr(original, name, getattr(again, name))
    elif again.is_refusal or original.is_refusal or not _is_about(original, again.pro + again.grounds):
        return
    original.reason = original.reason or again.reason
    if not original.rejected:
        original.rejected, original.against = again.rejected, again.against
    if before != (original.chosen, original.reason, original.rejected):
        original.excerpts += (source, *again.excerpts)
    stemmed(original)


def _is_declined_plan(finding: Finding) -> bool:
    return finding.signal == "plan" and finding.is_refusal and finding.category == "scope"


def _is_committed(finding: Finding) -> bool:
    return any(each.kind == "committed" for each in finding.outcomes)


def _is_about(finding: Finding, said: Stems) -> bool:
    own = frozenset(finding.pro + finding.topic)
    return specificity(own.intersection(said)) >= min(1.5, specificity(own) / 2)


def _repeats(new: Finding, old: Finding) -> bool:
    """Whether `new` repeats `old`, by shared stems. A reversal never does."""
    said, known = frozenset(new.pro), old.pro + old.topic
    if not old.is_refusal and any(set(option) <= set(old.pro) for option in new.contra):
        return False
    shared = said.intersection(known)
    if new.signal == "commit" and len(shared) < min(2, len(known)):
        return False
    # The person's words, and whatever follows a commit, are more likely to be a new decision.
    is_likely_new = new.stated_by == "person" or (new.signal != "commit" and _is_committed(old))
    share = 0.75 if is_likely_new else 0.5
    return new.id == old.id or specificity(shared) >= share * min(specificity(said), specificity(known))
