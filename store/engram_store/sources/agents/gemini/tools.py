"""Gemini CLI's tool calls as actions."""

import re
from typing import Any

from msgspec import Struct

from engram_store.model.records import Action, Outcome
from engram_store.sources import actions
from engram_store.sources.actions import Call, text_at

_OUTCOMES: dict[str, Outcome] = {"success": "ok", "error": "failed", "cancelled": "refused"}
_BOOKKEEPING = frozenset({"write_todos", "update_topic", "read_many_files", "activate_skill"})
_EXIT_CODE = re.compile(r"^Exit Code: -?[1-9]", re.MULTILINE)
_WRAPPER = re.compile(r"^</?untrusted_context>$\n?", re.MULTILINE)
_SHELL_FRAMING = re.compile(
    r"^(?:(?:Process Group PGID|Background PIDs|Signal|Directory): .*|Error: \(none\)|Exit Code: 0)$\n?"
    r"|^Output: (?:\(empty\))?",
    re.MULTILINE,
)


class GeminiToolCall(Struct):
    id: str = ""
    name: str = "unknown"
    args: dict[str, Any] = {}
    result: Any = None
    status: str = ""


def path_of(call: GeminiToolCall) -> str:
    return text_at(call.args, "file_path", "absolute_path", "dir_path", "path")


def call_half(call: GeminiToolCall, cwd: str) -> Call:
    tool, arguments = call.name, call.args
    match tool:
        case "run_shell_command":
            folder = actions.absolute(text_at(arguments, "dir_path", "directory"), cwd)
            return actions.command_action(tool, text_at(arguments, "command"), folder), ""
        case "write_file" | "replace":
            replacement = text_at(arguments, "old_string"), text_at(arguments, "new_string", "content")
            return actions.edit_call(tool, actions.absolute(path_of(call), cwd), [replacement])
        case "read_file":
            return Action(tool, "read", actions.absolute(path_of(call), cwd)), ""
        case "delegate_to_agent" | "invoke_agent":
            return Action(tool, "delegate", text_at(arguments, "agent_name")), text_at(
                arguments, "objective", "prompt"
            )
        case "write_todos":
            return actions.task_list_action(tool, arguments.get("todos")), ""
        case "ask_user":
            return actions.question_action(tool, arguments.get("questions")), ""
    return actions.other_action(tool, arguments), ""


def result_half(call: GeminiToolCall, action: Action) -> Action:
    outcome, output = _OUTCOMES.get(call.status, "unknown"), _output(call.result)
    if action.kind in ("command", "git"):
        # The tool succeeds in running a command that fails.
        outcome = "failed" if outcome == "ok" and _EXIT_CODE.search(output) else outcome
        output = _SHELL_FRAMING.sub("", output)
    return actions.result_action(
        "quiet" if call.name in _BOOKKEEPING else actions.expectation(action), outcome, output
    )


def _unwrapped(output: str) -> str:
    return _WRAPPER.sub("", output)


def _output(result: object) -> str:
    if isinstance(result, str):
        return _unwrapped(result)
    replies = actions.objects([part.get("functionResponse") for part in actions.objects(result)])
    responses = actions.objects([reply.get("response") for reply in replies])
    return "\n".join(_unwrapped(text_at(response, "output", "error")) for response in responses)
