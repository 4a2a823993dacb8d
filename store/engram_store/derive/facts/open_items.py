"""What each session left to do, and the work in it that can finish an item of any session."""

import re
from collections.abc import Iterator, Sequence
from typing import Literal

from msgspec import Struct
from msgspec.structs import replace

from engram_store.decisions.stems import stems
from engram_store.derive import left_open
from engram_store.derive.fact import Context, Fact, SessionEvent
from engram_store.derive.summary import PLANS_FOLDER
from engram_store.library.marks import item_id
from engram_store.model.facts import FactRow, Node
from engram_store.model.paths import base_name
from engram_store.model.records import Action, Passage, TaskItem
from engram_store.model.work import PLAN_PREFIX, FinishedWork, ItemKind, LeftOpen
from engram_store.patterns import regex
from engram_store.text.names import entity_keys_in
from engram_store.text.plain import one_line
from engram_store.text.statements import as_sentence

_Source = Literal["task", "plan", "list", "postponed", "reminder", "last word"]

_KINDS: dict[_Source, ItemKind] = {"task": "task", "plan": "plan", "last word": "next step"}
# An item lapses once the session has gone on for more turns than this without coming back to it.
_LIFETIMES: dict[_Source, int] = {"last word": 0, "task": 4, "list": 4, "plan": 4, "postponed": 12}
_LONGEST_ITEM = 300
_SAME_SHARE = 0.35  # of the words of the shorter of two remarks on one subject
_OPENING = 300  # characters of a prompt or reply that say what its turn did

_GO_AHEAD = regex(
    r"\W*(?:(?:yes|yeah|yep|sure|ok(?:ay)?|please|let['’]?s|can you|now)\b\W*)*"
    r"(?:\Z|go\b|continue|proceed|(?:do|fix|add|address|tackle|implement) "
    r"(?:it|that|th[eo]se|them|both|all|the rest|#?\d))",
    re.IGNORECASE,
)
_NOT_DONE = regex(
    r"n['’]t\b|\b(?:not|cannot|unable|failed|later|yet|skip|still|remind|before)\b", re.IGNORECASE
)
# Steps of the agent's own routine, which are done or moot by the time that it replies.
_ROUTINE = regex(
    r"(?:summari[sz]e|synthesi[sz]e|report|present|finali[sz]e|run \w* ?verification)\b", re.IGNORECASE
)
_LOOKING = regex(r"(?:check|read|explore|inspect|look|search|analy[sz]e)\b", re.IGNORECASE)
_FILE_NAME = regex(r"[\w-]+\.[a-z]{1,5}\b(?![.(])")
_CHANGES = regex(r"(?:add|create|write|update|change|edit|modify|extend|implement|fix|wire)\b", re.IGNORECASE)


class _Candidate(Struct):
    source: _Source
    text: str
    passage: int
    ref: str
    at: float
    turn: int


class _Turn(Struct):
    at: float = 0.0
    asked: str = ""
    reply: SessionEvent | None = None  # the last one, unless a tool call came after it
    edits: bool = False
    commands: bool = False

    @property
    def is_answered(self) -> bool:
        """Unlike /exit, or a prompt that was interrupted at once."""
        return bool(self.reply or self.edits or self.commands)


