"""Claude Code: a JSONL log for each session, and one for each subagent."""

import re
from collections.abc import Iterator
from pathlib import Path

from engram_store.model.records import Event, Session
from engram_store.sources.common import UUID, agent_home
from engram_store.sources.feed import Feed

APPENDS = True
RESUME = ("claude", "--resume")

_SIGNS = (
    rb'"(?:parentUuid|isSidechain|leafUuid|aiTitle|customTitle)"\s*:'
    rb'|"type"\s*:\s*"(?:file-history-snapshot|queue-operation|permission-mode)"'
)
_MESSAGE_KEYS = (b'"sessionId"', b'"message"', b'"role"')


def folders() -> list[Path]:
    return [agent_home("CLAUDE_CONFIG_DIR", ".claude") / "projects"]


def detect(path: Path, head: bytes) -> bool:
    if path.suffix.lower() == ".json" and not re.match(rb"[^\n]*\}\s*\n\s*\{", head):
        return False
    in_place = path.parent.parent.name == "projects" and UUID.fullmatch(path.stem) and head.strip()
    return bool(in_place or re.search(_SIGNS, head) or all(key in head for key in _MESSAGE_KEYS))


def read(feed: Feed) -> Iterator[Session | Event]:
    from engram_store.sources.claude.reader import Reader

    return Reader(feed).read()
