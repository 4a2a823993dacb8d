"""The data exports of ChatGPT and Claude.ai: JSON lists of conversations, loose or in a ZIP."""

import re
from collections.abc import Iterator
from pathlib import Path

from engram_store.model.records import Event, Session
from engram_store.sources.feed import Feed

APPENDS = False
ZIP_MAGIC = b"PK\x03\x04"


def detect(path: Path, head: bytes) -> bool:
    if head.startswith(ZIP_MAGIC):
        from engram_store.sources.exports.zipped import holds_export

        return holds_export(path, head)
    return holds_conversations(path.name, head)


def read(feed: Feed) -> Iterator[Session | Event]:
    from engram_store.sources.exports.reader import read_export

    return read_export(feed)


def holds_conversations(name: str, head: bytes) -> bool:
    if b'"parentUuid"' in head:
        return False
    chatgpt = b'"mapping"' in head and re.search(rb'"(?:current_node|create_time)"\s*:', head)
    claude = b'"chat_messages"' in head and re.search(rb'"chat_messages"\s*:\s*\[', head)
    return bool(chatgpt or claude) or is_export_name(name)


def is_export_name(name: str) -> bool:
    return bool(re.search(r"(?:^|/)conversations(?:[-_]\d+)?\.json$", name.lower()))
