"""Find the decisions of a session or a chat in one pass over its events."""

from collections import deque

from engram_store.decision_records import Finding
from engram_store.decisions import outcomes
from engram_store.decisions.advice import remedy, restraint
from engram_store.decisions.answers import answered, plan_title, planned, refused
from engram_store.decisions.commits import argued
from engram_store.decisions.contrasts import alternatives
from engram_store.decisions.explanations import explained, summarised
from engram_store.decisions.findings import Statement, found, is_refusal, stemmed, widen
from engram_store.decisions.replies import read_prompt
from engram_store.decisions.stems import mass, stems
from engram_store.events import event_text
from engram_store.records import Action, Event

MOST_FINDINGS = 500
_OPEN = 6  # decisions that wait for their outcome
_COMMITS_A_TURN = 2  # that count as decisions: a long run of commits is work, not choices
_ENOUGH_OPTIONS = 3
_REMEMBERED_TURNS = 3


class DecisionFinder:
    def __init__(self, document_id: str) -> None:
        self._document = document_id
        self._found: list[Finding] = []
        self._open: deque[Finding] = deque(maxlen=_OPEN)
        self._acted_on: list[Finding] = []
        self._tentative: list[Finding] = []
        self._this_turn: list[Finding] = []
        self._reply: Event | None = None
        self._read: Event | None = None
        self._last_words: deque[Event] = deque(maxlen=_REMEMBERED_TURNS)
        self._stopped: Event | None = None  # a refusal or an unanswered question, until the person speaks
        self._head = ""
        self._argued = 0

    def add(self, event: Event) -> None:
        """Events come in order. A subagent decides nothing for the person."""
        if event.thread:
            return
        if event.kind == "reply":
            self._reply = event
            if self._this_turn or self._tentative:
                self._complete(event.text)
            for statement in explained(event.text):
                self._keep_if_new(self._finding(statement, event))
        elif event.action:
            self._action(event, event.action)
        elif event.kind == "prompt":
            self._end_turn()
            if event.label != "command":
                self._prompt(event)

    def findings(self) -> list[Finding]:
        self._end_turn()
        return self._found

    def _end_turn(self) -> None:
        if reply := self._reply:
            self._last_words.append(reply)
            for finding in self._acted_on:
                _complete(finding, reply.text)
            for statement in summarised(reply.text):
                self._keep_if_new(self._finding(statement, reply))
        self._reply, self._tentative, self._this_turn, self._argued = None, [], [], 0

    def _prompt(self, event: Event) -> None:
        stopped, self._stopped = self._stopped, None
        reading = read_prompt(
            event.text, [each.text for each in self._last_words], stopped and stopped.action
        )
        for statement in reading.firm:
            self._keep(self._finding(statement, event))
        self._tentative = [self._finding(statement, event) for statement in reading.tentative]
        if reading.agreed:
            self._tentative.append(self._finding(reading.agreed, self._last_words[-1]))
        if (
            self._last_words
            and not (reading.firm or reading.tentative)
            and (advice := restraint(self._last_words[-1].text))
        ):
            self._keep_if_new(self._finding(advice, self._last_words[-1]))

    def _action(self, event: Event, action: Action) -> None:
        self._stopped = (
            event if action.outcome == "refused" or (action.questions and not action.answers) else None
        )
        if action.outcome == "refused":
            self._refusal(event, action)
        elif action.kind == "edit":
            if action.outcome == "ok":
                self._edited()
        elif action.kind == "question":
            for statement in answered(action, event_text(event)):
                statement.setting = self._reply.text[-700:] if self._reply else ""
                self._keep(self._finding(statement, event))
        elif action.kind == "plan":
            if action.outcome == "ok":
                self._approval(event)
        elif action.subject and (action.commit or action.outcome == "ok"):
            self._commit(event, action)
        elif "revert" in action.git and action.outcome == "ok":
            outcomes.note_revert(self._document, event, action, self._found, self._head)
        elif self._acted_on and (run := outcomes.tested(self._document, event, action)):
            for finding in self._acted_on:
                finding.outcomes = (run,)  # only the last run before the commit says how it ended

    def _refusal(self, event: Event, action: Action) -> None:
        text = event_text(event)
        offset = len(text) - len(action.feedback)
        said = refused(action, event.text, action.feedback)
        for statement in said:
            statement.span = offset + statement.span[0], offset + statement.span[1]
            self._keep(self._finding(statement, event))
        if action.kind == "plan" and not said and (plan := planned(event.text, text, approved=False)):
            self._keep(self._finding(plan, event))

    def _approval(self, event: Event) -> None:
        """Plans declined on the way to one that is approved were sent back, not turned down."""
        title = plan_title(event.text)
        self._found = [each for each in self._found if not (each.signal == "plan" and is_refusal(each))]
        for finding in self._found[-_OPEN:]:
            if finding.rejected and finding.rejected[0].option == title:
                finding.rejected, finding.contra = (), ()
        if plan := planned(event.text, event_text(event), approved=True):
            self._keep_if_new(self._finding(plan, event))

    def _edited(self) -> None:
        if self._reply and self._reply is not self._read and not self._this_turn and not self._tentative:
            self._read = self._reply
            if statement := remedy(self._reply.text):
                self._tentative = [self._finding(statement, self._reply)]
        for finding in self._tentative:
            self._keep_if_new(finding)
        self._tentative = []
        self._acted_on = [each for each in self._open if each in self._this_turn or each in self._acted_on]

    def _commit(self, event: Event, action: Action) -> None:
        for finding in self._tentative:
            self._keep_if_new(finding)
        self._tentative = []
        message = action.target[action.target.find(action.subject) :][:1500]
        carried = [each for each in self._open if each in self._acted_on or outcomes.is_about(each, message)]
        is_new = self._argued < _COMMITS_A_TURN and not any(
            outcomes.is_about(each, message[:200]) for each in carried
        )
        if is_new and (statement := argued(action)):
            self._argued += 1
            carried += self._keep_if_new(self._finding(statement, event))
        for finding in carried:
            finding.outcomes += (outcomes.commit(self._document, event, action),)
            _complete(finding, message)
            widen(finding, message)
            if finding in self._open:
                self._open.remove(finding)
        self._acted_on, self._head = [], action.commit[:7]

    def _complete(self, reply: str) -> None:
        for finding in self._this_turn + self._tentative:
            _complete(finding, reply)

    def _finding(self, statement: Statement, event: Event) -> Finding:
        return found(statement, event_text(event), self._document, event.key, event.at)

    def _keep(self, finding: Finding) -> None:
        if len(self._found) < MOST_FINDINGS:
            self._found.append(finding)
            self._open.append(finding)
            self._this_turn.append(finding)

    def _keep_if_new(self, finding: Finding) -> list[Finding]:
        """Plans, commits and summaries mostly say again what has just been decided."""
        if any(_echoes(finding, earlier) for earlier in self._found[-_OPEN:]):
            return []
        self._keep(finding)
        return [finding]


def _complete(finding: Finding, text: str) -> None:
    """Add the rejected options that the assistant names in carrying a decision out."""
    if len(finding.rejected) >= _ENOUGH_OPTIONS or finding.chosen.startswith(("Skip", "Do not")):
        return
    for each in alternatives(text, frozenset(finding.pro)):
        words = frozenset(stems(each.option))
        is_new = all(
            2 * len(words.intersection(known)) < min(len(words), len(known)) for known in finding.contra
        )
        if is_new and len(finding.rejected) < _ENOUGH_OPTIONS:
            finding.rejected += (each,)
            stemmed(finding)


def _echoes(new: Finding, old: Finding) -> bool:
    said = frozenset(new.pro)
    share = 0.75 if new.stated_by == "person" else 0.5
    return new.id == old.id or mass(said.intersection(old.pro + old.topic)) >= share * min(
        mass(said), mass(old.pro + old.topic)
    )
