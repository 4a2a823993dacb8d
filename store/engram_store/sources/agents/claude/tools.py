"""Claude Code's tool calls and their results, as the two halves of an action."""

import re
from typing import Any

from engram_store.model.records import Action, TaskItem
from engram_store.sources import actions
from engram_store.sources.actions import Call, Expect, text_at
from engram_store.sources.agents.claude import wording
from engram_store.sources.agents.claude.schema import (
    CONTENT,
    DETAILS,
    ClaudeRecord,
    ContentBlock,
    ResultDetails,
    text_of,
)
from engram_store.sources.common import safe_id, without_injections

_SHELLS = frozenset({"Bash", "PowerShell"})
_EDITORS = frozenset({"Edit", "MultiEdit", "Write", "NotebookEdit"})
_READERS = frozenset({"Read", "NotebookRead"})
_DELEGATORS = frozenset({"Task", "Agent"})
_BOOKKEEPING = frozenset(
    {"TodoWrite", "TodoRead", "TaskUpdate", "TaskList", "TaskGet", "ToolSearch", "Skill", "EnterPlanMode"}
)
_TASK_CREATED = re.compile(r"Task #(\w{1,40}) created successfully: (.+)")


def call_half(tool: str, arguments: dict[str, Any], cwd: str) -> Call:
    if tool in _SHELLS:
        return actions.command_action(tool, text_at(arguments, "command")), ""
    if tool in _EDITORS:
        return actions.edit_call(tool, _path(arguments, cwd), _replacements(arguments))
    if tool in _READERS:
        return Action(tool, "read", _path(arguments, cwd)), ""
    if tool in _DELEGATORS:
        task = text_at(arguments, "description", "subagent_type")
        return Action(tool, "delegate", task), text_at(arguments, "prompt")
    if tool == "ExitPlanMode":
        return Action(tool, "plan"), text_at(arguments, "plan")
    if tool == "AskUserQuestion":
        return actions.question_action(tool, arguments.get("questions")), ""
    if tool == "TodoWrite":
        return actions.task_list_action(tool, arguments.get("todos")), ""
    if tool == "TaskUpdate" and "status" in arguments:
        return _task_update(tool, arguments), ""
    return actions.other_action(tool, arguments), ""


def expectation(call: Action) -> Expect:
    if call.tool == "TaskCreate":
        return "task"
    return "quiet" if call.tool in _BOOKKEEPING else actions.expectation(call)


def result_half(block: ContentBlock, record: ClaudeRecord, expect: Expect | None) -> Action:
    """`expect` is None for a result that was written before its call."""
    expect = expect or _guess(_details(record))
    if not block.is_error and expect in ("quiet", "own"):
        return Action(outcome="ok")
    output = without_injections(text_of(CONTENT.read(block.content)))
    if output == wording.NO_OUTPUT:
        output = ""
    if block.is_error:
        return _failure(output, expect)
    if expect == "task":
        return _task_created(output)
    if expect == "answers":
        return _answers(output, _details(record))
    if expect == "report":
        return _report(output, _details(record))
    action = actions.result_action(expect, "ok", output)
    if expect == "commit" and not action.commit:
        action.commit = _details(record).git_operation.commit.sha
    return action


def _task_created(output: str) -> Action:
    """Only the result has the id by which later updates name the task."""
    created = _TASK_CREATED.match(output)
    tasks = (TaskItem(created[2], id=created[1]),) if created else ()
    return Action(outcome="ok", tasks=tasks, merges_tasks=True)


def _task_update(tool: str, arguments: dict[str, Any]) -> Action:
    status = actions.task_status(text_at(arguments, "status"))
    action = actions.other_action(tool, arguments)
    action.tasks = (TaskItem(text_at(arguments, "subject"), status, safe_id(str(arguments.get("taskId")))),)
    action.merges_tasks = True
    return action


def _path(arguments: dict[str, Any], cwd: str) -> str:
    return actions.absolute(text_at(arguments, "file_path", "notebook_path", "path"), cwd)


def _replacements(arguments: dict[str, Any]) -> list[tuple[str, str]]:
    edits = actions.objects(arguments.get("edits")) or [arguments]
    return [
        (text_at(each, "old_string"), text_at(each, "new_string", "content", "new_source")) for each in edits
    ]


def _details(record: ClaudeRecord) -> ResultDetails:
    return DETAILS.read(record.tool_use_result) or ResultDetails()


def _guess(details: ResultDetails) -> Expect:
    if details.file or details.file_path or details.new_todos:
        return "quiet"
    return "answers" if details.answers else "report" if details.agent_id else "commit"


def _failure(output: str, expect: Expect) -> Action:
    if output.startswith(wording.REFUSAL):
        return Action(outcome="refused", feedback=wording.refusal_reason(output))
    output = output.removeprefix("<tool_use_error>").removesuffix("</tool_use_error>")
    return actions.result_action(expect, "failed", output)


def _answers(output: str, details: ResultDetails) -> Action:
    answers = tuple(
        (question, answer if isinstance(answer, str) else ", ".join(answer))
        for question, answer in details.answers.items()
    ) or wording.quoted_answers(output)
    return Action(outcome="ok", answers=answers, output="" if answers else output)


def _report(output: str, details: ResultDetails) -> Action:
    answer, footer_id = wording.split_agent_footer(output)
    launched = details.status == "async_launched" or answer.startswith("Async agent launched")
    return Action(
        outcome="ok", output="" if launched else answer, subagent=safe_id(details.agent_id or footer_id)
    )
