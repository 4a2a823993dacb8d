"""Pi: a JSONL log for each session, whose entries form a tree."""

from pathlib import Path

from engram_store.model.records import Document
from engram_store.sources.agent import (
    Agent,
    Format,
    ReadCursor,
    Records,
    folder_from_environment,
    path_from_environment,
)
from engram_store.sources.common import first_line, has_keys, has_value


def _detect(path: Path, head: bytes) -> bool:
    header = first_line(head)
    return has_value(header, "type", "session") and has_keys(header, "id", "cwd")


def _read(path: Path, cursor: ReadCursor) -> Records:
    from engram_store.sources.agents.pi.reader import ENTRY, PiReader
    from engram_store.sources.feed import open_feed

    with open_feed(path, cursor) as feed:
        yield from PiReader(feed).read(ENTRY)


class Pi(Agent):
    name = "pi"
    label = "Pi"
    colour = "secondary"
    formats = (Format("pi", "log", _detect, _read),)
    session_patterns = ("*/*.jsonl", "*.jsonl")
    short_id_length = 13  # newer ids are version 7 UUIDs, which start with their time

    def home(self) -> Path:
        return folder_from_environment("PI_CODING_AGENT_DIR", ".pi/agent")

    def folders(self) -> list[Path]:
        return [self.home() / "sessions", *path_from_environment("PI_CODING_AGENT_SESSION_DIR")]

    def resume(self, session: Document) -> list[str]:
        return ["pi", "--session", session.path]
