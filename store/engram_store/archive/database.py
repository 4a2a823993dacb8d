"""The SQLite file: connections, transactions, the format check, and faults put in plain words."""

import os
import sqlite3
import threading
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager, nullcontext, suppress
from pathlib import Path
from typing import Any

from msgspec.json import encode

from engram_store.archive import schema
from engram_store.errors import EngramError
from engram_store.home import OWNER_ONLY, BusyError
from engram_store.redact import RULES_CHECKSUM

BUSY_SECONDS = 120
AFTER_ALL_LETTERS = "\U0010ffff"
IN_LIST = "IN (SELECT value FROM json_each(?))"  # takes `as_json(values)`
Row = tuple[Any, ...]

_PRAGMAS = """
PRAGMA synchronous = NORMAL;
PRAGMA secure_delete = ON;
PRAGMA cache_size = -8000;
PRAGMA wal_autocheckpoint = 1000;
PRAGMA journal_size_limit = 33554432
"""


_OLDEST_SQLITE = (3, 34, 0)
_HEADER_BYTES = 100
_SIGNS_OF_DAMAGE = ("unsupported file format", "Could not decode to UTF-8", "vtable constructor failed")
_SIGNS_OF_MISSING_EXTENSION = ("no such module: fts5", "no such table: json_each")
_NEWER_PYTHON = "Install engram with a newer Python, such as one from `uv python install`."
_MOST_FORMATS = 1000  # a higher format number comes from damage, not from an upgrade


class DamagedArchiveError(EngramError):
    def __init__(self, path: Path, cause: str) -> None:
        super().__init__(path, cause)  # so that a worker process can pickle it
        self.finding = f"{path} is damaged ({cause})"

    def __str__(self) -> str:
        return f"{self.finding}. Run `engram repair`."


