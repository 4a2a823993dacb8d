"""Find the decisions of a session or a chat in one pass over its events."""

import pickle
from collections.abc import Sequence

from msgspec import Struct, field

from engram_store.decisions.findings import Statement, add_excerpts, stemmed, to_finding
from engram_store.decisions.rules import assistant, challenges, controls, offers, outcomes
from engram_store.decisions.rules.commitments import commitments
from engram_store.decisions.rules.commits import commit_decision, commit_headline
from engram_store.decisions.rules.wording import inherit_subject, is_unclear, options_passed_over
from engram_store.decisions.session_decisions import SessionDecisions, merge_into
from engram_store.decisions.stems import stems
from engram_store.model.decisions import Counterfactual, Finding
from engram_store.model.events import event_text
from engram_store.model.records import Action, Event
from engram_store.patterns import regex

_RECENT_REPLIES = 3  # those further from an edit or a decision are on other matters
_RECENT_TURNS = 3
_OBJECTS = regex(r"(?i)\A(?:no|nope|wait|stop)\b|\b(?:instead|rather|don'?t|do not|never|should)\b")


class Turn(Struct, omit_defaults=True):
    """What the assistant has said and done since the last prompt."""

    replies: int = 0
    last_reply: Event | None = None
    since_edit: list[Event] = []  # the latest replies
    has_worked: bool = False


