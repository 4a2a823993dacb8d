"""The messages of a Cline session as events."""

import re
from functools import partial
from pathlib import Path
from typing import Any

from msgspec import Struct, field

from engram_store.model.records import Outcome, Session
from engram_store.sources.actions import objects, text_at
from engram_store.sources.agent import ReadCursor, Records
from engram_store.sources.agents.cline import MESSAGES_ENDING
from engram_store.sources.common import digest, moment, safe_id, without_spans
from engram_store.sources.content_blocks import (
    MessageBlock,
    MessageContent,
    block_texts,
    blocks_of,
    output_text,
    record_reply,
)
from engram_store.sources.decoding import LenientDecoder
from engram_store.sources.documents import read_objects, sidecar_bytes
from engram_store.sources.lineage import ForkPoint, author_id, fork_points
from engram_store.sources.recorder import NO_MESSAGE, Recorder

_WRAPPER = re.compile(r"</?user_(?:input|command)\b[^<>\n]{0,200}>")
_INJECTED = ("[SYSTEM]", "<hook_context", "<environment_details>")
_REFUSAL = re.compile(r"(?i)(?:denied|rejected) by (?:the )?user|user (?:denied|rejected)")


class ClineMetrics(Struct, rename="camel"):
    input_tokens: int = 0  # includes the cached ones
    output_tokens: int = 0
    cache_read_tokens: int = 0
    cache_write_tokens: int = 0


class ClineMessage(Struct, rename="camel"):
    id: str = ""
    role: str = ""
    ts: str | float = ""
    content: MessageContent = ""
    model_info: dict[str, Any] = {}
    metrics: ClineMetrics = field(default_factory=ClineMetrics)
    metadata: dict[str, Any] = {}


class ClineMessages(Struct, rename="camel"):
    session_id: str = ""
    messages: list[ClineMessage] | None = None


class ClineFork(Struct, rename="camel"):
    forked_from_session_id: str = ""
    forked_at: str | float = ""


class ClineMetadata(Struct):
    title: str = ""
    fork: ClineFork = field(default_factory=ClineFork)


class ClineManifest(Struct):
    session_id: str = ""
    cwd: str = ""
    started_at: str | float = ""
    metadata: ClineMetadata = field(default_factory=ClineMetadata)


_MESSAGES = LenientDecoder(ClineMessages)
_MANIFEST = LenientDecoder(ClineManifest)
_RESULTS: LenientDecoder[Any] = LenientDecoder(list[Any] | dict[str, Any])


def read_session(path: Path, cursor: ReadCursor) -> Records:
    name, folder = path.name.removesuffix(MESSAGES_ENDING), path.parent
    # A subagent's or a teammate's messages lie in the folder of the session that started it.
    is_subagent = name != folder.name and (folder / f"{folder.name}{MESSAGES_ENDING}").exists()
    manifest = _manifest(folder, folder.name if is_subagent else name)
    for file in read_objects(path, cursor, _MESSAGES):
        session_id = safe_id(folder.name if is_subagent else manifest.session_id or file.session_id or name)
        forks = [] if is_subagent else fork_points(session_id, partial(_fork_point, folder.parent))
        parent_id, transcript = forks[0].parent_id if forks else "", "" if is_subagent else str(path)
        recorder = Recorder(
            Session(session_id, "cline", manifest.cwd, forked_from=parent_id, transcript=transcript),
            chained=True,
        )
        recorder.at, recorder.thread = moment(manifest.started_at), safe_id(name) if is_subagent else ""
        for number, message in enumerate(file.messages or []):
            recorder.at = moment(message.ts) or recorder.at
            author = author_id(session_id, forks, moment(message.ts))
            own = message.id or f"{message.ts or number} {message.role} {block_texts(message.content)}"
            _message(recorder, f"{author}:{digest(recorder.thread + own)}", message)
        if recorder.has_messages:
            recorder.title(manifest.metadata.title)
        elif file.messages != []:
            cursor.skip(path, NO_MESSAGE)
        yield from recorder.records()


def _manifest(folder: Path, name: str) -> ClineManifest:
    return _MANIFEST.read(sidecar_bytes(folder / f"{name}.json")) or ClineManifest()


def _fork_point(sessions: Path, session_id: str) -> ForkPoint | None:
    manifest = _manifest(sessions / session_id, session_id)
    fork = manifest.metadata.fork
    if not fork.forked_from_session_id:
        return None
    return ForkPoint(safe_id(fork.forked_from_session_id), moment(fork.forked_at or manifest.started_at))


def _message(recorder: Recorder, key: str, message: ClineMessage) -> None:
    kind, shown_as = text_at(message.metadata, "kind"), text_at(message.metadata, "displayRole")
    texts = block_texts(message.content)
    for block in blocks_of(message.content):
        if block.type == "tool_result":
            recorder.results(block.tool_use_id, _results(block))
    if kind == "compaction_summary":
        recorder.say(key, "recap", "\n".join(texts).removeprefix("Context summary:"), "compaction")
    elif shown_as == "error":
        recorder.error(key, "\n".join(texts))
    elif shown_as in ("system", "status") or kind.endswith(("_notice", "_reminder")):
        return
    elif message.role == "user":
        typed = "\n".join(text for text in texts if not text.startswith(_INJECTED))
        typed = _WRAPPER.sub("", without_spans(typed, "<mode_notice>", "</mode_notice>")).strip()
        recorder.prompt(key, "" if typed.startswith(_INJECTED) else typed)
    elif message.role == "assistant":
        record_reply(recorder, key, message.content)
        used = message.metrics
        cached = used.cache_read_tokens, used.cache_write_tokens
        model = text_at(message.model_info, "id")
        recorder.usage(key, model, used.input_tokens - sum(cached), used.output_tokens, *cached)


def _results(block: MessageBlock) -> list[tuple[Outcome, str]]:
    """A result has an entry for each command or file of its call, perhaps as JSON in a string."""
    content = _RESULTS.read(block.content) if isinstance(block.content, str) else block.content
    entries = objects(content if isinstance(content, list) else [content])
    results = [
        _result(entry.get("success") is False, text_at(entry, "result"), text_at(entry, "error"))
        for entry in entries
        if "success" in entry
    ]
    output = output_text(block.content)
    return results or [_result(True, "", output) if block.is_error else _result(False, output, "")]


def _result(failed: bool, output: str, error: str) -> tuple[Outcome, str]:
    if _REFUSAL.search(error, endpos=200):
        return "refused", ""
    return "failed" if failed else "ok", f"{output}\n{error}"
