"""Copilot CLI's lines as events."""

import re
from functools import cached_property
from typing import Any

from msgspec import Struct, field

from engram_store.model.records import Outcome
from engram_store.sources.actions import remember, text_at
from engram_store.sources.common import digest, global_key, moment, safe_id, tagged
from engram_store.sources.decoding import LenientDecoder
from engram_store.sources.documents import sidecar_bytes
from engram_store.sources.log_reader import LogReader

# Of these families, only the types that `handle` names hold anything of the conversation.
_KNOWN_FAMILIES = (
    "assistant.",
    "system.",
    "subagent.",
    "tool.",
    "hook.",
    "permission.",
    "skill.",
)
_INJECTED = ("<skill-context", "<system_reminder>", "<system_notification>")
_EXIT_CODE = re.compile(r"<(?:shellId: \S{1,80} completed|exited) with exit code (-?\d{1,10})>\s*\Z")


class CopilotTokens(Struct, rename="camel"):
    input_tokens: int = 0  # includes the cached ones
    output_tokens: int = 0
    cache_read_tokens: int = 0
    cache_write_tokens: int = 0


class CopilotMetrics(Struct):
    usage: CopilotTokens = field(default_factory=CopilotTokens)


class CopilotData(Struct, rename="camel"):
    session_id: str = ""
    context: dict[str, Any] = {}
    content: str = ""
    source: str = ""  # of a user message that is not the person's
    is_autopilot_continuation: bool = False
    parent_tool_call_id: str = ""  # of a subagent's line, in older versions
    model: str = ""
    new_model: str = ""
    output_tokens: int = 0
    tool_call_id: str = ""
    tool_name: str = ""
    arguments: Any = None
    success: bool = True
    result: dict[str, Any] = {}
    error: dict[str, Any] = {}
    message: str = ""
    title: str = ""
    summary: str = ""
    summary_content: str = ""
    up_to_event_id: str = ""
    model_metrics: dict[str, CopilotMetrics] = {}


class CopilotLine(Struct, rename="camel"):
    type: str = ""
    id: str = ""
    timestamp: str | float = ""
    agent_id: str = ""
    data: CopilotData = field(default_factory=CopilotData)


LINE = LenientDecoder(CopilotLine)


class CopilotReader(LogReader[CopilotLine]):
    agent = "copilot"
    chained = True

    def handle(self, line: CopilotLine) -> None:
        recorder, data = self.recorder, line.data
        recorder.at, recorder.thread = (
            moment(line.timestamp),
            safe_id(line.agent_id or data.parent_tool_call_id),
        )
        if "id" not in self.state["session"]:
            self._introduce(data)
        key = global_key(line.id or digest(self.feed.raw.strip()), recorder.session.id)
        match line.type:
            case "user.message":
                self._user(key, data)
            case "assistant.message":
                self._assistant(key, data)
            case "tool.execution_start":
                recorder.call(key, data.tool_call_id, data.tool_name, data.arguments)
            case "tool.execution_complete":
                self._result(data)
            case other if other.startswith("session."):
                self._session_event(key, other, data)
            case "system.notification":
                recorder.say(key, "notice", tagged(data.content, "system_notification"), "task")
            case "abort":
                recorder.interruption(key)
            case other if not other.startswith(_KNOWN_FAMILIES):
                recorder.unknown(key, other, self.feed.raw)

    def _session_event(self, key: str, name: str, data: CopilotData) -> None:
        recorder = self.recorder
        match name:
            case "session.model_change":
                self.state["model"] = data.new_model
            case "session.title_changed":
                recorder.title(data.title)
            case "session.task_complete":
                recorder.say(key, "reply", data.summary)
            case "session.compaction_complete":
                recorder.say(key, "recap", data.summary_content, "compaction")
            case "session.snapshot_rewind":
                removed = global_key(data.up_to_event_id, recorder.session.id)
                if follows := self.state.get("before", {}).get(removed):
                    recorder.rewind(key, follows)
            case "session.error":
                recorder.error(key, data.message)
            case "session.shutdown":
                self._shutdown(key, data.model_metrics)

    def finish(self) -> None:
        self.recorder.thread = ""
        if "prompt" in self.state:
            label = "custom" if self._workspace.get("user_named") == "true" else "generated"
            self.recorder.title(text_at(self._workspace, "name", "summary"), label)

    @cached_property
    def _workspace(self) -> dict[str, Any]:
        if not (written := sidecar_bytes(self.feed.path.with_name("workspace.yaml"))):
            return {}
        import yaml

        try:
            fields = yaml.load(written, yaml.BaseLoader)
        except (yaml.YAMLError, RecursionError):
            return {}
        return fields if isinstance(fields, dict) else {}

    def _introduce(self, start: CopilotData) -> None:
        path, place = self.feed.path, start.context or self._workspace
        repository, host = text_at(place, "repository"), text_at(place, "repositoryHost") or "github.com"
        self.learn(
            id=safe_id(start.session_id or (path.parent.name if path.stem == "events" else path.stem)),
            cwd=text_at(place, "cwd"),
            branch=text_at(place, "branch"),
            remote=f"https://{host}/{repository}" if repository else "",
        )

    def _user(self, key: str, data: CopilotData) -> None:
        recorder = self.recorder
        recorder.expect_messages()
        is_automatic = data.source not in ("", "user") or data.is_autopilot_continuation
        if not data.content.startswith(_INJECTED) and (recorder.thread or not is_automatic):
            remember(self.state.setdefault("before", {}), key, recorder.last_prompt)
            recorder.prompt(key, data.content)

    def _assistant(self, key: str, data: CopilotData) -> None:
        recorder = self.recorder
        recorder.expect_messages()
        recorder.say(key, "reply", data.content)
        recorder.usage(key, data.model or self.state.get("model", ""), 0, data.output_tokens)
        self.state["written"] = self.state.get("written", 0) + data.output_tokens
        if recorder.thread and data.content:
            remember(self.state.setdefault("answered", {}), digest(recorder.thread), True)

    def _result(self, data: CopilotData) -> None:
        output = text_at(data.result, "content") or text_at(data.error, "message")
        outcome: Outcome = "ok" if data.success else "failed"
        if code := _EXIT_CODE.search(output):
            outcome, output = "failed" if int(code[1]) else outcome, output[: code.start()]
        if text_at(data.error, "code") in ("denied", "rejected"):
            outcome = "refused"
        result = self.recorder.result(data.tool_call_id, outcome, output)
        if self.state.get("answered", {}).pop(digest(thread := safe_id(data.tool_call_id)), False):
            result.subagent, result.output = thread, ""

    def _shutdown(self, key: str, metrics: dict[str, CopilotMetrics]) -> None:
        """Input is counted only here. After a resume some versions count on, and others start again."""
        totals = {
            model: [used.input_tokens, used.output_tokens, used.cache_read_tokens, used.cache_write_tokens]
            for model, used in ((model, each.usage) for model, each in metrics.items())
        }
        if not totals:
            return
        earlier, counted = self.state.get("totals", {}), self.state.pop("written", 0)
        growth = sum(each[1] for each in totals.values()) - sum(each[1] for each in earlier.values())
        for model, counts in totals.items():
            before = earlier.get(model, [0] * 4) if growth >= counted else [0] * 4
            read, written, cache_read, cache_write = (
                new - old for new, old in zip(counts, before, strict=True)
            )
            uncached, uncounted = read - cache_read - cache_write, 0 if counted else written
            self.recorder.usage(f"{key}.{digest(model)}", model, uncached, uncounted, cache_read, cache_write)
        self.state["totals"] = totals