class DecisionFinder(Struct, omit_defaults=True):
    """Its fields are all its state, so it can be stored and go on with later events."""

    document: str
    decided: SessionDecisions = field(default_factory=SessionDecisions)
    turn: Turn = field(default_factory=Turn)
    closing_replies: list[Event] = []  # of the last few turns
    stopped: Event | None = None  # a call that was refused or left unanswered, until the person speaks
    queried: list[Finding] = []  # the person's proposals, while the assistant waits for confirmation
    commit_subject: str = ""  # of the latest commit, which may be tried again or amended
    head: str = ""

    def add(self, event: Event) -> None:
        """Events come in order. Neither a subagent nor a rewound turn decides anything."""
        if event.thread or event.undone:
            return
        if event.action:
            self._on_action(event, event.action)
        elif event.kind == "reply":
            self._on_reply(event)
        elif event.kind == "prompt":
            self._end_turn()
            if event.label != "command":
                self._on_prompt(event)

    def findings(self) -> list[Finding]:
        """As if the session ended here. More events may still be added."""
        ended: DecisionFinder = pickle.loads(pickle.dumps(self))  # a copy, in a fraction of deepcopy's time
        ended._end_turn()
        return list(ended.decided.found.values())

    def _on_prompt(self, event: Event) -> None:
        prompt, replies, stopped = event.text, self.closing_replies, self.stopped
        self.stopped = None
        self._settle_queried(prompt, replies[-1].text if replies else "")
        stated = list(commitments(prompt))
        firm = [statement for statement, is_firm in stated if is_firm or stopped]
        tentative = [statement for statement, is_firm in stated if not (is_firm or stopped)]
        if stopped and not firm and _OBJECTS.search(prompt, 0, 120):
            tentative = controls.objection(prompt)
        if pick := offers.picked(prompt, [each.text for each in replies], firm[0] if firm else None):
            firm, tentative = [pick, *firm[1:]], []
        for statement in (firm or tentative)[:1]:
            self._infer_rejected(statement, prompt, stopped.action if stopped else None)
        answered = [*(replies if pick else []), *([stopped] if stopped else [])]
        for statement in firm:
            self.decided.keep(self._finding(statement, event, answered))
        self.decided.tentative += [self._finding(statement, event, answered) for statement in tentative]
        agrees = replies and not firm and offers.is_yes(prompt)
        if agrees and (advice := assistant.advice_given(replies[-1].text)):
            self.decided.tentative.append(self._finding(advice, replies[-1]))

    def _infer_rejected(self, statement: Statement, prompt: str, stopped: Action | None) -> None:
        """An order that names no other option may turn down what was just refused, or just decided."""
        draft = statement.draft
        if draft.rejected:
            return
        if stopped and stopped.kind == "plan":
            draft.rejected = self.decided.take_declined_plan()
        elif stopped and stopped.kind == "command" and (tried := controls.attempt(stopped, "")):
            draft.rejected = (Counterfactual(tried),)
        elif " instead" in prompt[slice(*statement.span)] and (latest := self.decided.latest()):
            inherit_subject(draft, latest.chosen)

    def _on_reply(self, event: Event) -> None:
        decided, turn = self.decided, self.turn
        turn.replies += 1
        turn.last_reply, turn.since_edit = event, [*turn.since_edit, event][-_RECENT_REPLIES:]
        if turn.replies == 1 and decided.tentative and challenges.assents(event.text):
            decided.accept_tentative()
        if turn.replies <= _RECENT_REPLIES:
            self._add_rejected(decided.with_ids(decided.this_turn) + decided.tentative, event)
        for statement in assistant.choices_made(event.text):
            decided.keep_if_new(self._finding(statement, event))

    def _end_turn(self) -> None:
        decided, reply = self.decided, self.turn.last_reply
        if reply:
            self.closing_replies = [*self.closing_replies, reply][-_RECENT_TURNS:]
            self._note_query(reply.text)
            self._add_rejected(decided.with_ids(decided.in_work + decided.this_turn), reply)
            if skipped := assistant.suggestions_skipped(reply.text):
                decided.keep_if_new(self._finding(skipped, reply))
        decided.end_turn()
        self.turn = Turn()

    def _note_query(self, reply: str) -> None:
        """Hold back this turn's proposals if the assistant asks about them and does no work."""
        decided = self.decided
        proposed = [each for each in decided.with_ids(decided.this_turn) if each.signal == "commitment"]
        if self.turn.has_worked or not (proposed or decided.tentative or self.queried):
            self.queried = []
        elif challenges.objects(reply):
            self.queried += proposed + decided.tentative
        else:
            self.queried = proposed if challenges.queries(reply) else []
        for finding in self.queried:
            finding.questioned = True

    def _settle_queried(self, answer: str, query: str) -> None:
        for finding in list(self.queried):
            if challenges.stands_by(answer, query, finding):
                self._confirm(finding)
            elif challenges.withdraws(answer, finding):
                self.queried.remove(finding)
                self.decided.found.pop(finding.id, None)

    def _confirm(self, proposal: Finding) -> None:
        self.queried.remove(proposal)
        finding = self.decided.found.get(proposal.id, proposal)
        finding.questioned = False
        self.decided.keep(finding)

    def _add_rejected(self, findings: list[Finding], reply: Event) -> None:
        """The assistant often names the option passed over when it carries a decision out."""
        for finding in findings:
            if not (finding.rejected or finding.is_refusal):
                finding.rejected = options_passed_over(reply.text, frozenset(finding.pro))[:2]
                if finding.rejected:
                    add_excerpts(stemmed(finding), reply.text, self.document, reply.key)

    def _on_action(self, event: Event, action: Action) -> None:
        is_stopped = action.outcome == "refused" or (action.questions and not action.answers)
        self.stopped = event if is_stopped else None
        if action.outcome == "refused":
            self._on_refusal(event, action)
        elif action.kind in ("command", "git"):
            self._on_command(event, action)
        elif action.kind == "edit" and action.outcome == "ok":
            self._on_edit(event)
        elif action.kind == "plan" and action.outcome == "ok":
            self._on_approved_plan(event)
        elif action.kind == "question":
            self._on_question(event, action)

    def _on_refusal(self, event: Event, action: Action) -> None:
        text = event_text(event)
        offset = len(text) - len(action.feedback)
        said = controls.refused(action, event.text, action.feedback)
        for statement in said:
            statement.span = offset + statement.span[0], offset + statement.span[1]
            self.decided.keep(self._finding(statement, event))
        if (
            action.kind == "plan"
            and not said
            and (plan := controls.planned(event.text, text, approved=False))
        ):
            self.decided.keep(self._finding(plan, event))

    def _on_approved_plan(self, event: Event) -> None:
        decided = self.decided
        decided.note_approved_plan(controls.plan_title(event.text))
        if any(each.signal == "question" for each in decided.with_ids(decided.this_turn)):
            return  # the answers are the plan's choices
        if plan := controls.planned(event.text, event_text(event), approved=True):
            decided.keep_if_new(self._finding(plan, event))

    def _on_question(self, event: Event, action: Action) -> None:
        for question, answer in action.answers:
            if challenges.objects(question):
                self._note_query(question)
                self.decided.end_turn()
                self._settle_queried(answer, question)
        introduction = self.turn.last_reply.text[-700:] if self.turn.last_reply else ""
        for statement in controls.answered(action, event_text(event)):
            statement.setting += f" {introduction}"
            self.decided.keep(self._finding(statement, event))

    def _on_edit(self, event: Event) -> None:
        decided, turn = self.decided, self.turn
        for proposal in list(self.queried):
            if challenges.is_named_in(event_text(event), proposal):
                self._confirm(proposal)
        replies, is_first = turn.since_edit, not turn.has_worked
        turn.since_edit, turn.has_worked = [], True
        decided.note_work()
        if is_first and decided.this_turn:
            return  # the first edit carries out what has just been decided
        for reply in replies:
            if statement := assistant.course_announced(reply.text):
                decided.keep_if_new(self._finding(statement, reply))
                decided.note_work()
                return

    def _on_command(self, event: Event, action: Action) -> None:
        decided = self.decided
        if decided.in_work and (run := outcomes.tested(self.document, event, action)):
            decided.note_tests(run)
        if action.subject and (action.commit or action.outcome == "ok"):
            self._on_commit(event, action)
        elif "revert" in action.git and (commit := outcomes.undone(action, self.head)):
            decided.note_revert(outcomes.reverted(self.document, event, commit), commit)

    def _on_commit(self, event: Event, action: Action) -> None:
        decided = self.decided
        message = action.target[max(action.target.find(action.subject), 0) :][:1500]
        self.turn.has_worked = True
        if decided.tentative:
            decided.note_work()
        if action.subject != self.commit_subject and (statement := commit_decision(action)):
            finding = self._finding(statement, event)
            if earlier := decided.carried_out_by(message):
                merge_into(earlier, finding)
            else:
                decided.keep_if_new(finding)
        for finding in decided.with_ids(decided.in_work):
            self._clarify(finding, event, action.subject)
        decided.note_commit(outcomes.committed(self.document, event, action), message)
        self.commit_subject, self.head = action.subject, action.commit[:7]

    def _clarify(self, finding: Finding, commit: Event, subject: str) -> None:
        """A choice such as "fix them all" takes its words from the commit that carries it out."""
        if (
            finding.signal == "commitment"
            and is_unclear(finding.chosen)
            and set(finding.pro) & set(stems(subject))
        ):
            finding.chosen = commit_headline(subject)
            add_excerpts(stemmed(finding), event_text(commit), self.document, commit.key)

    def _finding(self, statement: Statement, event: Event, answered: Sequence[Event] = ()) -> Finding:
        """`answered` are earlier events from which the statement may have taken its options."""
        finding = to_finding(statement, event_text(event), self.document, event.key, event.at)
        for earlier in reversed(answered):
            add_excerpts(finding, event_text(earlier), self.document, earlier.key)
        return finding