class Database:
    """Safe to share between threads: each gets a connection of its own."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self._marker = path.with_suffix(".created")
        self._write_lock: Callable[[], AbstractContextManager[object]] = nullcontext
        self._local = threading.local()

    def rows(self, sql: str, *values: object) -> list[Row]:
        try:
            return self._connection.execute(sql, values).fetchall()
        except sqlite3.DatabaseError as error:
            raise self._explained(error) from error

    def stream(self, sql: str, *values: object) -> Iterator[Row]:
        try:
            yield from self._connection.execute(sql, values)
        except sqlite3.DatabaseError as error:
            raise self._explained(error) from error

    def column(self, sql: str, *values: object) -> list[Any]:
        return [row[0] for row in self.rows(sql, *values)]

    def value(self, sql: str, *values: object) -> Any:
        """The first value of the first row, or None."""
        rows = self.rows(sql, *values)
        return rows[0][0] if rows else None

    def run(self, sql: str, *values: object) -> None:
        self.run_many(sql, [values])

    def run_many(self, sql: str, rows: Iterable[Sequence[object]]) -> None:
        with self.writing():
            self._connection.executemany(sql, rows)

    def script(self, statements: str) -> None:
        """Unlike `executescript`, this stays inside the transaction."""
        with self.writing():
            for statement in statements.split(";"):
                self._connection.execute(statement)

    def guard_writes(self, lock: Callable[[], AbstractContextManager[object]]) -> None:
        """Hold this lock around each transaction, and so around the checkpoint that its commit may start.

        For processes that write without pause. SQLite restarts its log only if nobody wrote during a
        checkpoint, and before 3.51.3 a checkpoint can lose a commit made beside it (the WAL-reset bug).
        """
        self._write_lock = lock

    def writing(self) -> AbstractContextManager[None]:
        """A write transaction. Nested uses join the outermost."""
        return nullcontext() if self.in_transaction else self._write()

    @property
    def in_transaction(self) -> bool:
        return self._connection.in_transaction

    @contextmanager
    def _write(self) -> Iterator[None]:
        with self._write_lock(), self._transaction("BEGIN IMMEDIATE"):
            self.rows("PRAGMA cache_size = -64000")  # KB; a reader does as well with the system's cache
            self._refuse_newer()  # a server can outlive an upgrade
            yield

    def snapshot(self) -> AbstractContextManager[None]:
        """Several reads that see one state of the archive."""
        return nullcontext() if self._connection.in_transaction else self._transaction("BEGIN")

    @contextmanager
    def _transaction(self, begin: str) -> Iterator[None]:
        connection = self._connection
        if self._inode() != self._local.inode:  # `repair` has replaced the file under a running server
            connection = self._open()
        try:
            with self.explaining_errors():
                connection.execute(begin)
                yield
                connection.commit()
        finally:
            connection.rollback()

    @contextmanager
    def explaining_errors(self) -> Iterator[None]:
        """Turn SQLite's errors into ones that name the cause and the cure."""
        try:
            yield
        except sqlite3.DatabaseError as error:
            raise self._explained(error) from error

    def meta(self, name: str) -> Any:
        return self.value("SELECT value FROM meta WHERE name = ?", name)

    def set_meta(self, name: str, value: object) -> None:
        self.run("INSERT OR REPLACE INTO meta VALUES (?, ?)", name, value)

    def touch(self) -> None:
        """Record that derived rows changed. The state is random: a restored backup could repeat a counter."""
        self.set_meta("state", os.urandom(8).hex())

    def reset_derived(self) -> None:
        """Have the next writer derive every fact again. Until it has, the stored rows are served."""
        with self.writing():
            for table, statements in schema.DERIVED.items():
                sql = "SELECT sql FROM sqlite_schema WHERE tbl_name = ? AND sql NOT NULL"
                stored = self.column(sql, table)
                if set(stored) != {each.strip() for each in statements.split(";") if "CREATE" in each}:
                    self.script(f"DROP TABLE IF EXISTS {table}; {statements}")
                    self.set_meta("outdated", self.value("SELECT count(*) FROM documents"))
            self.script(";".join(f"DROP TABLE IF EXISTS {table}" for table in schema.RETIRED))
            self.script("DELETE FROM fact_versions; DELETE FROM checkpoints")
            self.set_meta("derivation", schema.DERIVATION)
            self.new_epoch()

    def new_epoch(self) -> None:
        """Make the graph and caches rebuild from scratch, instead of extending what they have."""
        self.set_meta("epoch", os.urandom(8).hex())
        self.touch()

    def faults(self) -> list[str]:
        """Damage to the file's structure, or else to its rows. A damaged text index raises."""
        if lines := [line for line in self.column("PRAGMA integrity_check(3)") if line != "ok"]:
            return [" ".join(line.rpartition("***")[2].split())[:80] for line in lines]
        for index in self._text_indexes() if os.access(self.path, os.W_OK) else ():
            self.run(f"INSERT INTO {index} ({index}) VALUES ('integrity-check')")
        return self.unreadable_rows()

    def merge_text_indexes(self) -> None:
        """Rewrite each as one segment. That drops deleted words, and a look-up then seeks only once."""
        for index in self._text_indexes():
            self.run(f"INSERT INTO {index} ({index}) VALUES ('optimize')")

    def _text_indexes(self) -> list[str]:
        return self.column(
            "SELECT name FROM sqlite_schema WHERE sql LIKE 'CREATE VIRTUAL TABLE % USING fts5(%'"
        )

    def unreadable_rows(self) -> list[str]:
        """SQLite keeps no checksums, so a zeroed block inside a row passes its own check."""
        conditions = {
            "events": "NOT json_valid(CAST(body AS TEXT))",
            "authored": "NOT json_valid(coalesce(body, 'null'))",
            "note_versions": "instr(CAST(text AS BLOB), x'00')",
            "passages": "instr(CAST(text AS BLOB), x'00')",
        }
        return [
            f"unreadable rows in {table}: {count}"
            for table, condition in conditions.items()
            if (count := self.value(f"SELECT count(*) FROM {table} WHERE {condition}"))
        ]

    def close(self) -> None:
        if connection := self._local.__dict__.pop("connection", None):
            connection.close()

    @property
    def _connection(self) -> sqlite3.Connection:
        connection: sqlite3.Connection | None = getattr(self._local, "connection", None)
        return connection or self._open()

    def _open(self) -> sqlite3.Connection:
        _refuse_old_sqlite()
        try:
            was_created = self._was_created()
            # Before connecting, since SQLite deletes the write-ahead log of an empty file.
            if was_created:
                self._refuse_emptied()
            if not self.path.exists():
                self.path.touch(OWNER_ONLY)
            self._local.inode = self._inode()
            connection = self._local.connection = self._connect()
            connection.executescript(_PRAGMAS)
            found = self._refuse_newer()
            if was_created and not found:
                raise DamagedArchiveError(self.path, "its format number is gone")
            if found < schema.FORMAT or self.meta("derivation") != schema.DERIVATION:
                self._upgrade()
            with suppress(OSError):  # it exists, or the disk is read-only
                self._marker.touch(OWNER_ONLY, exist_ok=False)
        except BaseException as error:
            self.close()
            if isinstance(error, sqlite3.DatabaseError | OSError):
                raise self._explained(error) from error
            raise
        return connection

    def _was_created(self) -> bool:
        """Whether an archive has been here. Format 1 left no marker, but its graph tells the same."""
        return self._marker.exists() or self.path.with_name("graph").is_dir()

    def _refuse_emptied(self) -> None:
        if not self.path.exists():
            raise DamagedArchiveError(self.path, "it is missing")
        if self.path.stat().st_size < _HEADER_BYTES:
            raise DamagedArchiveError(self.path, "it is empty")

    def _inode(self) -> int | None:
        try:
            return self.path.stat().st_ino
        except FileNotFoundError:
            return None

    def _connect(self) -> sqlite3.Connection:
        """On a read-only disk, open as immutable: no write-ahead log can be created there."""
        frozen = not os.access(self.path.parent, os.W_OK) and not Path(f"{self.path}-wal").exists()
        address = f"{self.path.as_uri()}?immutable=1" if frozen else self.path
        return sqlite3.connect(address, timeout=BUSY_SECONDS, isolation_level=None, uri=frozen)

    def _refuse_newer(self) -> int:
        found: int = self.value("PRAGMA user_version")
        if not 0 <= found < _MOST_FORMATS:
            raise DamagedArchiveError(self.path, f"its format number is {found}")
        if found > schema.FORMAT or (found and (self.meta("derivation") or 0) > schema.DERIVATION):
            raise EngramError(
                f"{self.path} was written by a newer version of engram. Upgrade engram to use it."
            )
        return found

    def _upgrade(self) -> None:
        self._switch_to_wal()
        with self.writing():
            is_new = not self.value("PRAGMA user_version")
            migrate(self._connection)
            if is_new:
                self.set_meta("redaction", RULES_CHECKSUM)
            if self.meta("derivation") != schema.DERIVATION:
                self.reset_derived()
                self.set_meta("outdated", self.value("SELECT count(*) FROM documents"))

    def _switch_to_wal(self) -> None:
        """Retries, since SQLite's busy timeout does not cover this and two first runs can race."""
        deadline = time.monotonic() + BUSY_SECONDS
        self.rows(f"PRAGMA page_size = {schema.PAGE_SIZE}")
        while True:
            try:
                self.rows("PRAGMA journal_mode = WAL")
                return
            except BusyError:
                if time.monotonic() > deadline:
                    raise
                time.sleep(0.01)

    def _explained(self, error: Exception) -> Exception:
        code = getattr(error, "sqlite_errorname", "")
        if code.startswith(("SQLITE_CORRUPT", "SQLITE_NOTADB")) or str(error).startswith(_SIGNS_OF_DAMAGE):
            return DamagedArchiveError(self.path, str(error).partition(" with text ")[0])
        if str(error).startswith(_SIGNS_OF_MISSING_EXTENSION):
            return EngramError(f"This Python's SQLite lacks FTS5 or JSON ({error}). {_NEWER_PYTHON}")
        if code.startswith("SQLITE_BUSY"):
            return BusyError(f"Another process is holding {self.path}. Try again when it has finished.")
        if code.startswith(("SQLITE_FULL", "SQLITE_IOERR")):
            return EngramError(
                f"Cannot write {self.path}: {error}. Nothing is lost; free some space and repeat."
            )
        if isinstance(error, OSError) or code.startswith(
            ("SQLITE_CANTOPEN", "SQLITE_READONLY", "SQLITE_PERM")
        ):
            return EngramError(f"Cannot use {self.path}: {error}. Check its permissions, or set ENGRAM_HOME.")
        return RuntimeError(f"Unexpected fault in the archive: {error}")


def migrate(connection: sqlite3.Connection) -> None:
    """Bring the first two tiers to today's format, inside the caller's transaction."""
    [(current,)] = connection.execute("PRAGMA user_version")
    for found in range(current, schema.FORMAT):
        for step in schema.MIGRATIONS[found]:
            if isinstance(step, str):
                for statement in step.split(";"):
                    connection.execute(statement)
            else:
                step(connection)
        connection.execute(f"PRAGMA user_version = {found + 1}")


def _refuse_old_sqlite() -> None:
    if sqlite3.sqlite_version_info < _OLDEST_SQLITE:
        raise EngramError(
            f"Python has SQLite {sqlite3.sqlite_version}, and engram needs 3.34 or later. {_NEWER_PYTHON}"
        )


def as_json(values: Iterable[object]) -> str:
    """A list of any length as one parameter."""
    return encode(list(values)).decode()
