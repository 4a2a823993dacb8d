"""Which folders to read, and how far each file has been read."""

from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any

from msgspec import Struct
from msgspec.json import decode, encode

from engram_store.archive.database import IN_LIST, Database, as_json
from engram_store.text.checksum import checksum


class BytesChecksum(Struct, frozen=True, array_like=True):
    """The length and checksum of a run of bytes."""

    size: int = 0
    checksum: str = ""


class Bookmark(Struct, omit_defaults=True):
    """Where to go on in a transcript, and how to tell that it is still the same file."""

    source: str = ""  # the name of its format
    offset: int = 0
    line: int = 0
    position: int = 0
    size: int = 0
    head: BytesChecksum = BytesChecksum()  # of the file's first bytes
    tail: BytesChecksum = BytesChecksum()  # of those that end at the offset
    state: dict[str, Any] = {}
    rules: str = ""  # if a database's session was left out: the exclusions and tombstones at the time
    sessions: list[str] = []  # those read from a database so far


class Cursor(Struct, gc=False):
    stamp: str  # the file's size and time when it was last read to its end
    documents: list[str]


def file_key(path: Path | str) -> str:
    """Cursors are keyed by a checksum, so that a forgotten file's name is not stored."""
    return checksum(str(path))


class Cursors:
    def __init__(self, database: Database) -> None:
        self._database = database

    def all(self, paths: Iterable[str] | None = None) -> dict[str, Cursor]:
        """By `file_key`: every cursor, or those of these files."""
        sql = "SELECT file, stamp, documents FROM cursors"
        if paths is None:
            rows = self._database.rows(sql)
        else:
            rows = self._database.rows(f"{sql} WHERE file {IN_LIST}", as_json(map(file_key, paths)))
        return {file: Cursor(stamp, documents.split()) for file, stamp, documents in rows}

    def bookmark(self, path: Path) -> Bookmark:
        body = self._database.value("SELECT body FROM cursors WHERE file = ?", file_key(path))
        return decode(body, type=Bookmark) if body else Bookmark()

    def save(self, path: Path, cursor: Cursor, bookmark: Bookmark | None = None) -> None:
        self._database.run(
            "INSERT OR REPLACE INTO cursors VALUES (?, ?, ?, ?)",
            file_key(path),
            cursor.stamp,
            " ".join(cursor.documents),
            encode(bookmark) if bookmark else b"",
        )

    def reading_version(self) -> int:
        return int(self._database.meta("reading") or 0)

    def restart_transcripts(self, reading_version: int) -> None:
        """Have transcripts read again from their start."""
        with self._database.writing():
            self._database.run("UPDATE cursors SET stamp = '', body = x'' WHERE documents NOT LIKE 'note-%'")
            self._database.set_meta("reading", reading_version)

    def rewrite_states(self, change: Callable[[dict[str, Any]], dict[str, Any]]) -> None:
        """Apply `change` to what each reader remembers of its file."""
        for file, body in self._database.rows("SELECT file, body FROM cursors WHERE length(body) > 0"):
            bookmark = decode(body, type=Bookmark)
            if (state := change(bookmark.state)) != bookmark.state:
                bookmark.state = state
                self._database.run("UPDATE cursors SET body = ? WHERE file = ?", encode(bookmark), file)

    def sources(self) -> list[Path]:
        return [Path(path) for path in self._database.column("SELECT path FROM sources ORDER BY path")]

    def add_source(self, path: Path) -> None:
        self._database.run("INSERT OR IGNORE INTO sources VALUES (?)", str(path))

    def remove_source(self, path: Path) -> None:
        self._database.run("DELETE FROM sources WHERE path = ?", str(path))
