"""Codex's tool calls as actions, and what their output says of the outcome."""

import re
import shlex
from typing import Any, NamedTuple

from engram_store.model.records import Action, Outcome
from engram_store.sources import actions
from engram_store.sources.actions import Call, Expect, text_at
from engram_store.sources.agents.codex.schema import ReportedChange, RolloutItem, fields_of, texts

_SHELLS = frozenset({"shell", "shell_command", "exec_command", "local_shell", "container.exec"})
_BOOKKEEPING = frozenset({"update_plan", "wait", "wait_agent", "close_agent", "tool_search"})
_PATCH = "*** Begin Patch"
_JS_STRING = re.compile(
    r"""(\bcmd["']?\s{0,9}:\s{0,9})?("(?:[^"\\\n]++|\\.)*+"?|'(?:[^'\\\n]++|\\.)*+'?|`(?:[^`\\]++|\\.)*+`?)""",
    re.DOTALL,
)
_OWN_TOOL = re.compile(r"\btools\.(mcp__engram__\w+)")
_JS_ESCAPES = {"n": "\n", "t": "\t", "r": "\r"}
_PREAMBLE = ("Chunk ID:", "Command:", "Exit code:", "Wall time", "Script ", "Process ")
_EXIT_CODE = re.compile(r"^(?:Process exited with code|Exit code:) (-?\d{1,10})", re.MULTILINE)
_RUNNING = re.compile(r"^Process running with session ID (\w{1,40})", re.MULTILINE)
_REFUSAL = re.compile(r"[^\n]{0,200}?(?:rejected|aborted) by user")
_FAILURE = re.compile(r"(?:[\w/]+ ){0,3}failed\b|unsupported |error[: ]|patch rejected")


class CallResult(NamedTuple):
    outcome: Outcome
    output: str
    process: str = ""  # of a command that is still running


def calls_of(item: RolloutItem, cwd: str) -> list[Call]:
    """One call can be several actions: a patch edits many files, and a script runs many commands."""
    namespace = "" if item.namespace == "functions" else (item.namespace or "").rstrip("_")
    tool = "__".join(filter(None, [namespace, item.name])) or item.type.removesuffix("_call")
    arguments = fields_of(item.arguments or item.action)
    cwd = actions.absolute(text_at(arguments, "workdir"), cwd) or cwd
    if tool in _SHELLS:
        return _shell_calls(tool, command_line(arguments.get("cmd") or arguments.get("command")), cwd)
    if tool == "apply_patch":
        calls = _patch_calls(item.input or text_at(arguments, "input", "patch"), cwd)
    elif tool == "exec":
        own_calls = [(Action(name), "") for name in dict.fromkeys(_OWN_TOOL.findall(item.input))]
        calls = _script_calls(item.input, cwd) or own_calls
    else:
        calls = []
    return calls or [_single_call(tool, arguments or {"input": item.input}, cwd)]


def expectation(call: Action) -> Expect:
    own = call.tool == "exec" and "mcp__engram__" in call.target
    return "own" if own else "quiet" if call.tool in _BOOKKEEPING else actions.expectation(call)


def command_line(command: object) -> str:
    """A command that is given as text, or as arguments that may only wrap a script in a shell."""
    if not isinstance(command, list):
        return command if isinstance(command, str) else ""
    words = [word for word in command if isinstance(word, str)]
    if len(words) > 2 and words[-2].lower() in ("-lc", "-c", "-command", "/c"):
        return words[-1]
    return "\n".join(words) if words[:1] == ["apply_patch"] else shlex.join(words)


def change_calls(changes: dict[str, ReportedChange], cwd: str) -> list[Call]:
    """The edits that Codex reports having made."""
    calls = []
    for path, change in changes.items():
        target = actions.absolute(change.move_path or path, cwd)
        if change.unified_diff:
            hunks = change.unified_diff[max(change.unified_diff.find("@@"), 0) :]
            calls.append(actions.diff_call("apply_patch", target, hunks))
        else:
            whole = (change.content, "") if change.type == "delete" else ("", change.content)
            calls.append(actions.edit_call("apply_patch", target, [whole]))
    return sorted(calls, key=lambda call: call[0].target)


def result_of(item: RolloutItem) -> CallResult:
    fields = {} if isinstance(item.output, list) else fields_of(item.output)
    if isinstance(metadata := fields.get("metadata"), dict) and "exit_code" in metadata:
        return CallResult("ok" if metadata["exit_code"] == 0 else "failed", text_at(fields, "output"))
    if isinstance(item.output, dict):
        return CallResult("failed" if fields.get("success") is False else "ok", text_at(fields, "content"))
    return parse_output("\n".join(texts(item.output)))


def parse_output(text: str) -> CallResult:
    if not text.startswith(_PREAMBLE):
        return CallResult(
            "refused" if _REFUSAL.match(text) else "failed" if _FAILURE.match(text) else "ok", text
        )
    preamble, _, output = text.partition("\nOutput:")
    if code := _EXIT_CODE.search(preamble):
        return CallResult("failed" if int(code[1]) else "ok", output)
    if running := _RUNNING.search(preamble):
        return CallResult("unknown", output, running[1])
    return CallResult("failed" if preamble.startswith("Script failed") else "ok", output)


def reported_outcome(item: RolloutItem) -> Outcome:
    """From the event that ends a command or a patch."""
    if item.status == "declined":
        return "refused"
    return "failed" if item.status == "failed" or item.success is False or item.exit_code else "ok"


def answers_in(output: str) -> tuple[tuple[str, str], ...]:
    """From `{answers: {id: {answers: [text]}}}`. An answer is paired with the id of its question."""
    given = fields_of(output).get("answers")
    pairs = given.items() if isinstance(given, dict) else ()
    chosen = {name: answer.get("answers") for name, answer in pairs if isinstance(answer, dict)}
    return tuple(
        (name, ", ".join(each for each in said if isinstance(each, str)))
        for name, said in chosen.items()
        if isinstance(said, list)
    )


def _single_call(tool: str, arguments: dict[str, Any], cwd: str) -> Call:
    if tool in ("spawn_agent", "send_input"):
        return Action(tool, "delegate", text_at(arguments, "task_name", "agent_type")), text_at(
            arguments, "message"
        )
    if tool == "request_user_input":
        return actions.question_action(tool, arguments.get("questions")), ""
    if tool == "update_plan":
        action = actions.task_list_action(tool, arguments.get("plan"))
        action.target = text_at(arguments, "explanation")
        return action, ""
    if tool in ("read_file", "view_image"):
        return Action(tool, "read", actions.absolute(text_at(arguments, "file_path", "path"), cwd)), ""
    return actions.other_action(tool, arguments), ""


def _shell_calls(tool: str, command: str, cwd: str) -> list[Call]:
    patches = "apply_patch" in command.partition(_PATCH)[0] and _PATCH in command
    return (_patch_calls(command, cwd) if patches else []) or [
        (actions.command_action(tool, command, cwd), "")
    ]


def _patch_calls(patch: str, cwd: str) -> list[Call]:
    return actions.patch_calls("apply_patch", patch, cwd)


def _script_calls(script: str, cwd: str) -> list[Call]:
    """The commands and patches that stand as string literals in a JavaScript program."""
    calls: list[Call] = []
    for is_command, literal in _JS_STRING.findall(script):
        if is_command or _PATCH in literal:
            text = re.sub(r"\\(.)", lambda escape: _JS_ESCAPES.get(escape[1], escape[1]), literal[1:-1])
            calls += _shell_calls("exec_command", text, cwd) if is_command else _patch_calls(text, cwd)
    return calls
