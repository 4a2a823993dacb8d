"""Droid's lines as events."""

import re

from msgspec import Struct, field

from engram_store.sources.common import (
    digest,
    first_line,
    global_key,
    moment,
    safe_id,
    without_injections,
    without_spans,
)
from engram_store.sources.content_blocks import (
    MessageBlock,
    MessageContent,
    block_texts,
    blocks_of,
    output_text,
    record_reply,
)
from engram_store.sources.decoding import LenientDecoder, json_object
from engram_store.sources.documents import sidecar_bytes
from engram_store.sources.log_reader import LogReader
from engram_store.sources.streams import read_head

# `todo_state` repeats the last TodoWrite call.
_NOISE = frozenset({"todo_state", "session_end", "agent_turn_outcome"})
_UNTITLED = "New Session"
_INTERRUPTIONS = ("Request cancelled by user", "Request interrupted by user")
_REFUSAL = re.compile(r"(?:Error: )?Tool execution (?:was )?(?:cancelled|rejected|denied)")
_EXIT_CODE = re.compile(r"\[Process exited with code (-?\d{1,10})\]\s*\Z")


class DroidMessage(Struct):
    role: str = ""
    content: MessageContent = ""
    visibility: str = ""  # "llm_only" for injected context, "user_only" for hooks' output and status lines


class DroidLine(Struct, rename="camel"):
    type: str = ""
    id: str = ""
    timestamp: str | float = ""
    message: DroidMessage = field(default_factory=DroidMessage)
    summary_text: str = ""

    cwd: str = ""
    title: str = ""
    session_title: str = ""
    is_session_title_manually_set: bool = False
    calling_session_id: str = ""  # of a subagent


class DroidTokens(Struct, rename="camel"):
    input_tokens: int = 0
    output_tokens: int = 0
    cache_read_tokens: int = 0
    cache_creation_tokens: int = 0


class DroidSettings(Struct, rename="camel"):
    model: str = ""
    token_usage: DroidTokens = field(default_factory=DroidTokens)


LINE = LenientDecoder(DroidLine)
_SETTINGS = LenientDecoder(DroidSettings)


class DroidReader(LogReader[DroidLine]):
    agent = "droid"

    def handle(self, line: DroidLine) -> None:
        recorder = self.recorder
        recorder.at, recorder.thread = moment(line.timestamp), self.state.get("thread", "")
        key = global_key(line.id or digest(self.feed.raw.strip()), recorder.thread or recorder.session.id)
        match line.type:
            case "session_start":
                self.learn(id=safe_id(line.id), cwd=line.cwd)
                if line.calling_session_id:
                    self.state["thread"] = safe_id(line.id)
                    self.belong_to(line.calling_session_id)
            case "message" if line.message.visibility != "user_only":
                self._message(key, line.message)
            case "compaction_state":
                recorder.say(key, "recap", line.summary_text, "compaction")
            case other if other not in _NOISE and other != "message":
                recorder.unknown(key, other, self.feed.raw)

    def finish(self) -> None:
        """Droid rewrites the header when the title changes, and keeps only totals of tokens."""
        if "at" not in self.state:
            return
        recorder, path = self.recorder, self.feed.path
        recorder.at, recorder.thread = self.state["at"], self.state.get("thread", "")
        header = LINE.read(first_line(read_head(path))) or DroidLine()
        title = next(
            (each for each in (header.session_title, header.title) if each not in ("", _UNTITLED)), ""
        )
        recorder.title(title, "custom" if header.is_session_title_manually_set else "generated")
        settings = _SETTINGS.read(sidecar_bytes(path.with_suffix(".settings.json"))) or DroidSettings()
        used = settings.token_usage
        counts = used.input_tokens, used.output_tokens, used.cache_read_tokens, used.cache_creation_tokens
        recorder.usage(f"{recorder.thread or recorder.session.id}:total", settings.model, *counts)

    def _message(self, key: str, message: DroidMessage) -> None:
        recorder = self.recorder
        for block in blocks_of(message.content):
            if block.type == "tool_result":
                self._result(block)
        if message.visibility == "llm_only":
            return
        recorder.expect_messages()
        self.state.setdefault("at", recorder.at)
        if message.role == "assistant":
            record_reply(recorder, key, message.content)
        elif (typed := _typed(message.content)) in _INTERRUPTIONS:
            recorder.interruption(key)
        elif message.role == "user":
            recorder.prompt(key, typed)

    def _result(self, block: MessageBlock) -> None:
        output = output_text(block.content)
        failed = block.is_error or (output.startswith("{") and json_object(output).get("success") is False)
        if code := _EXIT_CODE.search(output):
            failed, output = failed or int(code[1]) != 0, output[: code.start()]
        if _REFUSAL.match(output):
            self.recorder.result(block.tool_use_id, "refused")
        else:
            self.recorder.result(block.tool_use_id, "failed" if failed else "ok", output)


def _typed(content: MessageContent) -> str:
    """An attached file is a further block, after what the person typed."""
    bare = (
        without_spans(text, "<system-notification>", "</system-notification>")
        for text in block_texts(content)
    )
    texts = list(filter(None, map(without_injections, bare)))
    return "\n".join([*texts[:1], *(text for text in texts[1:] if not text.startswith("Contents of "))])
