"""The data exports of ChatGPT and Claude.ai: JSON lists of conversations, loose or in a ZIP."""

import re
from pathlib import Path

from engram_store.sources.agent import Agent, Format, ReadCursor, Records

ZIP_MAGIC = b"PK\x03\x04"


def _detect(path: Path, head: bytes) -> bool:
    if head.startswith(ZIP_MAGIC):
        from engram_store.sources.exports.zipped import holds_export

        return holds_export(path, head)
    return holds_conversations(path.name, head)


def _read(path: Path, cursor: ReadCursor) -> Records:
    from engram_store.sources.exports.reader import read_export
    from engram_store.sources.feed import open_feed

    with open_feed(path, cursor) as feed:
        yield from read_export(feed)


_EXPORT = Format("exports", "document", _detect, _read)


class ChatGpt(Agent):
    name = "chatgpt"
    label = "ChatGPT"
    formats = (_EXPORT,)


class ClaudeAi(Agent):
    name = "claude-ai"
    label = "Claude.ai"
    speaker = "Claude"
    formats = (_EXPORT,)


def holds_conversations(name: str, head: bytes) -> bool:
    if b'"parentUuid"' in head:
        return False
    chatgpt = b'"mapping"' in head and re.search(rb'"(?:current_node|create_time)"\s*:', head)
    claude = b'"chat_messages"' in head and re.search(rb'"chat_messages"\s*:\s*\[', head)
    return bool(chatgpt or claude) or is_export_name(name)


def is_export_name(name: str) -> bool:
    return bool(re.search(r"(?:^|/)conversations(?:[-_]\d+)?\.json$", name.lower()))
