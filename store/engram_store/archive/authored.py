"""Authored records of every kind, in one table, so that export, import and forget know them all."""

import time
from typing import Any, TypeVar

from msgspec import Struct
from msgspec.json import decode, encode

from engram_store.archive.database import AFTER_ALL_LETTERS, Database
from engram_store.model.records import Authored

Record = TypeVar("Record", bound=Authored)


class RawRecord(Struct):
    """An authored record of any kind, even one that only a later version knows. No body: it was deleted."""

    kind: str
    key: str
    at: float
    body: dict[str, Any] | None


class AuthoredTable:
    def __init__(self, database: Database) -> None:
        self._database = database

    def get(self, kind: type[Record], key: str) -> Record | None:
        body = self._database.value(
            "SELECT body FROM authored WHERE kind = ? AND key = ?", kind.__name__, key
        )
        return decode(body, type=kind) if body else None

    def all(self, kind: type[Record], prefix: str = "") -> list[Record]:
        """Those whose key starts with `prefix`, in the order they were last written."""
        sql = (
            "SELECT body FROM authored WHERE kind = ? AND key BETWEEN ? AND ? AND body NOT NULL "
            "ORDER BY at, key"
        )
        bodies = self._database.column(sql, kind.__name__, prefix, prefix + AFTER_ALL_LETTERS)
        return [decode(body, type=kind) for body in bodies]

    def put(self, record: Authored) -> None:
        self._write(type(record), record.key, encode(record).decode())

    def remove(self, kind: type[Authored], key: str) -> None:
        """The empty row that stays keeps an older export from bringing the record back."""
        self._write(kind, key, None)

    def raw(self) -> list[RawRecord]:
        rows = self._database.rows("SELECT kind, key, at, body FROM authored ORDER BY kind, key")
        return [RawRecord(kind, key, at, decode(body) if body else None) for kind, key, at, body in rows]

    def put_raw(self, record: RawRecord) -> None:
        """Unless a later one is stored."""
        self._database.run(
            "INSERT INTO authored VALUES (?, ?, ?, ?) ON CONFLICT (kind, key) "
            "DO UPDATE SET at = excluded.at, body = excluded.body WHERE excluded.at >= at",
            *(
                record.kind,
                record.key,
                record.at,
                None if record.body is None else encode(record.body).decode(),
            ),
        )

    def last_change(self) -> str:
        return str(self._database.rows("SELECT count(*), total(at) FROM authored"))

    def _write(self, kind: type[Authored], key: str, body: str | None) -> None:
        sql = "INSERT OR REPLACE INTO authored VALUES (?, ?, ?, ?)"
        self._database.run(sql, kind.__name__, key, time.time(), body)
