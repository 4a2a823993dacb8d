"""Gemini CLI: a JSONL log for each session, in which a message is written again whenever it changes."""

import re
from collections.abc import Iterator
from pathlib import Path

from engram_store.model.records import Event, Session
from engram_store.sources.common import agent_home
from engram_store.sources.feed import Feed

APPENDS = True
RESUME = ("gemini", "--resume")


def folders() -> list[Path]:
    return [agent_home("GEMINI_CLI_HOME", "") / ".gemini" / "tmp"]


def detect(path: Path, head: bytes) -> bool:
    lines = head.split(b"\n") if b'"projectHash"' in head else []
    return any(b'"projectHash"' in line and b'"sessionId"' in line and _is_header(line) for line in lines)


def read(feed: Feed) -> Iterator[Session | Event]:
    from engram_store.sources.gemini.reader import ENTRY, Reader

    return Reader(feed).read(feed.records(ENTRY))


def _is_header(line: bytes) -> bool:
    return not re.search(rb'"(?:messages|parentUuid)"\s*:', line)
