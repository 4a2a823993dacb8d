"""Fetch OpenCode's sessions from its database, its older tree of JSON files, or an export."""

import heapq
from collections import defaultdict
from contextlib import suppress
from pathlib import Path
from sqlite3 import Connection, Row

from engram_store.errors import UnreadableError
from engram_store.model.records import Session
from engram_store.sources.agent import ReadCursor, Records
from engram_store.sources.agents.opencode.reader import OpenCodeReader
from engram_store.sources.agents.opencode.schema import (
    OpenCodeEntry,
    OpenCodeExport,
    OpenCodeMessage,
    OpenCodePart,
    OpenCodeRevert,
    OpenCodeSession,
    OpenCodeTimes,
)
from engram_store.sources.agents.opencode.writer import RESTORED_MESSAGE
from engram_store.sources.common import digest, safe_id
from engram_store.sources.decoding import LenientDecoder
from engram_store.sources.documents import read_objects, sidecar_bytes
from engram_store.sources.foreign_database import open_foreign
from engram_store.sources.recorder import NO_MESSAGE

_TABLES = ("session", "message", "part")
_MAX_NESTING = 20  # of subagents; also ends a cycle of parents

_SESSION = LenientDecoder(OpenCodeSession)
_REVERT = LenientDecoder(OpenCodeRevert)
_MESSAGE = LenientDecoder(OpenCodeMessage)
_PART = LenientDecoder(OpenCodePart)
_EXPORT = LenientDecoder(OpenCodeExport)


def read_database(path: Path, cursor: ReadCursor, agent: str) -> Records:
    with open_foreign(path, _TABLES) as connection:
        yield from _OpenCodeDatabase(connection, path, cursor, agent).changed_sessions()


class _OpenCodeDatabase:
    def __init__(self, connection: Connection, path: Path, cursor: ReadCursor, agent: str) -> None:
        self._connection = connection
        self._path = path
        self._cursor = cursor
        self._agent = agent
        rows = self._rows("SELECT * FROM session ORDER BY time_created, id")
        self._sessions = {str(row["id"]): _session_of(row) for row in rows}

    def changed_sessions(self) -> Records:
        seen = self._cursor.state.setdefault("versions", {})
        reverted = self._cursor.state.setdefault("reverted", {})
        activity = self._activity()
        families = defaultdict(list)
        for own in self._sessions.values():
            families[self._top_id(own)].append(own)
        for top_id, family in families.items():
            name, top = digest(top_id), self._sessions[top_id]
            version = digest(repr([(own, activity[own.id]) for own in family]))
            if seen.get(name) != version:
                yield from self._family(top, family, reverted.pop(name, False))
                seen[name] = version
                if top.revert:
                    reverted[name] = True

    def _rows(self, sql: str, *values: object) -> list[Row]:
        return self._connection.execute(sql, values).fetchall()

    def _activity(self) -> dict[str, list[object]]:
        """By session, figures that change with any of its rows: they are updated in place."""
        activity: dict[str, list[object]] = defaultdict(list)
        for table in ("message", "part"):
            sql = f"SELECT session_id, count(*), total(time_updated) FROM {table} GROUP BY session_id"
            for session_id, *figures in self._rows(sql):
                activity[session_id] += figures
        return activity

    def _top_id(self, session: OpenCodeSession) -> str:
        for _ in range(_MAX_NESTING):
            session = self._sessions.get(session.parent_id or "", session)
        return session.id

    def _family(self, top: OpenCodeSession, family: list[OpenCodeSession], was_reverted: bool) -> Records:
        """A session with its subagents, woven together by time."""
        session = Session(safe_id(top.id), self._agent, top.directory, transcript=str(self._path))
        threads = []
        for own in family:
            entries = self._entries(own)
            while entries and own is top and (original := self._copied_from(own, entries[0].info)):
                session.forked_from = safe_id(original)
                del entries[0]
            reader = OpenCodeReader(session, own, [each.id for each in family])
            if own.parent_id and own is top:  # a subagent whose parent was deleted
                reader.recorder.thread = session.id
            reader.read(entries, was_reverted)
            if _is_spoken(entries) and not reader.recorder.has_messages:
                self._cursor.skip(self._path, f"{safe_id(own.id)}: {NO_MESSAGE}")
            threads.append(reader.recorder.take())
        yield session
        yield from heapq.merge(*threads, key=lambda event: event.at)

    def _entries(self, session: OpenCodeSession) -> list[OpenCodeEntry]:
        entries, unreadable = {}, 0
        sql = "SELECT id, time_created, data FROM message WHERE session_id = ? ORDER BY time_created, id"
        for message_id, created, data in self._rows(sql, session.id):
            if message := _MESSAGE.read(data):
                message.id, message.time.created = str(message_id), message.time.created or created
                entries[message_id] = OpenCodeEntry(message)
            else:
                unreadable += 1
        sql = "SELECT id, message_id, data FROM part WHERE session_id = ? ORDER BY id"
        for part_id, message_id, data in self._rows(sql, session.id):
            if (part := _PART.read(data)) is None:
                unreadable += 1
            elif message_id in entries:
                part.id = str(part_id)
                entries[message_id].parts.append(part)
        if unreadable:
            self._cursor.skip(
                self._path, f"{safe_id(session.id)}: {unreadable} of its rows are not valid JSON"
            )
        return list(entries.values())

    def _copied_from(self, fork: OpenCodeSession, message: OpenCodeMessage) -> str:
        """The session with the original of this message. A fork's copies get new ids, but keep their time."""
        if message.time.created >= fork.time.created:
            return ""
        rows = self._rows(
            "SELECT s.id FROM session s CROSS JOIN message m ON m.session_id = s.id "
            "WHERE s.directory = ? AND s.time_created < ? AND m.time_created = ? ORDER BY s.time_created",
            fork.directory,
            fork.time.created,
            message.time.created,
        )
        return str(rows[0][0]) if rows else ""


