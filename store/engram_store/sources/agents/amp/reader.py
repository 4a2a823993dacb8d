"""Amp's threads as events. Their `env` also holds a fingerprint of the device, which is not read."""

from pathlib import Path

from msgspec import Struct, field

from engram_store.model.records import Outcome, Session
from engram_store.sources.actions import text_at
from engram_store.sources.agent import ReadCursor, Records
from engram_store.sources.common import digest, moment, safe_id, uri_path
from engram_store.sources.content_blocks import (
    MessageBlock,
    MessageContent,
    block_texts,
    blocks_of,
    record_reply,
)
from engram_store.sources.decoding import LenientDecoder, json_object
from engram_store.sources.documents import read_objects
from engram_store.sources.recorder import NO_MESSAGE, Recorder, exit_outcome

_OUTCOMES: dict[str, Outcome] = {
    "done": "ok",
    "error": "failed",
    "cancelled": "refused",
    "rejected-by-user": "refused",
}


class AmpUsage(Struct, rename="camel"):
    model: str = ""
    input_tokens: int = 0
    output_tokens: int = 0
    cache_read_input_tokens: int = 0
    cache_creation_input_tokens: int = 0
    timestamp: str | float = ""


class AmpMeta(Struct, rename="camel"):
    sent_at: str | float = ""


class AmpMessage(Struct):
    role: str = ""
    content: MessageContent = ""
    meta: AmpMeta = field(default_factory=AmpMeta)
    usage: AmpUsage = field(default_factory=AmpUsage)


class AmpRepository(Struct):
    url: str = ""
    ref: str = ""


class AmpTree(Struct):
    uri: str = ""
    repository: AmpRepository = field(default_factory=AmpRepository)


class AmpEnvironment(Struct):
    initial: "AmpEnvironment | None" = None
    trees: list[AmpTree] = []


class AmpThread(Struct):
    id: str = ""
    title: str = ""
    created: str | float = ""
    main_thread_id: str = field(default="", name="mainThreadID")  # of a subagent
    env: AmpEnvironment = field(default_factory=AmpEnvironment)
    messages: list[AmpMessage] | None = None


_THREAD = LenientDecoder(AmpThread)


def read_threads(path: Path, cursor: ReadCursor) -> Records:
    for thread in read_objects(path, cursor, _THREAD):
        own_id = safe_id(thread.id or path.stem)
        recorder = Recorder(_session(thread, own_id, path), chained=True)
        recorder.at, recorder.thread = moment(thread.created), own_id if thread.main_thread_id else ""
        _record(recorder, own_id, thread.messages or [])
        if recorder.has_messages:
            recorder.title(thread.title)
        elif thread.messages != []:
            cursor.skip(path, NO_MESSAGE)
        yield from recorder.records()


def _session(thread: AmpThread, own_id: str, path: Path) -> Session:
    tree = next(iter((thread.env.initial or thread.env).trees), AmpTree())
    return Session(
        safe_id(thread.main_thread_id) or own_id,
        "amp",
        uri_path(tree.uri),
        tree.repository.ref.removeprefix("refs/heads/"),
        tree.repository.url,
        transcript="" if thread.main_thread_id else str(path),
    )


def _record(recorder: Recorder, own_id: str, messages: list[AmpMessage]) -> None:
    """Keys count from each prompt: when the person edits one, the messages after it are replaced."""
    turn, step = own_id, 0
    for message in messages:
        recorder.at = moment(message.meta.sent_at) or moment(message.usage.timestamp) or recorder.at
        step += 1
        if message.role == "user" and (typed := "\n".join(block_texts(message.content))):
            turn, step = f"{own_id}:{digest(f'{message.meta.sent_at or turn} {typed}')}", 0
            recorder.prompt(turn, typed)
        key, used = f"{turn}.{step}", message.usage
        if message.role == "assistant":
            record_reply(recorder, key, message.content)
            cached = used.cache_read_input_tokens, used.cache_creation_input_tokens
            recorder.usage(key, used.model, used.input_tokens, used.output_tokens, *cached)
        for block in blocks_of(message.content):
            if block.type == "tool_result":
                _result(recorder, block)
            elif block.type == "summary":
                recorder.say(
                    f"{key}.recap", "recap", text_at(json_object(block.summary), "summary"), "compaction"
                )


def _result(recorder: Recorder, block: MessageBlock) -> None:
    outcome, result = _OUTCOMES.get(text_at(block.run, "status"), "unknown"), block.run.get("result")
    if isinstance(result, dict):
        outcome = exit_outcome(result.get("exitCode")) if outcome == "ok" else outcome
        output = text_at(result, "output", "content")
    elif isinstance(result, list):
        output = "\n".join(line for line in result if isinstance(line, str))
    else:
        output = text_at(block.run, "result")
    recorder.result(
        block.amp_call_id, outcome, output or text_at(json_object(block.run.get("error")), "message")
    )
