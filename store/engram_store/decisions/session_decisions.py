"""A session's decisions so far, and what is still to come of them."""

from collections import deque

from engram_store.decisions.findings import is_refusal, stemmed, widen
from engram_store.decisions.rules.contrasts import alternatives
from engram_store.decisions.stems import specificity, stems
from engram_store.model.decisions import OLD_WAY, Counterfactual, Finding, Outcome, Stems

MOST_FINDINGS = 500
_RECENT = 6
_READ = 600  # characters of a commit message that say what it is about
_ENOUGH_OPTIONS = 3


class SessionDecisions:
    def __init__(self) -> None:
        self.found: list[Finding] = []
        self.this_turn: list[Finding] = []
        self.tentative: list[Finding] = []  # kept only if work or assent follows within the turn
        self.in_work: list[Finding] = []  # edited for, and not yet committed
        self._uncommitted: deque[Finding] = deque(maxlen=_RECENT)

    def keep(self, finding: Finding) -> None:
        if len(self.found) < MOST_FINDINGS:
            self.found.append(finding)
            self.this_turn.append(finding)
            if not _is_left_undone(finding):
                self._uncommitted.append(finding)

    def keep_if_new(self, finding: Finding) -> None:
        """Plans, commits and summaries mostly say again what has just been decided."""
        if said := next((each for each in self.found[-_RECENT:] if _repeats(finding, each)), None):
            absorb(said, finding)
        else:
            self.keep(finding)

    def end_turn(self) -> None:
        self.this_turn, self.tentative = [], []

    def accept(self) -> None:
        for finding in self.tentative:
            self.keep_if_new(finding)
        self.tentative = []

    def note_work(self) -> None:
        self.accept()
        if self.this_turn:
            self.in_work = [each for each in self._uncommitted if each in self.this_turn + self.in_work]

    def note_tests(self, run: Outcome) -> None:
        """Only the last run before the commit says how the work ended."""
        for finding in self.in_work:
            finding.outcomes = (run,)

    def awaiting(self, message: str) -> Finding | None:
        """The decision that a commit carries out, if it is already made."""
        said = stems(message[:200]) if self._uncommitted or self.in_work else ()
        asked = (
            each
            for each in self.in_work
            if each.signal == "question"
            and each in self.this_turn
            and not set(said).isdisjoint(each.pro + each.topic)
        )
        return next(
            (each for each in self._uncommitted if self._is_carried_out(each, said)), next(asked, None)
        )

    def note_commit(self, commit: Outcome, message: str) -> None:
        said = stems(message[:_READ]) if self._uncommitted else ()
        for finding in list(self._uncommitted):
            if finding in self.in_work or self._is_carried_out(finding, said):
                finding.outcomes += (commit,)
                if finding.signal != "commit":  # which has read its message already
                    complete([finding], message)
                    widen(finding, message)
                self._uncommitted.remove(finding)
        self.in_work = []

    def note_revert(self, revert: Outcome, commit: str) -> None:
        for finding in self.found:
            if any(each.kind == "committed" and each.text.startswith(commit) for each in finding.outcomes):
                finding.outcomes += (revert,)

    def note_approval(self, title: str) -> None:
        """Plans declined on the way to one that is approved were sent back, not turned down."""
        self.found = [each for each in self.found if not _is_declined(each)]
        approved = frozenset(stems(title))
        for finding in self.found[-_RECENT:]:
            if finding.contra and specificity(approved.intersection(finding.contra[0])) >= 0.6 * specificity(
                approved.union(finding.contra[0])
            ):
                finding.rejected, finding.contra = (), ()

    def _is_carried_out(self, finding: Finding, said: Stems) -> bool:
        """One shared word does not tie a commit to a remark that no edit followed."""
        is_idle = finding.signal == "explanation" and finding not in self.in_work
        return _is_about(finding, said) and not (is_idle and len(set(finding.pro).intersection(said)) < 2)

    def take_declined(self) -> tuple[Counterfactual, ...]:
        """The plan that was just declined, for the decision that says what to do instead."""
        return self.found.pop().rejected if self.found and _is_declined(self.found[-1]) else ()


def complete(findings: list[Finding], text: str) -> None:
    """Add the rejected options that the assistant names in carrying decisions out."""
    for finding in findings:
        if len(finding.rejected) >= _ENOUGH_OPTIONS or finding.chosen.startswith(("Skip", "Do not")):
            continue
        for each in alternatives(text, frozenset(finding.pro)):
            if len(finding.rejected) < _ENOUGH_OPTIONS and not _is_listed(each.option, finding):
                finding.rejected += (each,)
                stemmed(finding)


def absorb(original: Finding, again: Finding) -> None:
    """Said again, a decision may gain the reason or the other way that it lacked.

    A commit also puts it better than the assistant's remark in passing did.
    """
    if _is_committed(original):
        return
    if (original.signal, again.signal) == ("explanation", "commit") and not _is_left_undone(original):
        for name in ("chosen", "subject", "category", "signal", "quote", "ref"):
            setattr(original, name, getattr(again, name))
        if again.rejected and not again.rejected[0].option.startswith(OLD_WAY):
            original.rejected = again.rejected
    elif is_refusal(again) or is_refusal(original) or not _is_about(original, again.pro + again.grounds):
        return
    original.reason = original.reason or again.reason
    if not original.rejected:
        original.rejected, original.against = again.rejected, again.against
    stemmed(original)


def _is_declined(finding: Finding) -> bool:
    return finding.signal == "plan" and is_refusal(finding)


def _is_committed(finding: Finding) -> bool:
    return any(each.kind == "committed" for each in finding.outcomes)


def _is_left_undone(finding: Finding) -> bool:
    return finding.signal == "explanation" and finding.chosen.startswith("Skip ")


def _is_listed(option: str, finding: Finding) -> bool:
    words = frozenset(stems(option))
    return any(2 * len(words.intersection(known)) >= min(len(words), len(known)) for known in finding.contra)


def _is_about(finding: Finding, said: Stems) -> bool:
    own = frozenset(finding.pro + finding.topic)
    return specificity(own.intersection(said)) >= min(1.5, specificity(own) / 2)


def _repeats(new: Finding, old: Finding) -> bool:
    """The person gets the benefit of the doubt, and so does whoever turns the old choice down."""
    said, known = frozenset(new.pro), old.pro + old.topic
    if not is_refusal(old) and any(set(option) <= set(old.pro) for option in new.contra):
        return False
    after_commit = new.signal != "commit" and _is_committed(old)
    share = 0.75 if new.stated_by == "person" or after_commit else 0.5
    if new.signal == "commit" and len(said.intersection(known)) < min(2, len(known)):
        return False
    return new.id == old.id or specificity(said.intersection(known)) >= share * min(
        specificity(said), specificity(known)
    )
