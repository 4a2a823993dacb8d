"""The errors that commands printed, and the edits and commands that led from each to the next success."""

from collections.abc import Iterator, Sequence
from itertools import islice

from msgspec import Struct

from engram_store.derive.command_lines import Goal, true_outcome, working_programs
from engram_store.derive.fact import Context, Fact, SessionEvent
from engram_store.model.commands import ErrorSeen, Fix
from engram_store.model.facts import FactRow, Node
from engram_store.model.records import Action
from engram_store.sources.shell import Program
from engram_store.text.checksum import checksum
from engram_store.text.names import entity_keys_in

_MOST_ERRORS = 8  # of one command's output
_MOST_STEPS = 40  # after so many, a success says little about what the cure was


class _Step(Struct, frozen=True):
    event: str
    passage: int
    file: str = ""


class _Failure(Struct):
    """One that no later command has made good yet."""

    step: _Step
    goal: Goal
    output: str
    signatures: list[str]
    steps: list[_Step] = []


class FixesFact(Fact[FactRow]):
    name = "fixes"
    version = 3

    def __init__(self) -> None:
        self._open: dict[str, list[_Failure]] = {}  # by thread, since subagents work side by side
        self._prompt = 0  # the passage of the latest one

    def read_events(self, events: Sequence[SessionEvent], context: Context) -> Iterator[FactRow]:
        for each in events:
            event, action = each.event, each.event.action
            if not each.passages:
                continue
            if event.kind == "prompt" and not event.thread:
                self._prompt = each.passages[0].id
            elif action and action.kind == "edit" and action.outcome == "ok":
                self._add_step(event.thread, _Step(event.key, each.passages[0].id, action.target))
            elif action and action.kind in ("command", "git") and action.outcome in ("ok", "failed"):
                yield from self._read_command(each, action)

    def _read_command(self, each: SessionEvent, action: Action) -> Iterator[FactRow]:
        thread, failed = each.event.thread, true_outcome(action) == "failed"
        if not (failed or self._open.get(thread)) or not (working := working_programs(action.target)):
            return
        step = _Step(each.event.key, each.passages[0].id)
        if not failed:
            yield from self._close(thread, working, step, each.event.at)
        self._add_step(thread, step)
        if failed:
            failure = _Failure(step, Goal.of(working[-1]), action.output, [])
            yield from self._begin(thread, failure, each.event.at)

    def _add_step(self, thread: str, step: _Step) -> None:
        if failures := self._open.get(thread):
            for failure in failures:
                failure.steps.append(step)
            self._open[thread] = [each for each in failures if len(each.steps) <= _MOST_STEPS]

    def _begin(self, thread: str, failure: _Failure, at: float) -> Iterator[FactRow]:
        """An error that comes again before it is fixed belongs to its first failure."""
        from engram_store.text.error_lines import error_lines, outer_lines

        failures = self._open.setdefault(thread, [])
        known = {signature for each in failures for signature in each.signatures}
        printed = error_lines(failure.output) or outer_lines(failure.output)
        new = {words: line for words, line in islice(printed.items(), _MOST_ERRORS) if words not in known}
        if not new:
            return
        failure.signatures = list(new)
        failures.append(failure)
        step, label = failure.step, max(new.values(), key=len)
        for words, line in new.items():
            yield ErrorSeen(key=checksum(words), at=at, line=line, event=step.event)
        yield Node(
            kind="error",
            key=step.event,
            at=at,
            label=label,
            passages=(step.passage, self._prompt),
            entities=entity_keys_in(label),
        )

    def _close(self, thread: str, passed: list[Program], success: _Step, at: float) -> Iterator[FactRow]:
        for failure in list(self._open[thread]):
            goals = (Goal.of(program) for program in passed if program.name == failure.goal.program)
            if any(goal.covers(failure.goal, failure.output) for goal in goals):
                self._open[thread].remove(failure)
                key, steps = failure.step.event, failure.steps
                yield Fix(key=key, at=at, steps=tuple(step.event for step in steps), success=success.event)
                yield Node(
                    kind="fix",
                    key=key,
                    at=at,
                    label=f"{failure.goal.program} {failure.goal.verb}".strip(),
                    passages=tuple(step.passage for step in (*steps, success)),
                    files=tuple(dict.fromkeys(step.file for step in steps if step.file)),
                    nodes=(("error", key),),
                )
