"""Cursor: the editor's chats in one SQLite database, and a JSONL transcript for each chat of its agent.

The CLI's own store mixes JSON with protobuf, and repeats the transcript, so it is not read.
"""

from pathlib import Path

from engram_store.model.records import Document
from engram_store.sources.agent import Agent, Format, ReadCursor, Records, editor_folder
from engram_store.sources.common import first_line, has_keys

DATABASE_NAME = "state.vscdb"


def _detect_database(path: Path, head: bytes) -> bool:
    is_in_place = path.parts[-4:] == ("Cursor", "User", "globalStorage", DATABASE_NAME)
    return head.startswith(b"SQLite format 3") and (is_in_place or b"cursorDiskKV" in head)


def _detect_transcript(path: Path, head: bytes) -> bool:
    first = first_line(head)
    is_like_one = (
        has_keys(first, "role", "message") and b"<user_query>" in first and not has_keys(first, "uuid")
    )
    return path.suffix.lower() == ".jsonl" and ("agent-transcripts" in path.parts[-4:] or is_like_one)


def _read_database(path: Path, cursor: ReadCursor) -> Records:
    from engram_store.sources.agents.cursor.database import read_database

    return read_database(path, cursor)


def _read_transcript(path: Path, cursor: ReadCursor) -> Records:
    from engram_store.sources.agents.cursor.reader import read_transcript

    return read_transcript(path, cursor, CursorEditor().folders()[1] / DATABASE_NAME)


class CursorEditor(Agent):
    name = "cursor"
    label = "Cursor"
    colour = "primary"
    formats = (
        Format("cursor", "database", _detect_database, _read_database),
        Format("cursor_transcript", "document", _detect_transcript, _read_transcript),
    )
    session_patterns = (
        DATABASE_NAME,
        "*/agent-transcripts/*.jsonl",
        "*/agent-transcripts/*/*.jsonl",
        "*/agent-transcripts/*/subagents/*.jsonl",
    )
    transcript_names = (DATABASE_NAME,)

    def folders(self) -> list[Path]:
        return [self.home() / "projects", editor_folder("Cursor") / "globalStorage"]

    def resume(self, session: Document) -> list[str] | None:
        """A chat of the editor can be reopened only there."""
        return ["cursor-agent", "--resume", session.id] if session.path.endswith(".jsonl") else None
