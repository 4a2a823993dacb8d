"""A stored session on its way back into an agent, and the marks by which a reader knows it again."""

import re
from collections.abc import Iterable
from datetime import UTC, datetime
from pathlib import Path
from uuid import uuid4

from msgspec import Struct
from msgspec.json import encode

# Restored turns are already in the archive, so readers skip the records whose ids start like this.
RESTORED_ID = "e6a3a000-0000-"
TITLE_PREFIX = "Restored: "

_ORIGIN = re.compile(r'<engram-memory kind="restored" session="([\w.:-]+)">')


class Message(Struct, frozen=True):
    by_person: bool
    text: str


class History(Struct, frozen=True):
    """A session as text alone, which every agent's model accepts."""

    title: str
    preface: str  # for the model, before the messages; `restored_from` finds the session's id in it
    messages: list[Message]
    folder: Path
    at: float


class RestoredFile(Struct, frozen=True):
    """A new transcript, and how to start the agent on it."""

    content: bytes
    command: list[str]
    path: Path | None = None  # None for a file that the agent imports, and that is then deleted
    importer: list[str] = []  # given the file's path. If there is none, `command` is given it


def preface(session_id: str, text: str) -> str:
    return f'<engram-memory kind="restored" session="{session_id}">\n{text}\n</engram-memory>'


def restored_from(text: str) -> str:
    """The id of the session that a preface names; empty for any other text."""
    origin = _ORIGIN.match(text)
    return origin[1] if origin else ""


def restored_uuid() -> str:
    return RESTORED_ID + str(uuid4())[len(RESTORED_ID) :]


def iso_time(at: float) -> str:
    return datetime.fromtimestamp(at, UTC).isoformat(timespec="milliseconds").replace("+00:00", "Z")


def json_lines(records: Iterable[object]) -> bytes:
    return b"".join(encode(record) + b"\n" for record in records)
