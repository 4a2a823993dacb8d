"""Copies of the archive without its derived tier. Each is a SQLite file that opens as an archive."""

import sqlite3
from contextlib import closing
from pathlib import Path

from engram_store.archive import schema
from engram_store.archive.database import BUSY_SECONDS, Database, migrate
from engram_store.home import OWNER_ONLY

_LOCAL_TABLES = {"meta", "cursors"}  # without them, an archive derives and reads everything again


def write_snapshot(database: Database, path: Path) -> None:
    """`path` must not exist, and is incomplete unless this returns."""
    path.touch(OWNER_ONLY, exist_ok=False)
    with (
        database.explaining_errors(),
        closing(sqlite3.connect(path, timeout=BUSY_SECONDS, isolation_level=None)) as copy,
    ):
        copy.executescript(f"PRAGMA page_size = {schema.PAGE_SIZE}; PRAGMA journal_mode = OFF")
        copy.execute("BEGIN")
        migrate(copy)
        tables = copy.execute(
            "SELECT name FROM sqlite_schema WHERE type = 'table' AND name NOT GLOB 'sqlite_*'"
        )
        names = [name for (name,) in tables if name not in _LOCAL_TABLES]
        copy.commit()
        copy.execute("ATTACH ? AS live", [str(database.path)])
        copy.execute("BEGIN")
        for name in names:
            copy.execute(f"INSERT INTO main.{name} SELECT * FROM live.{name}")
        copy.commit()
