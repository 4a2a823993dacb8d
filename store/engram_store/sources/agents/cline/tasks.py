"""A task of Cline's editor extension, Roo Code or the older Kilo Code, from what its panel showed.

The file of what the model was sent repeats the conversation among injected context, so it is only
searched for the working directory.
"""

import re
from collections import Counter
from pathlib import Path
from typing import Any

from msgspec import Struct

from engram_store.model.records import Outcome, Session
from engram_store.sources import actions
from engram_store.sources.actions import Call, objects, text_at
from engram_store.sources.agent import ReadCursor, Records
from engram_store.sources.common import moment, safe_id, tagged
from engram_store.sources.decoding import LenientDecoder, json_object
from engram_store.sources.documents import read_objects, sidecar_bytes, sidecar_object
from engram_store.sources.recorder import NO_MESSAGE, Recorder, exit_outcome
from engram_store.sources.tool_calls import calls_of, search_replace_blocks, unified_diff_call

_AGENTS = {"rooveterinaryinc.roo-cline": "roo", "kilocode.kilo-code": "kilo"}
_EDITORS = frozenset(
    {
        "editedExistingFile",
        "newFileCreated",
        "appliedDiff",
        "insertContent",
        "searchAndReplace",
        "fileDeleted",
    }
)
_FAILURES = frozenset(
    {"error", "diff_error", "clineignore_error", "rooignore_error", "command_permission_denied"}
)
_WORKING_DIRECTORY = re.compile(r"# Current (?:Working|Workspace) Directory \((.{1,1000}?)\) Files")
_EXIT_CODE = re.compile(r"[Ee]xit code:? (-?\d{1,10})")
_REFUSAL = re.compile(r'The user denied this operation|"status":\s*"denied"')


class PanelMessage(Struct, rename="camel"):
    ts: float = 0
    type: str = ""  # "say", or "ask" if the extension waited for the person
    say: str = ""
    ask: str = ""
    text: str = ""
    partial: bool = False
    model_info: dict[str, Any] = {}
    context_condense: dict[str, Any] = {}


class TaskSummary(Struct, rename="camel"):
    """An entry of the extension's list of tasks."""

    id: str = ""
    workspace: str = ""
    cwd_on_task_initialization: str = ""
    model_id: str = ""
    root_task_id: str = ""
    parent_task_id: str = ""


class _OpenCall(Struct):
    """No message holds a call's result. It is pieced together from those up to the next request."""

    key: str
    is_command: bool
    was_asked: bool
    output: list[str] = []
    failed: bool = False
    answered_in_words: bool = False


_MESSAGE = LenientDecoder(PanelMessage)
_SUMMARY = LenientDecoder(TaskSummary)
_SUMMARIES = LenientDecoder(list[TaskSummary])


def read_task(path: Path, cursor: ReadCursor) -> Records:
    messages = list(read_objects(path, cursor, _MESSAGE))
    if not messages:
        return
    is_in_place = path.name == "ui_messages.json"
    task_id = safe_id(path.parent.name if is_in_place else f"{messages[0].ts:.0f}")
    summary = _summary(path.parent)
    top_id = safe_id(summary.root_task_id or summary.parent_task_id) or task_id
    agent = next((_AGENTS[part] for part in path.parts if part in _AGENTS), "cline")
    cwd = summary.workspace or summary.cwd_on_task_initialization or _announced_folder(path.parent, messages)
    recorder = Recorder(
        Session(top_id, agent, cwd, transcript=str(path) if top_id == task_id else ""), chained=True
    )
    recorder.thread = "" if top_id == task_id else task_id
    _TaskReader(recorder, task_id, summary.model_id or _last_model(path.parent)).read(messages)
    if not recorder.has_messages:
        cursor.skip(path, NO_MESSAGE)
    yield from recorder.records()


def _summary(folder: Path) -> TaskSummary:
    if own := _SUMMARY.read(sidecar_bytes(folder / "history_item.json")):
        return own
    listed = _SUMMARIES.read(sidecar_bytes(folder.parent.parent / "state/taskHistory.json")) or []
    return next((each for each in listed if each.id == folder.name), TaskSummary())


def _announced_folder(folder: Path, messages: list[PanelMessage]) -> str:
    requests = "".join(each.text for each in messages if each.say == "api_req_started")
    found = _WORKING_DIRECTORY.search(requests) or _WORKING_DIRECTORY.search(
        sidecar_bytes(folder / "api_conversation_history.json").decode(errors="replace")
    )
    return found[1].replace("\\\\", "\\") if found else ""


def _last_model(folder: Path) -> str:
    used = objects(sidecar_object(folder / "task_metadata.json").get("model_usage"))
    return text_at(used[-1], "model_id") if used else ""


