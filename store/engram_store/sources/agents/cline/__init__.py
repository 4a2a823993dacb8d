"""Cline: a folder for each session, whose messages are one JSON object that is rewritten whole.

Its older editor extension keeps tasks in another layout, which Roo Code and the older Kilo Code share.
"""

from pathlib import Path

from engram_store.model.records import Document
from engram_store.sources.agent import (
    Agent,
    Format,
    ReadCursor,
    Records,
    folder_from_environment,
    path_from_environment,
    task_folders,
)
from engram_store.sources.common import has_keys, has_value

MESSAGES_ENDING = ".messages.json"
_TASK_FILE = "ui_messages.json"


def _detect_session(path: Path, head: bytes) -> bool:
    is_like_one = path.suffix.lower() == ".json" and has_keys(
        head, "updated_at", "sessionId", "messages", "ts"
    )
    return path.name.endswith(MESSAGES_ENDING) or (is_like_one and has_value(head, "agent", "lead"))


def _detect_task(path: Path, head: bytes) -> bool:
    is_like_one = (
        path.suffix.lower() == ".json" and has_keys(head, "ts", "say") and has_value(head, "type", "say")
    )
    return path.name == _TASK_FILE or is_like_one


def _read_session(path: Path, cursor: ReadCursor) -> Records:
    from engram_store.sources.agents.cline.reader import read_session

    return read_session(path, cursor)


def _read_task(path: Path, cursor: ReadCursor) -> Records:
    from engram_store.sources.agents.cline.tasks import read_task

    return read_task(path, cursor)


class Cline(Agent):
    name = "cline"
    label = "Cline"
    colour = "success"
    formats = (
        Format("cline", "document", _detect_session, _read_session),
        Format("cline_task", "document", _detect_task, _read_task),
    )
    session_patterns = (f"*/*{MESSAGES_ENDING}", f"*/{_TASK_FILE}")
    sidecars = ((MESSAGES_ENDING, ".json"),)
    short_id_length = 13  # the time in milliseconds

    def home(self) -> Path:
        return folder_from_environment("CLINE_DIR", ".cline")

    def folders(self) -> list[Path]:
        [data, *_] = *path_from_environment("CLINE_DATA_DIR"), self.home() / "data"
        return [data / "sessions", data / "tasks", *task_folders("saoudrizwan.claude-dev")]

    def resume(self, session: Document) -> list[str] | None:
        """A task of the extension can be reopened only in the editor."""
        return ["cline", "--id", session.id] if session.path.endswith(MESSAGES_ENDING) else None


class RooCode(Agent):
    name = "roo"
    label = "Roo Code"
    speaker = "Roo"
    colour = "success"
    session_patterns = (f"*/{_TASK_FILE}",)
    sidecars = ((_TASK_FILE, "history_item.json"),)
    short_id_length = 13  # newer ids are version 7 UUIDs, which start with their time

    def folders(self) -> list[Path]:
        return task_folders("rooveterinaryinc.roo-cline")
