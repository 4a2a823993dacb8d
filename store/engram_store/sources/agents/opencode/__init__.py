"""OpenCode: one SQLite database for all sessions. Kilo Code has used the same format since April 2026.

Before version 1.2 each session, message and part was a JSON file.
"""

import os
import re
from pathlib import Path

from engram_store.model.records import Document
from engram_store.sources.agent import (
    Agent,
    Format,
    ReadCursor,
    Records,
    data_folder,
    folder_from_environment,
    task_folders,
)
from engram_store.sources.restoring import History, RestoredFile

_EXPORT = re.compile(rb'[^{]{0,200}\{\s*"info"\s*:\s*\{')
_SESSION_ID = re.compile(rb'"id"\s*:\s*"ses_')


def _detect_database(path: Path, head: bytes) -> bool:
    has_tables = all(
        word in head for word in (b"CREATE TABLE", b"message_id", b"session_id", b"time_created")
    )
    # A new database's tables are still in its write-ahead log.
    named = (each.name for agent in (OpenCode(), KiloCode()) for each in agent.lone_transcripts())
    return head.startswith(b"SQLite format 3") and (
        has_tables or path.name.startswith(("opencode", "kilo", *named))
    )


def _detect_json(path: Path, head: bytes) -> bool:
    is_stored = path.name.startswith("ses_") and path.parent.parent.name == "session"
    return is_stored or bool(_EXPORT.match(head) and _SESSION_ID.search(head))


def _agent_of(path: Path) -> str:
    is_kilo = path.name.startswith("kilo") or path.is_relative_to(KiloCode().folders()[0].resolve())
    return KiloCode.name if is_kilo else OpenCode.name


def _read_database(path: Path, cursor: ReadCursor) -> Records:
    from engram_store.sources.agents.opencode.stores import read_database

    return read_database(path, cursor, _agent_of(path))


def _read_json(path: Path, cursor: ReadCursor) -> Records:
    from engram_store.sources.agents.opencode.stores import read_json

    return read_json(path, cursor, _agent_of(path))


class OpenCode(Agent):
    name = "opencode"
    label = "OpenCode"
    colour = "warning"
    formats = (
        Format("opencode", "database", _detect_database, _read_database),
        Format("opencode_json", "document", _detect_json, _read_json),
    )
    session_patterns: tuple[str, ...] = ("*.db", "storage/session/*/ses_*.json")
    transcript_names = ("opencode*.db", "kilo*.db")
    resume_command = ("opencode", "-s")
    restores = True
    short_id_length = 13  # "ses_" and the time; sessions a few milliseconds apart differ in it

    def home(self) -> Path:
        """Its settings are here, and its sessions elsewhere."""
        return folder_from_environment("XDG_CONFIG_HOME", ".config") / self.name

    def folders(self) -> list[Path]:
        return [data_folder() / self.name]

    def has_transcript(self, session: Document) -> bool:
        from engram_store.sources.agents.opencode.stores import database_holds

        path = Path(session.path)
        return path.is_file() and (path.suffix == ".json" or database_holds(path, session.id))

    def restore(self, history: History, home: Path) -> RestoredFile:
        from engram_store.sources.agents.opencode.writer import restored_file

        return restored_file(history, home)

    def lone_transcripts(self) -> list[Path]:
        database = os.environ.get(f"{self.name.upper()}_DB")
        return [self.folders()[0] / database] if database else []


class KiloCode(OpenCode):
    name = "kilo"
    label = "Kilo Code"
    speaker = "Kilo"
    restores = False
    session_patterns = (*OpenCode.session_patterns, "*/ui_messages.json")

    def folders(self) -> list[Path]:
        """Its older extension's tasks are in Cline's format, and are read by Cline's reader."""
        return [*super().folders(), *task_folders("kilocode.kilo-code")]

    def resume(self, session: Document) -> list[str] | None:
        """A task of the older extension can be reopened only in the editor."""
        return ["kilo", "-s", session.id] if session.id.startswith("ses_") else None