class _TaskReader:
    def __init__(self, recorder: Recorder, task_id: str, model: str) -> None:
        self._recorder = recorder
        self._task_id = task_id
        self._model = model
        self._open: _OpenCall | None = None

    def read(self, messages: list[PanelMessage]) -> None:
        seen: Counter[float] = Counter()  # two messages can share a millisecond
        for number, message in enumerate(messages):
            key = f"{self._task_id}:{message.ts:.0f}.{seen[message.ts]}"
            seen[message.ts] += 1
            self._recorder.at = moment(message.ts)
            self._model = text_at(message.model_info, "modelId") or self._model
            if number == 0 and message.say in ("task", "text"):
                self._recorder.prompt(key, message.text)
            elif not message.partial or message.say == "text":
                self._message(key, message)
        self._close(None)

    def _message(self, key: str, message: PanelMessage) -> None:
        recorder, text = self._recorder, message.text
        match message.say or message.ask:
            case "task" | "user_feedback":
                if self._open and not self._open.output:
                    self._open.answered_in_words = True
                recorder.prompt(key, text)
            case "text" | "completion_result":
                recorder.say(key, "reply", text.removesuffix("HAS_CHANGES"))
            case "followup" | "plan_mode_respond" | "act_mode_respond":
                fields = json_object(text)
                recorder.say(key, "reply", text_at(fields, "question", "response") if fields else text)
            case "api_req_started":
                self._request(key, json_object(text))
            case "condense_context" | "condense":
                recorder.say(key, "recap", text_at(message.context_condense, "summary") or text, "compaction")
            case _:
                self._tool_message(key, message)

    def _tool_message(self, key: str, message: PanelMessage) -> None:
        recorder, text = self._recorder, message.text
        match message.say or message.ask:
            case "tool":
                self._tool(key, message, json_object(text))
            case "command":
                command = actions.command_action("execute_command", text.removesuffix("REQ_APP").strip())
                self._start(key, message, [(command, "")])
            case "use_mcp_server":
                fields = json_object(text)
                tool = f"mcp__{text_at(fields, 'serverName')}__{text_at(fields, 'toolName', 'type')}"
                self._start(key, message, calls_of(tool, fields.get("arguments"), recorder.session.cwd))
            case "task_progress":
                recorder.act(key, key, [(actions.task_list_action("task_progress", text), "")])
                recorder.result(key, "ok")
            case "command_output" | "mcp_server_response" | "subtask_result" if self._open:
                self._open.output.append(text)
            case kind if kind in _FAILURES and self._open:
                self._open.failed = True
                self._open.output.append(text)
            case "error" | "api_req_failed":
                recorder.error(key, text)

    def _request(self, key: str, fields: dict[str, Any]) -> None:
        request = text_at(fields, "request")
        self._close(request)
        self._model = tagged(request.rpartition("<environment_details>")[2], "model")[:200] or self._model
        counts = (fields.get(name) for name in ("tokensIn", "tokensOut", "cacheReads", "cacheWrites"))
        read, written, *cached = (count if isinstance(count, int) else 0 for count in counts)
        if "apiProtocol" in fields and read >= sum(
            cached
        ):  # Roo and Kilo count cached input within the total
            read -= sum(cached)
        self._recorder.usage(key, self._model, read, written, *cached)

    def _tool(self, key: str, message: PanelMessage, fields: dict[str, Any]) -> None:
        tool, cwd = text_at(fields, "tool") or "unknown", self._recorder.session.cwd
        if tool == "summarizeTask":
            self._recorder.say(key, "recap", text_at(fields, "content"), "compaction")
        elif tool in _EDITORS:
            files = objects(fields.get("batchDiffs")) or [fields]
            self._start(key, message, [call for file in files for call in _edits(tool, file, cwd)])
        else:
            arguments = fields | {
                "files": fields.get("batchFiles"),
                "pattern": fields.get("regex"),
                "tool": None,
            }
            self._start(key, message, calls_of(tool, arguments, cwd))

    def _start(self, key: str, message: PanelMessage, calls: list[Call]) -> None:
        self._close("")
        self._recorder.act(key, key, calls)
        self._open = _OpenCall(key, calls[0][0].kind in ("command", "git"), message.type == "ask")

    def _close(self, request: str | None) -> None:
        """`request` is what the model was told next, if the file has it; None if the task ends here."""
        if call := self._open:
            self._open = None
            self._recorder.result(call.key, _outcome(call, request), "\n".join(call.output))


def _outcome(call: _OpenCall, request: str | None) -> Outcome:
    if call.failed:
        return "failed"
    is_refused = bool(_REFUSAL.search(request)) if request else call.was_asked and call.answered_in_words
    if is_refused:
        return "refused"
    if call.is_command:
        code = _EXIT_CODE.search(request or "")
        return exit_outcome(int(code[1])) if code else "unknown"
    return "unknown" if request is None and call.was_asked else "ok"


def _edits(tool: str, file: dict[str, Any], cwd: str) -> list[Call]:
    """A change is shown as SEARCH/REPLACE blocks, a patch, a unified diff or the whole new file."""
    path = actions.absolute(text_at(file, "path"), cwd)
    parts = [text_at(part, "content") for part in objects(file.get("diffs"))]
    change = text_at(file, "diff", "content") or "\n".join(parts)
    if blocks := search_replace_blocks(change):
        return [actions.edit_call(tool, path, [(block[1], block[2]) for block in blocks])]
    if patched := actions.patch_calls(tool, change, cwd):
        return patched
    if change.startswith(("@@", "Index: ", "--- ", "=====")) and re.search(r"^@@", change, re.MULTILINE):
        return [unified_diff_call(tool, path, change)]
    return [actions.edit_call(tool, path, [(text_at(file, "search"), text_at(file, "replace") or change)])]
