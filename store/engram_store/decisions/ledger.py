"""A session's decisions so far, and what is still to come of them."""

from collections import deque

from engram_store.decision_records import Finding, Outcome, Stems
from engram_store.decisions.findings import is_refusal, stemmed, widen
from engram_store.decisions.rules.contrasts import alternatives
from engram_store.decisions.stems import mass, stems

MOST_FINDINGS = 500
_RECENT = 6
_ENOUGH_OPTIONS = 3


class Ledger:
    def __init__(self) -> None:
        self.found: list[Finding] = []
        self.this_turn: list[Finding] = []
        self.tentative: list[Finding] = []  # kept only if work follows within the turn
        self.in_work: list[Finding] = []  # edited for, and not yet committed
        self._uncommitted: deque[Finding] = deque(maxlen=_RECENT)

    def keep(self, finding: Finding) -> None:
        if len(self.found) < MOST_FINDINGS:
            self.found.append(finding)
            self.this_turn.append(finding)
            self._uncommitted.append(finding)

    def keep_if_new(self, finding: Finding) -> None:
        """Plans, commits and summaries mostly say again what has just been decided."""
        if not any(_echoes(finding, earlier) for earlier in self.found[-_RECENT:]):
            self.keep(finding)

    def end_turn(self) -> None:
        self.this_turn, self.tentative = [], []

    def note_work(self) -> None:
        for finding in self.tentative:
            self.keep_if_new(finding)
        self.tentative = []
        if self.this_turn:
            self.in_work = [each for each in self._uncommitted if each in self.this_turn + self.in_work]

    def note_tests(self, run: Outcome) -> None:
        """Only the last run before the commit says how the work ended."""
        for finding in self.in_work:
            finding.outcomes = (run,)

    def awaits(self, message: str) -> bool:
        """Whether a commit carries out something that is already decided."""
        said = stems(message[:200])
        asked = any(each.signal == "question" for each in self.in_work if each in self.this_turn)
        return asked or any(_is_about(each, said) for each in self._uncommitted)

    def note_commit(self, commit: Outcome, message: str) -> None:
        said = stems(message) if self._uncommitted else ()
        for finding in list(self._uncommitted):
            if finding in self.in_work or _is_about(finding, said):
                finding.outcomes += (commit,)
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
        self.found = [each for each in self.found if not (each.signal == "plan" and is_refusal(each))]
        for finding in self.found[-_RECENT:]:
            if finding.rejected and finding.rejected[0].option == title:
                finding.rejected, finding.contra = (), ()


def complete(findings: list[Finding], text: str) -> None:
    """Add the rejected options that the assistant names in carrying decisions out."""
    for finding in findings:
        if len(finding.rejected) >= _ENOUGH_OPTIONS or finding.chosen.startswith(("Skip", "Do not")):
            continue
        for each in alternatives(text, frozenset(finding.pro)):
            if len(finding.rejected) < _ENOUGH_OPTIONS and not _is_listed(each.option, finding):
                finding.rejected += (each,)
                stemmed(finding)


def _is_listed(option: str, finding: Finding) -> bool:
    words = frozenset(stems(option))
    return any(2 * len(words.intersection(known)) >= min(len(words), len(known)) for known in finding.contra)


def _is_about(finding: Finding, said: Stems) -> bool:
    own = frozenset(finding.pro + finding.topic)
    return mass(own.intersection(said)) >= min(1.5, mass(own) / 2)


def _echoes(new: Finding, old: Finding) -> bool:
    """The person gets the benefit of the doubt, and so does whoever turns the old choice down."""
    said, known = frozenset(new.pro), old.pro + old.topic
    if new.stated_by == "person" and any(set(option) <= set(old.pro) for option in new.contra):
        return False
    share = 0.75 if new.stated_by == "person" else 0.5
    return new.id == old.id or mass(said.intersection(known)) >= share * min(mass(said), mass(known))