class OpenItemsFact(Fact[FactRow]):
    """Whether later work has finished an item is judged when it is asked for, in queries/open_items.py."""

    name = "open_items"
    version = 2

    def __init__(self) -> None:
        self._turn = _Turn()
        self._turns = 0
        self._candidates: list[_Candidate] = []
        self._tasks: dict[str, TaskItem] = {}  # by id, else by text
        self._plan: tuple[str, _Candidate] | None = None  # the last approved one, and it as a single item
        self._edited_since_plan: set[str] = set()

    def read_events(self, events: Sequence[SessionEvent], context: Context) -> Iterator[FactRow]:
        for each in events:
            event = each.event
            if event.label == "task" and not event.thread and self._turn.reply:
                # A background task woke the agent, and its next reply will not repeat the last.
                self._read_closing_reply(self._turn.reply)
            if event.undone or not each.passages:
                continue
            if event.action:
                yield from self._read_action(event.action, each)
            elif event.thread:
                continue
            elif event.kind == "reply":
                self._turn.reply = each
            elif event.kind == "prompt":
                yield from self._end_turn()
                self._begin_turn(each)
            elif event.label == "away":
                self._drop("last word")
                if step := left_open.next_step(event.text):
                    self._add("last word", step, each.passages)

    def finish_session(self, context: Context) -> Iterator[FactRow]:
        yield from self._end_turn()
        if self._turn.reply and self._turn.edits:
            reply = self._turn.reply
            self._add("last word", left_open.suggested_step(reply.event.text), reply.passages)
        self._add_plan_steps()
        for key, each in {item_id(context.entry.id, each.text): each for each in self._candidates}.items():
            kind = _KINDS.get(each.source, "follow-up")
            yield LeftOpen(key=key, at=each.at, kind=kind, text=each.text, ref=each.ref)
            entities = entity_keys_in(each.text)
            yield Node(
                kind="todo", key=key, at=each.at, label=each.text, passages=(each.passage,), entities=entities
            )

    def _begin_turn(self, prompt: SessionEvent) -> None:
        self._turns += 1 if self._turn.is_answered else 0
        self._turn = _Turn(prompt.event.at, prompt.event.text[:_OPENING])
        for task in left_open.reminders(prompt.event.text):
            self._add("reminder", task, prompt.passages)

    def _has_lapsed(self, candidate: _Candidate) -> bool:
        return self._turns - candidate.turn > _LIFETIMES.get(candidate.source, self._turns)

    def _end_turn(self) -> Iterator[FinishedWork]:
        turn = self._turn
        if turn.is_answered:
            self._candidates = [each for each in self._candidates if not self._has_lapsed(each)]
        if turn.edits and _GO_AHEAD.match(turn.asked):  # it did what the reply before had offered
            self._candidates = [
                each
                for each in self._candidates
                if each.turn != self._turns - 1 or each.source not in ("list", "postponed")
            ]
        if turn.reply is None:
            return
        self._read_closing_reply(turn.reply)
        if turn.edits or (turn.commands and "?" not in turn.asked):
            report = turn.reply.event.text[:_OPENING].partition("\n\n")[0]
            if not _NOT_DONE.search(report):
                said = report if _NOT_DONE.search(turn.asked) else f"{turn.asked} {report}"
                yield _finished(said, turn.at, turn.reply.passages[0])

    def _read_closing_reply(self, reply: SessionEvent) -> None:
        """In a turn that changed nothing, "next steps" and "you still need to" are only advice."""
        text, has_worked = reply.event.text, self._turn.edits
        listed = list(left_open.listed_items(text))
        if not all(is_offer for _, is_offer in listed):
            self._drop("list")
        for item, is_offer in listed:
            if has_worked or not is_offer:
                self._add("last word" if is_offer else "list", item, reply.passages)
        for sentence, is_undone in left_open.postponed_work(text):
            if (has_worked or not is_undone) and not self._repeats(sentence):
                self._add("list" if is_undone else "postponed", sentence, reply.passages)

    def _repeats(self, sentence: str) -> bool:
        """Whether an item says the same in other words."""
        words = set(stems(sentence))
        earlier = (set(stems(each.text)) for each in self._candidates)
        return any(len(words & each) > max(1, min(len(words), len(each)) * _SAME_SHARE) for each in earlier)

    def _read_action(self, action: Action, source: SessionEvent) -> Iterator[FinishedWork]:
        if not source.event.thread and not action.tasks:
            self._turn.reply = None
        if action.outcome in ("failed", "refused"):
            return
        if action.kind == "edit" and PLANS_FOLDER not in action.target:
            self._turn.edits = True
            if self._plan:
                self._edited_since_plan.add(base_name(action.target))
        elif action.kind in ("command", "git"):
            self._turn.commands = True
        elif action.kind == "plan" and action.outcome == "ok" and source.event.text:
            title = left_open.plan_title(source.event.text)
            self._plan = (
                source.event.text,
                self._candidate("plan", PLAN_PREFIX + title, source.passages),
            )
            self._edited_since_plan.clear()
        elif action.tasks and not source.event.thread:
            yield from self._read_tasks(action, source.passages)

    def _read_tasks(self, action: Action, passages: list[Passage]) -> Iterator[FinishedWork]:
        self._plan = None  # the task list tracks it from here on
        before, self._tasks = self._tasks, dict(self._tasks) if action.merges_tasks else {}
        for task in action.tasks:
            earlier = before.get(task.id or task.text, TaskItem(""))
            text = task.text or earlier.text
            self._tasks[task.id or task.text] = TaskItem(text, task.status)
            if text and task.status == "completed" != earlier.status:
                yield _finished(text, passages[0].at, passages[0])
        # An entry that this call does not name keeps the ref that holds its words.
        cited = {each.text: each for each in self._candidates if each.source == "task"}
        self._drop("task")
        for task in self._tasks.values():
            if task.text and _is_open(task):
                candidate = self._candidate("task", task.text, passages)
                if action.merges_tasks and (first := cited.get(candidate.text)):
                    candidate.passage, candidate.ref = first.passage, first.ref
                self._candidates.append(candidate)

    def _add_plan_steps(self) -> None:
        """The whole plan if no edit followed it, else each step that is to change only untouched files."""
        if self._plan is None or self._has_lapsed(self._plan[1]):
            return
        text, whole = self._plan
        if not self._edited_since_plan:
            self._candidates.append(whole)
            return
        for step in left_open.plan_steps(text):
            files = set(_FILE_NAME.findall(step))
            if files and _CHANGES.match(step) and files.isdisjoint(self._edited_since_plan):
                self._candidates.append(replace(whole, text=_item_text(step)))

    def _candidate(self, source: _Source, text: str, passages: list[Passage]) -> _Candidate:
        cited = next((each for each in passages if text[:20] in each.text), passages[0])
        return _Candidate(source, _item_text(text), cited.id, cited.ref, cited.at, self._turns)

    def _add(self, source: _Source, text: str, passages: list[Passage]) -> None:
        if text:
            self._candidates.append(self._candidate(source, text, passages))

    def _drop(self, source: _Source) -> None:
        self._candidates = [each for each in self._candidates if each.source != source]


def _is_open(task: TaskItem) -> bool:
    if task.status == "in_progress" and _LOOKING.match(task.text):
        return False
    return task.status in ("pending", "in_progress") and not _ROUTINE.match(task.text)


def _item_text(text: str) -> str:
    return one_line(as_sentence(text.strip()).removesuffix("."), _LONGEST_ITEM)


def _finished(text: str, at: float, evidence: Passage) -> FinishedWork:
    return FinishedWork(at=at, ref=evidence.ref, stems=" ".join(stems(text)))
