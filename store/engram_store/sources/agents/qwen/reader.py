"""Qwen Code's records as events."""

import re
from functools import cached_property
from typing import Any

from msgspec import Struct, field

from engram_store.model.records import Action
from engram_store.sources.actions import text_at
from engram_store.sources.agent import ReadCursor
from engram_store.sources.agents.gemini.tools import GeminiToolCall, result_half
from engram_store.sources.common import digest, global_key, moment, safe_id, tagged, without_spans
from engram_store.sources.decoding import LenientDecoder
from engram_store.sources.feed import open_feed
from engram_store.sources.lineage import TreeNode, prompt_above
from engram_store.sources.log_reader import LogReader

_TYPED_SUBTYPES = ("", "mid_turn_user_message", "realtime_message")
_REPORT_SUBTYPES = ("notification", "agent_message")
_HOOK_TAG = "qwen:user-prompt-submit-context"
_ATTACHED_FILES = "--- Content from referenced files ---"
_COMMAND_ECHO = re.compile(r"\ACommand: .*?\n(?=Directory: )", re.DOTALL)


class QwenFunction(Struct):
    id: str = ""
    name: str = ""
    args: Any = None
    response: dict[str, Any] = {}


class QwenPart(Struct, rename="camel"):
    text: str = ""
    thought: bool = False
    function_call: QwenFunction | None = None
    function_response: QwenFunction | None = None


class QwenMessage(Struct):
    parts: list[QwenPart] = []


class QwenUsage(Struct, rename="camel"):
    prompt_token_count: int = 0  # includes the cached ones
    candidates_token_count: int = 0
    cached_content_token_count: int = 0
    total_token_count: int = 0


class QwenPayload(Struct, rename="camel"):
    display_text: str = ""
    custom_title: str = ""
    title_source: str = ""
    compressed_history: list[QwenMessage] = []


class QwenRecord(Struct, rename="camel"):
    uuid: str = ""
    parent_uuid: str | None = None
    session_id: str = ""
    timestamp: str | float = ""
    type: str = ""
    subtype: str = ""
    provenance: str = ""
    cwd: str = ""
    git_branch: str = ""
    agent_id: str = ""
    is_sidechain: bool = False
    forked_from: dict[str, Any] = {}
    model: str = ""
    message: QwenMessage = field(default_factory=QwenMessage)
    usage_metadata: QwenUsage = field(default_factory=QwenUsage)
    tool_call_result: dict[str, Any] = {}
    system_payload: QwenPayload = field(default_factory=QwenPayload)


RECORD = LenientDecoder(QwenRecord)


class QwenReader(LogReader[QwenRecord]):
    agent = "qwen"

    def handle(self, line: QwenRecord) -> None:
        recorder = self.recorder
        recorder.at = moment(line.timestamp)
        recorder.thread = safe_id(line.agent_id or "subagent") if line.is_sidechain else ""
        if line.is_sidechain and line.session_id and "id" not in self.state["session"]:
            self.belong_to(line.session_id)
        parent = safe_id(text_at(line.forked_from, "sessionId"))
        self.learn(id=safe_id(line.session_id), cwd=line.cwd, branch=line.git_branch, forked_from=parent)
        key = global_key(line.uuid or digest(self.feed.raw.strip()), recorder.session.id)
        if not recorder.thread:
            self._note_branch(key, line)
        match line.type:
            case "user":
                self._user(key, line)
            case "assistant":
                self._assistant(key, line)
            case "tool_result":
                self._results(line)
            case "system":
                self._system(key, line)
            case other:
                recorder.unknown(key, other, self.feed.raw)

    def _note_branch(self, key: str, record: QwenRecord) -> None:
        previous, self.state["leaf"] = self.state.get("leaf", ""), record.uuid
        if previous and record.parent_uuid != previous and (record.subtype == "rewind" or _is_typed(record)):
            follows = prompt_above(self._tree, record.parent_uuid or "")
            if follows and follows != self.recorder.last_prompt:
                self.recorder.rewind(key, follows)

    @cached_property
    def _tree(self) -> dict[str, TreeNode]:
        """The whole file is read again for this, but only if it branches."""
        session_id = self.recorder.session.id
        with open_feed(self.feed.path, ReadCursor()) as feed:
            return {
                each.uuid: TreeNode(
                    each.parent_uuid or "", global_key(each.uuid, session_id) if _is_typed(each) else ""
                )
                for each in feed.records(RECORD)
            }

    def _user(self, key: str, record: QwenRecord) -> None:
        self.recorder.expect_messages()
        sent = without_spans(_text(record.message), f"<{_HOOK_TAG}>", f"</{_HOOK_TAG}>")
        text = record.system_payload.display_text or sent.partition(_ATTACHED_FILES)[0]
        if _is_typed(record) or record.is_sidechain:
            self.recorder.prompt(key, text)
        elif record.subtype in _REPORT_SUBTYPES:
            self.recorder.say(key, "notice", text, "task")

    def _assistant(self, key: str, record: QwenRecord) -> None:
        recorder, used = self.recorder, record.usage_metadata
        recorder.expect_messages()
        recorder.say(key, "reply", _text(record.message, separator=""))
        for number, part in enumerate(record.message.parts):
            if call := part.function_call:
                recorder.call(f"{key}.{number}", call.id or call.name, call.name, call.args)
        # Only the total says whether a provider counts thoughts among the candidates.
        written = max(used.candidates_token_count, used.total_token_count - used.prompt_token_count)
        cached = used.cached_content_token_count
        recorder.usage(key, record.model, used.prompt_token_count - cached, written, cached)

    def _results(self, record: QwenRecord) -> None:
        for response in filter(None, (part.function_response for part in record.message.parts)):
            status = text_at(record.tool_call_result, "status")
            status = status or ("error" if "error" in response.response else "success")
            output = _COMMAND_ECHO.sub("", text_at(response.response, "output", "error"))
            call = Action(kind="command" if response.name == "run_shell_command" else "other")
            half = result_half(GeminiToolCall(result=output, status=status), call)
            self.recorder.result(response.id or response.name, half.outcome, half.output)

    def _system(self, key: str, record: QwenRecord) -> None:
        payload = record.system_payload
        if record.subtype == "custom_title":
            self.recorder.title(
                payload.custom_title, "generated" if payload.title_source == "auto" else "custom"
            )
        elif record.subtype == "chat_compression":
            summaries = (tagged(_text(message), "state_snapshot") for message in payload.compressed_history)
            self.recorder.say(key, "recap", next(filter(None, summaries), ""), "compaction")


def _is_typed(record: QwenRecord) -> bool:
    is_persons = record.provenance in ("", "real_user") and not record.is_sidechain
    return record.type == "user" and record.subtype in _TYPED_SUBTYPES and is_persons


def _text(message: QwenMessage, separator: str = "\n") -> str:
    return separator.join(part.text for part in message.parts if part.text and not part.thought)