def _is_spoken(entries: list[OpenCodeEntry]) -> bool:
    own = [entry for entry in entries if not entry.info.id.startswith(RESTORED_MESSAGE)]
    return any(not (part.synthetic or part.ignored) for entry in own for part in entry.parts)


def _session_of(row: Row) -> OpenCodeSession:
    columns = dict(row)
    session = _SESSION.convert({name: columns.get(name) for name in ("id", "directory", "title")})
    session.parent_id = columns.get("parent_id")
    session.time = OpenCodeTimes(columns.get("time_created") or 0, columns.get("time_updated") or 0)
    session.revert = _REVERT.read(columns.get("revert") or "")
    return session


def read_json(path: Path, cursor: ReadCursor, agent: str) -> Records:
    is_stored = path.parent.parent.name == "session"
    for export in _stored(path, cursor) if is_stored else read_objects(path, cursor, _EXPORT):
        own = top = export.info
        for _ in range(_MAX_NESTING):
            if top.parent_id:
                parent = _SESSION.read(sidecar_bytes(path.with_name(f"{safe_id(top.parent_id)}.json")))
                top = parent if parent and parent.id else OpenCodeSession(top.parent_id)
        transcript = str(path) if top is own else ""
        session = Session(safe_id(top.id or path.stem), agent, own.directory, transcript=transcript)
        own.id = own.id or path.stem
        reader = OpenCodeReader(session, own)
        reader.read(export.messages)
        if _is_spoken(export.messages) and not reader.recorder.has_messages:
            cursor.skip(path, NO_MESSAGE)
        yield from reader.recorder.records()


def _stored(path: Path, cursor: ReadCursor) -> list[OpenCodeExport]:
    """A session of the older store, unless a database has taken it over."""
    storage = path.parents[2]
    if any(database_holds(database, path.stem) for database in storage.parent.glob("*.db")):
        return []
    entries = []
    for file in sorted((storage / "message" / path.stem).glob("*.json")):
        message = _MESSAGE.read(sidecar_bytes(file))
        part_files = sorted((storage / "part" / file.stem).glob("*.json"))
        parts = [_PART.read(sidecar_bytes(each)) for each in part_files]
        if message is None or None in parts:
            cursor.skip(file, "this message or one of its parts is not valid JSON")
        if message:
            entries.append(OpenCodeEntry(message, [part for part in parts if part]))
    entries.sort(key=lambda entry: entry.info.time.created)
    return [OpenCodeExport(info, entries) for info in read_objects(path, cursor, _SESSION)]


def database_holds(database: Path, session_id: str) -> bool:
    with suppress(UnreadableError), open_foreign(database, _TABLES) as connection:
        return bool(connection.execute("SELECT 1 FROM message WHERE session_id = ?", [session_id]).fetchone())
    return False
