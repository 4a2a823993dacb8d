"""Gemini CLI's messages as events. Both layouts hold the same messages."""

from collections.abc import Iterable, Iterator

from msgspec import Struct, field

from engram_store.model.records import SESSION_START, Event, EventKind, Session
from engram_store.sources.agents.gemini import project, tools
from engram_store.sources.common import (
    digest,
    global_key,
    moment,
    safe_id,
    tagged,
    title_event,
    token_usage,
    unknown_event,
    without_injections,
    without_own_output,
)
from engram_store.sources.decoding import LenientDecoder, encode
from engram_store.sources.feed import Feed
from engram_store.sources.impostors import impostor
from engram_store.sources.lineage import TurnStack
from engram_store.sources.restoring import RESTORED_ID, TITLE_PREFIX, restored_from

_CONTEXT = ("<session_context>", "This is the Gemini CLI. We are setting up the context")
_INJECTED = ("System: Please continue.", "<hook_context>")
_SCRIPTED_REPLIES = ("Got it. Thanks for the context!", "Got it. Thanks for the additional context!")
_ATTACHED_FILES = "--- Content from referenced files ---"


class GeminiPart(Struct):
    text: str = ""
    thought: bool = False


class GeminiTokens(Struct):
    input: int = 0  # includes the cached ones
    output: int = 0
    cached: int = 0
    thoughts: int = 0
    tool: int = 0


class GeminiEntry(Struct, rename="camel"):
    """A message, a header, an update of the header, or in the older layout a whole session."""

    id: str = ""
    type: str = ""
    timestamp: str | float = ""
    content: str | list[GeminiPart | str] = ""
    display_content: str | list[GeminiPart | str] = ""
    model: str = ""
    tokens: GeminiTokens | None = None
    tool_calls: list[tools.GeminiToolCall] = []

    session_id: str = ""
    project_hash: str = ""
    start_time: str | float = ""
    summary: str = ""
    messages: "list[GeminiEntry]" = []
    update: "GeminiEntry | None" = field(default=None, name="$set")
    rewind_to: str = field(default="", name="$rewindTo")  # the first message that is taken back


ENTRY = LenientDecoder(GeminiEntry)


