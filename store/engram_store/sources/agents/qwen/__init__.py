"""Qwen Code: a JSONL log for each session, with Claude Code's envelope around Gemini's parts."""

import re
from pathlib import Path

from engram_store.sources.agent import (
    Agent,
    Format,
    ReadCursor,
    Records,
    folder_from_environment,
    path_from_environment,
)
from engram_store.sources.common import first_line, has_keys

_MESSAGE = re.compile(rb'"message"\s*:\s*\{(\s*(?:"role"\s*:\s*"\w+"\s*,\s*)?"parts"\s*:)?')


def _detect(path: Path, head: bytes) -> bool:
    first_message = _MESSAGE.search(head)
    has_parts = bool(first_message and first_message[1])
    return has_keys(head, "parentUuid") and (has_parts or has_keys(first_line(head), "systemPayload"))


def _read(path: Path, cursor: ReadCursor) -> Records:
    from engram_store.sources.agents.qwen.reader import RECORD, QwenReader
    from engram_store.sources.feed import open_feed

    with open_feed(path, cursor) as feed:
        yield from QwenReader(feed).read(RECORD)


class QwenCode(Agent):
    name = "qwen"
    label = "Qwen Code"
    speaker = "Qwen"
    colour = "secondary"
    formats = (Format("qwen", "log", _detect, _read),)
    session_patterns = ("*/chats/*.jsonl", "*/chats/archive/*.jsonl", "*/subagents/*/agent-*.jsonl")
    resume_command = ("qwen", "--resume")

    def home(self) -> Path:
        return folder_from_environment("QWEN_HOME", ".qwen")

    def folders(self) -> list[Path]:
        return [root / "projects" for root in (self.home(), *path_from_environment("QWEN_RUNTIME_DIR"))]
