"""Find the decisions of a session or a chat in one pass over its events."""

from collections import deque

from engram_store.decisions.findings import Statement, found
from engram_store.decisions.rules import outcomes
from engram_store.decisions.rules.answers import answered, attempt, plan_title, planned, refused
from engram_store.decisions.rules.commits import argued
from engram_store.decisions.rules.explanations import explained, summarised
from engram_store.decisions.rules.narration import announced
from engram_store.decisions.rules.replies import read_prompt
from engram_store.decisions.rules.steering import concedes, steer
from engram_store.decisions.rules.wording import take_over
from engram_store.decisions.session_decisions import SessionDecisions, absorb, complete
from engram_store.model.decisions import Counterfactual, Finding
from engram_store.model.events import event_text
from engram_store.model.records import Action, Event

_COMMITS_A_TURN = 4  # that count as decisions: a long run of commits is work, not choices
_COURSES_A_TURN = 2
_HEEDED_REPLIES = 3  # before an edit or a commit, and after a decision: others are on other matters
_REMEMBERED_TURNS = 3
_SHORTEST_ARGUMENT = 60  # characters: a shorter reply only says what comes next


class DecisionFinder:
    def __init__(self, document_id: str) -> None:
        self._document = document_id
        self._decided = SessionDecisions()
        self._replies: list[Event] = []  # of this turn
        self._prompt: Event | None = None  # until it is heeded
        self._acted_on = 0  # how many of them came before the latest edit
        self._last_words: deque[Event] = deque(maxlen=_REMEMBERED_TURNS)  # the reply that ended each
        self._stopped: Action | None = None  # refused or left unanswered, until the person speaks
        self._argued = self._announced = 0
        self._subject = ""  # of the latest commit, which may be tried again or amended
        self._head = ""

    def add(self, event: Event) -> None:
        """Events come in order. A subagent decides nothing for the person."""
        if event.thread:
            return
        if action := event.action:
            self._action(event, action)
        elif event.kind == "reply":
            self._replied(event)
        elif event.kind == "prompt":
            self._end_turn()
            if event.label != "command":
                self._prompted(event)

    def findings(self) -> list[Finding]:
        self._end_turn()
        return self._decided.found

    def _replied(self, event: Event) -> None:
        decided = self._decided
        self._replies.append(event)
        if len(self._replies) == 1 and concedes(event.text):
            self._heeded(conceded=True)
        if len(event.text) < _SHORTEST_ARGUMENT:
            return
        if (decided.this_turn or decided.tentative) and (
            len(self._replies) <= _HEEDED_REPLIES or len(event.text) > 250
        ):
            complete(decided.this_turn + decided.tentative, event.text)
        for statement in explained(event.text):
            decided.keep_if_new(self._finding(statement, event))

    def _heeded(self, conceded: bool) -> None:
        """The assistant assents or sets to work. Only now is it worth reading a prompt that had no cue."""
        decided, prompt, self._prompt = self._decided, self._prompt, None
        is_unread = self._last_words and not (decided.this_turn or decided.tentative)
        if prompt and is_unread and (statement := steer(prompt.text, self._last_words[-1].text, conceded)):
            decided.tentative = [self._finding(statement, prompt)]
        decided.accept()

    def _end_turn(self) -> None:
        decided = self._decided
        for reply in self._replies[-1:]:
            self._last_words.append(reply)
            earlier = [each for each in decided.in_work if each not in decided.this_turn]
            complete(earlier + decided.this_turn, reply.text)
            for statement in summarised(reply.text):
                decided.keep_if_new(self._finding(statement, reply))
        decided.end_turn()
        self._replies, self._prompt = [], None
        self._acted_on = self._argued = self._announced = 0

    def _prompted(self, event: Event) -> None:
        decided, said = self._decided, self._last_words
        reading = read_prompt(event.text, [each.text for each in said], self._stopped)
        for statement in (reading.firm or reading.tentative)[:1]:
            self._answer_back(statement, event.text)
        self._stopped, self._prompt = None, event
        for statement in reading.firm:
            decided.keep(self._finding(statement, event))
        decided.tentative = [self._finding(statement, event) for statement in reading.tentative]
        if reading.agreed:
            decided.tentative.append(self._finding(reading.agreed, said[-1]))

    def _answer_back(self, statement: Statement, prompt: str) -> None:
        """An order that names no other way may turn down what was just refused, or just decided."""
        draft, stopped = statement.draft, self._stopped
        if draft.rejected:
            return
        if stopped and stopped.kind == "plan":
            draft.rejected = self._decided.take_declined()
        elif stopped and stopped.kind == "command" and stopped.outcome == "refused":
            draft.rejected = (Counterfactual(tried),) if (tried := attempt(stopped, "")) else ()
        elif " instead" in prompt[slice(*statement.span)] and self._decided.found:
            take_over(draft, self._decided.found[-1].chosen)

    def _action(self, event: Event, action: Action) -> None:
        stopped = action.outcome == "refused" or (action.questions and not action.answers)
        self._stopped = action if stopped else None
        if action.outcome == "refused":
            self._refused(event, action)
        elif action.kind in ("command", "git"):
            self._ran(event, action)
        elif action.kind == "edit" and action.outcome == "ok":
            self._edited()
        elif action.kind == "plan" and action.outcome == "ok":
            self._approved(event)
        elif action.kind == "question":
            self._answered(event, action)

    def _refused(self, event: Event, action: Action) -> None:
        text = event_text(event)
        offset = len(text) - len(action.feedback)
        said = refused(action, event.text, action.feedback)
        for statement in said:
            statement.span = offset + statement.span[0], offset + statement.span[1]
            self._decided.keep(self._finding(statement, event))
        if action.kind == "plan" and not said and (plan := planned(event.text, text, approved=False)):
            self._decided.keep(self._finding(plan, event))

    def _approved(self, event: Event) -> None:
        self._decided.note_approval(plan_title(event.text))
        asked = any(
            each.signal == "question" for each in self._decided.this_turn
        )  # the answers are its choices
        if not asked and (plan := planned(event.text, event_text(event), approved=True)):
            self._decided.keep_if_new(self._finding(plan, event))

    def _answered(self, event: Event, action: Action) -> None:
        for statement in answered(action, event_text(event)):
            statement.setting += f" {self._replies[-1].text[-700:]}" if self._replies else ""
            self._decided.keep(self._finding(statement, event))

    def _edited(self) -> None:
        decided, news = self._decided, self._replies[self._acted_on :][-_HEEDED_REPLIES:]
        first_work, self._acted_on = not self._acted_on, len(self._replies)
        if self._prompt:
            self._heeded(conceded=False)
        decided.note_work()
        if self._announced >= _COURSES_A_TURN or (first_work and decided.this_turn):
            return  # the first edit carries out what has just been decided
        for reply in (each for each in news if len(each.text) >= _SHORTEST_ARGUMENT):
            if statement := announced(reply.text):
                self._announced += 1
                decided.keep_if_new(self._finding(statement, reply))
                decided.note_work()
                return

    def _ran(self, event: Event, action: Action) -> None:
        decided = self._decided
        if decided.in_work and (run := outcomes.tested(self._document, event, action)):
            decided.note_tests(run)
        if action.subject and (action.commit or action.outcome == "ok"):
            self._committed(event, action)
        elif "revert" in action.git and (commit := outcomes.undone(action, self._head)):
            decided.note_revert(outcomes.reverted(self._document, event, commit), commit)

    def _committed(self, event: Event, action: Action) -> None:
        decided, message = self._decided, action.target[max(action.target.find(action.subject), 0) :][:1500]
        if decided.tentative:
            decided.note_work()
        if self._argued < _COMMITS_A_TURN and action.subject != self._subject:
            self._subject = action.subject
            self._argued_for(event, action, message)
        decided.note_commit(outcomes.committed(self._document, event, action), message)
        self._head = action.commit[:7]

    def _argued_for(self, event: Event, action: Action, message: str) -> None:
        awaited = self._decided.awaiting(message)
        settled = awaited and awaited.signal != "explanation" and awaited.rejected and awaited.reason
        if settled or not (statement := argued(action)):
            return
        if awaited:
            statement.setting = ""
            absorb(awaited, self._finding(statement, event))
            return
        finding = self._finding(statement, event)
        self._argued += 1
        for reply in () if finding.rejected else [*self._last_words, *self._replies][-_HEEDED_REPLIES:]:
            complete([finding], reply.text)
        self._decided.keep_if_new(finding)

    def _finding(self, statement: Statement, event: Event) -> Finding:
        return found(statement, event_text(event), self._document, event.key, event.at)
