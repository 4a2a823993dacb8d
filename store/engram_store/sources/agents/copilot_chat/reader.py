"""A VS Code chat's requests and responses as events."""

import re
from pathlib import Path

from engram_store.model.paths import base_name, portable
from engram_store.model.records import Action, Outcome, Session
from engram_store.sources import actions
from engram_store.sources.actions import Call, objects, text_at
from engram_store.sources.agent import ReadCursor, Records
from engram_store.sources.agents.copilot_chat.change_log import replay
from engram_store.sources.agents.copilot_chat.schema import ChatRequest, ChatResponsePart, EditorChat
from engram_store.sources.common import digest, global_key, moment, safe_id, uri_path
from engram_store.sources.decoding import LenientDecoder, json_object
from engram_store.sources.documents import workspace_folder
from engram_store.sources.feed import open_feed
from engram_store.sources.recorder import NO_MESSAGE, Recorder, exit_outcome

# What these tools did follows as a `textEditGroup`.
_EDIT_TOOL = re.compile(r"(?i)replaceString|insertEdit|applyPatch|createFile|editFile")
_LONE_FENCE = re.compile(r"\s*`{3,}\w*\s*")
_LINK = re.compile(r"\[\]\(([^()\s]{1,2000})\)")
_REFUSED = (False, {"type": 0}, {"type": 5})  # denied, or skipped

_CHAT = LenientDecoder(EditorChat)


def read_chat(path: Path, cursor: ReadCursor) -> Records:
    with open_feed(path, cursor) as feed:
        is_log = path.suffix.lower() == ".jsonl"
        chats = [_CHAT.convert(replay(feed))] if is_log else list(feed.objects(_CHAT))
    cursor.state["ignored"] = True  # a chat that was opened and never used is no fault
    for chat in chats:
        if chat.requests:
            recorder = _record(path, chat, chat.requests)
            if not recorder.has_messages:
                cursor.skip(path, NO_MESSAGE)
            yield from recorder.records()
        elif chat.requests is None and path.stat().st_size:
            cursor.skip(path, NO_MESSAGE)


def _record(path: Path, chat: EditorChat, requests: list[ChatRequest]) -> Recorder:
    exported_id = digest(requests[0].request_id or path.stem)
    session_id = safe_id(
        chat.session_id or (path.stem if path.parent.name == "chatSessions" else exported_id)
    )
    cwd = workspace_folder(path.parent.parent)
    recorder = Recorder(Session(session_id, "copilot-chat", cwd, transcript=str(path)), chained=True)
    recorder.at, restored_to = moment(chat.creation_date), ""
    for number, request in enumerate(requests):
        recorder.at = moment(request.timestamp) or recorder.at
        key = global_key(request.request_id or str(number), session_id)
        if request.should_be_removed_on_send:
            restored_to = restored_to or recorder.last_prompt
        if not (request.confirmation or request.is_system_initiated):
            message = request.message
            recorder.prompt(key, message if isinstance(message, str) else text_at(message, "text"))
        _Response(recorder, key, request).record()
    if restored_to:
        recorder.rewind(key, restored_to)
    recorder.title(chat.custom_title)
    return recorder


