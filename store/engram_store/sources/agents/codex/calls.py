"""Joins Codex's calls to their results, which come in up to three kinds of record."""

from collections.abc import Iterator
from typing import Any

from engram_store.model.records import Action
from engram_store.sources import actions
from engram_store.sources.actions import Expect, remember, text_at
from engram_store.sources.agents.codex import tools
from engram_store.sources.agents.codex.schema import RolloutItem, fields_of
from engram_store.sources.common import digest, safe_id

ActionPart = tuple[str, Action, str]  # the key, the action and the text of an event


class CallTracker:
    """Each method takes the key of a call, and yields the halves of actions that a record holds."""

    def __init__(self, state: dict[str, Any]) -> None:
        # By call: the key of its first action, how many actions it has, and what is expected of it.
        self._pending: dict[str, tuple[str, int, Expect]] = state.setdefault("pending", {})
        self._processes: dict[str, tuple[str, int, Expect]] = state.setdefault("processes", {})
        # What a script was seen to do, by a hash of the target, until Codex reports having done it.
        self._scripted: dict[str, str] = state.setdefault("scripted", {})
        # Actions whose outcome Codex has reported, which is more reliable than the tool output.
        self._settled: dict[str, bool] = state.setdefault("settled", {})

    def call(self, key: str, item: RolloutItem, cwd: str) -> Iterator[ActionPart]:
        if item.name == "write_stdin":
            process = fields_of(item.arguments).get("session_id")
            running = self._processes.pop(str(process), None) if isinstance(process, int | str) else None
            remember(self._pending, key, running or (key, 0, "quiet"))
            return
        calls = tools.calls_of(item, cwd)
        expected = [tools.expectation(action) for action, _ in calls]
        expect = next((each for each in ("own", "commit", "output") if each in expected), expected[0])
        remember(self._pending, key, (key, len(calls), expect))
        for part, (action, text) in enumerate(calls):
            if item.name == "exec":
                remember(self._scripted, digest(action.target), _part_key(key, part))
            yield _part_key(key, part), action, text

    def output(self, key: str, item: RolloutItem) -> Iterator[ActionPart]:
        waiting = self._pending.pop(key, (key, 1, "output"))
        first, count, expect = waiting
        outcome, output, process = tools.result_of(item)
        if process:
            remember(self._processes, process, waiting)
        for part in range(count):
            part_key = _part_key(first, part)
            self._forget_scripted(part_key)
            if not self._settled.pop(part_key, False):
                yield part_key, _result(expect, tools.CallResult(outcome, "" if part else output)), ""

    def command_ended(self, key: str, item: RolloutItem) -> Iterator[ActionPart]:
        """The end-of-command event has the exit code and all the output, even of a long-running command."""
        call = actions.command_action("exec_command", tools.command_line(item.command))
        key = self._scripted.pop(digest(call.target), key)
        outcome, output = tools.reported_outcome(item), item.aggregated_output or ""
        if not self._awaits(key):
            yield key, call, ""
        yield self._settle(key, actions.result_action(actions.expectation(call), outcome, output))

    def patch_ended(self, key: str, item: RolloutItem, cwd: str) -> Iterator[ActionPart]:
        edits = tools.change_calls(item.changes or {}, cwd)
        for part, (action, text) in enumerate(edits):
            part_key = self._scripted.pop(digest(action.target), _part_key(key, part))
            yield part_key, action, text
            error = "" if part else item.stderr or ""
            yield self._settle(part_key, actions.result_action("quiet", tools.reported_outcome(item), error))

    def _awaits(self, key: str) -> bool:
        return any(first == key for first, _, _ in [*self._pending.values(), *self._processes.values()])

    def _forget_scripted(self, key: str) -> None:
        for target in [target for target, scripted in self._scripted.items() if scripted == key]:
            del self._scripted[target]

    def _settle(self, key: str, result: Action) -> ActionPart:
        remember(self._settled, key, True)
        return key, result, ""


def _part_key(key: str, part: int) -> str:
    return f"{key}.{part}" if part else key


def _result(expect: Expect, result: tools.CallResult) -> Action:
    if expect == "report" and result.outcome == "ok":
        return Action(outcome="ok", subagent=safe_id(text_at(fields_of(result.output), "agent_id")))
    if expect == "answers" and (answers := tools.answers_in(result.output)):
        return Action(outcome="ok", answers=answers)
    return actions.result_action(expect, result.outcome, result.output)
