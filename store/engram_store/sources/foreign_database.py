"""Open another program's SQLite database: read-only, while it is in use, and only for some tables."""

import errno
import sqlite3
from collections.abc import Collection, Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from engram_store.errors import UnreadableError

_BUSY_SECONDS = 2
_WAL_VERSION = slice(18, 19)  # the header's byte that is 2 in WAL mode
_PASSING_FAULTS = ("SQLITE_BUSY", "SQLITE_LOCKED", "SQLITE_CANTOPEN", "SQLITE_IOERR", "SQLITE_READONLY")


@contextmanager
def open_foreign(path: Path, tables: Collection[str]) -> Iterator[sqlite3.Connection]:
    """SQLite itself refuses to read any other table: those may hold credentials.

    Fetch each query's rows at once, since a query that is left open can block the owner's writes.
    A fault that may pass, such as a lock, is an OSError, so that the file is tried again.
    """

    def authorize(action: int, table: str | None, *_: str | None) -> int:
        is_allowed = action in (sqlite3.SQLITE_SELECT, sqlite3.SQLITE_FUNCTION) or (
            action == sqlite3.SQLITE_READ and table in tables
        )
        return sqlite3.SQLITE_OK if is_allowed else sqlite3.SQLITE_DENY

    try:
        with closing(sqlite3.connect(_address(path), timeout=_BUSY_SECONDS, uri=True)) as connection:
            connection.set_authorizer(authorize)
            connection.text_factory = lambda raw: raw.decode(errors="replace")
            connection.row_factory = sqlite3.Row
            yield connection
    except sqlite3.Error as error:
        if getattr(error, "sqlite_errorname", "").startswith(_PASSING_FAULTS):
            raise OSError(errno.EBUSY, str(error)) from error
        raise UnreadableError(f"is damaged, or its agent's format has changed ({error})") from error


def _address(path: Path) -> str:
    """Even a read-only connection would leave -wal and -shm files beside a WAL database that is closed."""
    with path.open("rb") as file:
        uses_wal = file.read(_WAL_VERSION.stop)[_WAL_VERSION] == b"\x02"
    is_closed = uses_wal and not Path(f"{path}-wal").exists()
    return f"{path.absolute().as_uri()}?mode=ro{'&immutable=1' if is_closed else ''}"
