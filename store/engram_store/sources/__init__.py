"""The transcript formats: which file is whose, and where each agent keeps its sessions."""

import re
from collections.abc import Iterator
from functools import cache
from importlib import import_module
from pathlib import Path
from typing import Protocol, cast

from engram_store.model.records import Event, Session
from engram_store.sources.feed import Feed
from engram_store.sources.streams import HEAD_BYTES, head_of, open_stream

__all__ = [
    "HEAD_BYTES",
    "Feed",
    "Source",
    "could_be_transcript",
    "head_of",
    "name_of",
    "open_stream",
    "resume_command",
    "source_for",
    "source_named",
    "usual_folders",
]

# The modules of this package that read a format, in the order in which they are offered a file.
FORMATS = ("codex", "gemini", "gemini_json", "exports", "claude")

_SUFFIXES = (".jsonl", ".jsonl.zst", ".json", ".zip")
_BOOKKEEPING = ("history.jsonl", "journal.jsonl", "session_index.jsonl", "sessions-index.json", "logs.json")


class Source(Protocol):
    """A module that reads one format.

    An agent's module is named after the agent, and also has `folders()`, the places where it keeps
    sessions, and `RESUME`, the command that takes a session's id.
    """

    __name__: str
    APPENDS: bool  # a log, read on from where the last read stopped; else read whole when it changes

    def detect(self, path: Path, head: bytes) -> bool:
        """Whether a file that starts with these bytes is in this format."""

    def read(self, feed: Feed) -> Iterator[Session | Event]:
        """Each session, followed by its events. Text is neither redacted nor cut."""


@cache
def source_named(name: str) -> Source:
    return cast(Source, import_module(f"{__name__}.{name}"))


def name_of(source: Source) -> str:
    return source.__name__.rpartition(".")[2]


def source_for(path: Path, head: bytes) -> Source | None:
    """The source that knows a file by the first `HEAD_BYTES` of its stream."""
    return next((source for source in map(source_named, FORMATS) if source.detect(path, head)), None)


def could_be_transcript(path: Path) -> bool:
    """Whether a file is worth opening, going by its name alone."""
    name = path.name.lower()
    if not name.endswith(_SUFFIXES) or name in _BOOKKEEPING or name.endswith(".meta.json"):
        return False
    return "tool-results" not in path.parts[-2:]


def usual_folders() -> dict[str, list[Path]]:
    """Where each agent keeps its sessions, whether or not it is installed."""
    sources = {name: source_named(name) for name in FORMATS}
    return {name: source.folders() for name, source in sources.items() if hasattr(source, "folders")}


def resume_command(agent: str, session_id: str) -> list[str] | None:
    """The arguments that reopen a session. An id that could pass for an option gets none."""
    command = getattr(source_named(agent), "RESUME", None) if agent in FORMATS else None
    return [*command, session_id] if command and re.fullmatch(r"\w[\w.-]*", session_id) else None
