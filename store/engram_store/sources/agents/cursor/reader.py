"""Cursor's agent transcripts as events. They have no ids, results, tokens or working directory."""

import os
import re
from collections import Counter
from contextlib import suppress
from datetime import datetime, timedelta, timezone
from pathlib import Path

from msgspec import Struct, field

from engram_store.model.records import Session
from engram_store.sources.actions import text_at
from engram_store.sources.agent import ReadCursor, Records
from engram_store.sources.agents.cursor.database import holds_chat
from engram_store.sources.common import digest, safe_id, tagged
from engram_store.sources.content_blocks import MessageContent, block_texts, blocks_of
from engram_store.sources.decoding import LenientDecoder, json_object
from engram_store.sources.feed import open_feed
from engram_store.sources.recorder import Recorder

_TIMESTAMP = re.compile(
    r"<timestamp>\w+, (\w{3})\w* (\d\d?, \d{4}),? (?:at )?(\d\d?:\d\d)\s([AP]M)"
    r" \(UTC(?:([+-])(\d\d?)(?::(\d\d))?)?\)"
)
_HIDDEN_THOUGHTS = "[REDACTED]"
_MAX_PATH = 1024


class CursorMessage(Struct):
    content: MessageContent = ""


class CursorLine(Struct):
    type: str = ""
    role: str = ""
    message: CursorMessage = field(default_factory=CursorMessage)


_LINE = LenientDecoder(CursorLine)


def read_transcript(path: Path, cursor: ReadCursor, editor_database: Path) -> Records:
    own_id, is_subagent = safe_id(path.stem), path.parent.name == "subagents"
    if holds_chat(editor_database, own_id):  # the database has more of it
        return
    with open_feed(path, cursor) as feed:
        lines = [line for line in feed.records(_LINE) if line.type != "turn_ended"]
    session_id = safe_id(path.parent.parent.name) if is_subagent else own_id
    session = Session(session_id, "cursor", _folder(path, lines), transcript="" if is_subagent else str(path))
    recorder = Recorder(session, chained=True)
    recorder.thread = own_id if is_subagent else ""
    times = [_sent_at(line) for line in lines]
    recorder.at = next(filter(None, times), path.stat().st_mtime)
    turn, step, repeats = own_id, 0, Counter[str]()
    for line, sent_at in zip(lines, times, strict=True):
        recorder.at, step = sent_at or recorder.at, step + 1
        if line.role == "assistant":
            _reply(recorder, f"{turn}.{step}", line.message.content)
        elif line.role == "user" and (typed := _typed(line.message.content)):
            # Keys count from each prompt, so that none passes to another turn when one is edited away.
            name = digest(f"{sent_at} {typed}")
            repeats[name] += 1
            turn, step = f"{own_id}:{name}.{repeats[name]}", 0
            recorder.prompt(turn, typed)
    cursor.state["ignored"] = not lines
    yield from recorder.records()


def _typed(content: MessageContent) -> str:
    """The query after a system notification is Cursor's own, as is a message of tags with no query."""
    text = "\n".join(block_texts(content)).strip()
    context, has_query, _ = text.partition("<user_query>")
    if not has_query:
        return "" if re.match(r"<[a-z_]+>", text) else text
    return "" if "<system_notification>" in context else tagged(text, "user_query")


def _reply(recorder: Recorder, key: str, content: MessageContent) -> None:
    for number, block in enumerate(blocks_of(content)):
        if block.type == "text":
            recorder.say(f"{key}.{number}", "reply", block.text.rstrip().removesuffix(_HIDDEN_THOUGHTS))
        elif block.type == "tool_use":
            [(action, _), *_] = recorder.call(f"{key}.{number}", key, block.name, block.input)
            # With no results to go by, anything but a command is taken to have worked.
            recorder.result(key, "unknown" if action.kind in ("command", "git") else "ok")


def _sent_at(line: CursorLine) -> float:
    """From prose such as `Friday, Jul 3, 2026, 3:36 PM (UTC+2)`. 0 if there is none."""
    context = "".join(block_texts(line.message.content)).partition("<user_query>")[0]
    if line.role == "user" and (found := _TIMESTAMP.search(context)):
        *words, sign, hours, minutes = found.groups()
        offset = timedelta(hours=int(hours or 0), minutes=int(minutes or 0))
        with suppress(ValueError):
            zone = timezone(-offset if sign == "-" else offset)
            return datetime.strptime(" ".join(words), "%b %d, %Y %I:%M %p").replace(tzinfo=zone).timestamp()
    return 0.0


def _folder(transcript: Path, lines: list[CursorLine]) -> str:
    """The project's slug cannot be decoded, but a path can be tested against it."""
    slug = next((up.parent.name.lower() for up in transcript.parents if up.name == "agent-transcripts"), "")
    if not slug:
        return ""
    for block in (block for line in lines for block in blocks_of(line.message.content)):
        path = text_at(json_object(block.input), "path", "working_directory", "target_directory")[:_MAX_PATH]
        for separator in re.finditer(r"[/\\]|$", path):
            if _slug(folder := path[: separator.start()]) == slug:
                return folder
    root = Path(f"{slug[0].upper()}:/" if os.name == "nt" else "/")
    return _folder_on_disk(root, slug)


def _folder_on_disk(parent: Path, slug: str) -> str:
    with suppress(OSError):
        for child in sorted(parent.iterdir()):
            own = _slug(str(child))
            if own == slug and child.is_dir():
                return str(child)
            is_on_the_way = slug.startswith(f"{own}-") and own != _slug(str(parent))
            if is_on_the_way and (found := _folder_on_disk(child, slug)):
                return found
    return ""


def _slug(path: str) -> str:
    return re.sub(r"[^a-z0-9]+", "-", path.lower()).strip("-")
