"""Codex: a JSONL "rollout" for each thread, compressed once it is a week old."""

import re
from collections.abc import Iterator
from pathlib import Path

from engram_store.model.records import Event, Session
from engram_store.sources.common import agent_home
from engram_store.sources.feed import Feed

APPENDS = True
RESUME = ("codex", "resume")

_ENVELOPE = rb'"type"\s*:\s*"(?:session_meta|response_item|event_msg|turn_context)"'
_OLDEST_LAYOUT = rb'(?m)^\s*\{\s*"record_type"\s*:\s*"state"\s*\}'


def folders() -> list[Path]:
    home = agent_home("CODEX_HOME", ".codex")
    return [home / "sessions", home / "archived_sessions"]


def detect(path: Path, head: bytes) -> bool:
    if b'"parentUuid"' in head:
        return False
    if b'"payload"' in head and re.search(_ENVELOPE, head):
        return True
    if b'"record_type"' in head and re.search(_OLDEST_LAYOUT, head):
        return True
    return path.name.startswith("rollout-") and b'"timestamp"' in head


def read(feed: Feed) -> Iterator[Session | Event]:
    from engram_store.sources.codex.reader import Reader

    return Reader(feed).read()