class _Response:
    """Prose comes in pieces, with the names of files between them. A tool call or an edit ends a reply."""

    def __init__(self, recorder: Recorder, key: str, request: ChatRequest) -> None:
        self._recorder = recorder
        self._key = key
        self._request = request
        self._prose: list[str] = []
        self._steps = 0
        self._in_edit_fence = False  # an edit stands in an otherwise empty code block

    def record(self) -> None:
        recorder, request = self._recorder, self._request
        for part in request.response:
            match part.kind:
                case "" if self._in_edit_fence and _LONE_FENCE.fullmatch(str(part.value)):
                    self._in_edit_fence = False
                case "" if isinstance(part.value, str):
                    self._prose.append(part.value)
                case "markdownContent" | "markdownVuln":
                    self._prose.append(text_at(json_object(part.content), "value"))
                case "inlineReference":
                    self._prose.append(f"`{_referenced_name(part)}`")
                case "textEditGroup" | "notebookEditGroup":
                    self._edit(part)
                case "toolInvocationSerialized" if not _EDIT_TOOL.search(part.tool_id):
                    self._tool(part)
        self._next_key()
        if request.is_canceled:
            recorder.interruption(self._key)
        else:
            recorder.error(self._key, text_at(request.result.error_details, "message"))
        recorder.say(
            f"{self._key}.recap", "recap", text_at(request.result.metadata.summary, "text"), "compaction"
        )
        counts = request, request.result.usage, request.result.metadata
        read = max(each.prompt_tokens for each in counts)
        written = max(each.completion_tokens or each.output_tokens for each in counts)
        recorder.usage(self._key, request.model_id.removeprefix("copilot/"), read, written)

    def _next_key(self) -> str:
        """End the reply so far, and return the key for what interrupts it."""
        self._steps += 1
        self._recorder.say(f"{self._key}.r{self._steps}", "reply", "".join(self._prose))
        self._prose.clear()
        return f"{self._key}.a{self._steps}"

    def _edit(self, part: ChatResponsePart) -> None:
        if self._prose and _LONE_FENCE.fullmatch(self._prose[-1]):
            self._prose.pop()
            self._in_edit_fence = True
        key, path = self._next_key(), _path(part.uri)
        pieces = [text_at(edit, "text") for group in part.edits for edit in objects(group)]
        replacements = self._asked_for(path) or [("", piece) for piece in pieces if piece.strip()]
        self._recorder.act(key, key, [actions.edit_call("edit", path, replacements)])
        self._recorder.result(key, "ok")

    def _asked_for(self, path: str) -> list[tuple[str, str]]:
        """The old and new text from the model's own call, if just one can have made this edit.

        The edit itself has only new text, with the unchanged lines around it.
        """
        groups = [part for part in self._request.response if part.edits and _path(part.uri) == path]
        rounds = self._request.result.metadata.tool_call_rounds
        calls = [json_object(call.arguments) for each in rounds for call in each.tool_calls]
        replacements = [
            (text_at(call, "oldString"), text_at(call, "newString"))
            for call in calls
            if "oldString" in call and portable(text_at(call, "filePath")) == portable(path)
        ]
        return replacements if len(groups) == len(replacements) == 1 else []

    def _tool(self, part: ChatResponsePart) -> None:
        recorder, key = self._recorder, self._next_key()
        data, details = part.tool_specific_data, json_object(part.result_details)
        outcome: Outcome = "ok" if part.is_complete else "unknown"
        output = data.result or "\n".join(text_at(each, "value") for each in objects(details.get("output")))
        if data.kind == "terminal":
            code = data.terminal_command_state.get("exitCode")
            outcome = "unknown" if code is None else exit_outcome(code)
            output = text_at(data.terminal_command_output, "text")
        if part.is_confirmed in _REFUSED:
            outcome = "refused"
        elif details.get("isError"):
            outcome = "failed"
        recorder.thread = safe_id(part.sub_agent_invocation_id)
        recorder.act(key, key, [_call(part)])
        recorder.result(key, outcome, output)
        recorder.thread = ""


def _call(part: ChatResponsePart) -> Call:
    tool, data = part.tool_id.removeprefix("copilot_") or "unknown", part.tool_specific_data
    match data.kind:
        case "terminal":
            return actions.command_action(
                tool, text_at(data.command_line, "userEdited", "original") or data.command
            ), ""
        case "todoList":
            return actions.task_list_action(tool, data.todo_list), ""
        case "subagent":
            return Action(tool, "delegate", data.description), data.prompt
        case "input":
            return actions.other_action(tool, json_object(data.raw_input)), ""
    shown = part.invocation_message
    message = shown if isinstance(shown, str) else text_at(json_object(shown), "value")
    if tool == "readFile" and (link := _LINK.search(message)):
        return Action(tool, "read", uri_path(link[1].partition("#")[0])), ""
    return Action(tool, "other", _LINK.sub(lambda link: uri_path(link[1]), message)), ""


def _path(uri: object) -> str:
    """A URI is written as text or as its parts."""
    return uri_path(uri if isinstance(uri, str) else text_at(json_object(uri), "path"))


def _referenced_name(part: ChatResponsePart) -> str:
    """Of a file, a place in a file, or a symbol."""
    fields = json_object(part.inline_reference)
    return (
        part.name or text_at(fields, "name") or base_name(_path(fields.get("uri") or part.inline_reference))
    )