class GeminiReader:
    """Messages that a rewind or a compression removed from Gemini's context are kept."""

    def __init__(self, feed: Feed, is_rewritten: bool = False) -> None:
        """The older layout is rewritten without the rewound turns, so its prompts name the one before."""
        self._is_rewritten = is_rewritten
        self._turns = TurnStack(feed.cursor.state)
        self._feed = feed
        self._state = feed.cursor.state
        feed.cursor.state.setdefault("ignored", True)

    def read(self, entries: Iterable[GeminiEntry]) -> Iterator[Session | Event]:
        if "id" in self._state:
            yield self._session()
        for line in entries:
            entry = line.update or line
            if "id" not in self._state:
                self._introduce(entry)
                yield self._session()
            if line.rewind_to and not self._state["thread"]:
                yield from self._rewind(global_key(line.rewind_to, self._state["id"]))
            for message in [entry] if entry.id or entry.type else entry.messages:
                yield from self._records(message, self._feed.raw if message is line else b"")
            if entry.summary and not (self._state["thread"] or entry.summary.startswith(TITLE_PREFIX)):
                yield title_event(self._state["id"], "generated", entry.summary)
        if self._feed.cursor.skipped:
            self._state["ignored"] = False

    def _introduce(self, header: GeminiEntry) -> None:
        path = self._feed.path
        own = safe_id(header.session_id or path.stem)
        parent = safe_id(path.parent.name) if path.parent.parent.name == "chats" else ""
        self._state.update(id=parent or own, thread=own if parent else "", started=moment(header.start_time))
        self._state.update(
            project=safe_id(header.project_hash), cwd=project.registered_root(path, header.project_hash)
        )

    def _session(self) -> Session:
        transcript = "" if self._state["thread"] else str(self._feed.path)
        return Session(
            self._state["id"],
            "gemini",
            self._state["cwd"],
            forked_from=self._state.get("origin", ""),
            transcript=transcript,
        )

    def _records(self, message: GeminiEntry, raw: bytes) -> Iterator[Session | Event]:
        if not self._state["cwd"] and self._learn_cwd(message):
            yield self._session()
        if not message.id.startswith(RESTORED_ID):
            yield from self._message(message, raw)
        elif origin := restored_from(_text(message.content)):
            self._state["origin"] = origin
            yield self._session()

    def _rewind(self, first: str) -> Iterator[Event]:
        keys = self._turns.keys
        if first in keys:
            yield self._turns.rewind(len(keys) - keys.index(first), f"{first}.rewind", 0.0)

    def _learn_cwd(self, message: GeminiEntry) -> bool:
        text = _text(message.content)
        roots = [project.announced_root(text)] if text.startswith(_CONTEXT) else []
        roots += (
            project.hashed_root(tools.path_of(call), self._state["project"]) for call in message.tool_calls
        )
        self._state["cwd"] = next(filter(None, roots), "")
        return bool(self._state["cwd"])

    def _message(self, message: GeminiEntry, raw: bytes) -> Iterator[Event]:
        thread, at = self._state["thread"], moment(message.timestamp) or self._state["started"]
        key = global_key(message.id or digest(encode(message)), thread or self._state["id"])
        kind, label, text = _classify(message)
        if kind in ("reply", "unknown") or (kind == "prompt" and text):
            self._state["ignored"] = False
        if kind == "unknown":
            yield unknown_event(key, at, message.type, raw or encode(message), thread)
        elif text and kind == "prompt" and not thread:
            previous = self._turns.keys[-1] if self._turns.keys else SESSION_START
            yield Event(key, kind, at, text, follows=previous if self._is_rewritten else "")
            self._turns.push(key)
        elif text:
            yield Event(key, "brief" if thread and kind == "prompt" else kind, at, text, label, thread)
        for number, call in enumerate(message.tool_calls):
            call_key = f"{key}.{digest(call.id)[:8] if call.id else number}"
            action, text = tools.call_half(call, self._state["cwd"])
            yield Event(call_key, "action", at, without_own_output(text), thread=thread, action=action)
            yield Event(call_key, "action", at, thread=thread, action=tools.result_half(call, action))
        if used := message.tokens:
            usage = token_usage(
                message.model,
                used.input + used.tool - used.cached,
                used.output + used.thoughts,
                used.cached,
                0,
            )
            yield Event(f"{key}.usage", "usage", at, thread=thread, usage=usage)


def _classify(message: GeminiEntry) -> tuple[EventKind, str, str]:
    """The kind, label and text of a message. Noise has no text."""
    text = without_injections(_text(message.content))
    match message.type:
        case "user" if text.startswith((*_CONTEXT, *_INJECTED)):
            return "prompt", "", ""
        case "user" if text.startswith(("<state_snapshot>", "<scratchpad>")) and "</state_snapshot>" in text:
            return "recap", "compaction", tagged(text, "state_snapshot")
        case "user":
            typed = without_injections(_text(message.display_content)) or text.partition(_ATTACHED_FILES)[0]
            return impostor(typed.strip()) or ("prompt", "", typed.strip())
        case "gemini":
            return "reply", "", "" if text in _SCRIPTED_REPLIES else text
        case "error":
            return "notice", "error", text.partition("\n")[0]
        case "info" | "warning":
            return "notice", "interrupt", text if text == "Request cancelled." else ""
    return "unknown", "", ""


def _text(content: str | list[GeminiPart | str]) -> str:
    if isinstance(content, str):
        return content
    parts = (GeminiPart(part) if isinstance(part, str) else part for part in content)
    return "\n".join(part.text for part in parts if part.text and not part.thought)
