"""Authored records of every kind, in one table, so that export, import and forget know them all."""

import time
from typing import TypeVar

from msgspec.json import decode, encode

from engram_store.archive.database import Database
from engram_store.records import Authored

Record = TypeVar("Record", bound=Authored)


class AuthoredTable:
    def __init__(self, database: Database) -> None:
        self._database = database

    def get(self, kind: type[Record], key: str) -> Record | None:
        body = self._database.value(
            "SELECT body FROM authored WHERE kind = ? AND key = ?", kind.__name__, key
        )
        return decode(body, type=kind) if body else None

    def all(self, kind: type[Record]) -> list[Record]:
        """In the order they were last written."""
        sql = "SELECT body FROM authored WHERE kind = ? AND body IS NOT NULL ORDER BY at, key"
        return [decode(body, type=kind) for body in self._database.column(sql, kind.__name__)]

    def put(self, record: Authored) -> None:
        self._write(type(record), record.key, encode(record).decode())

    def remove(self, kind: type[Authored], key: str) -> None:
        """The empty row that stays keeps an older export from bringing the record back."""
        self._write(kind, key, None)

    def last_change(self) -> str:
        return str(self._database.rows("SELECT count(*), total(at) FROM authored"))

    def _write(self, kind: type[Authored], key: str, body: str | None) -> None:
        sql = "INSERT OR REPLACE INTO authored VALUES (?, ?, ?, ?)"
        self._database.run(sql, kind.__name__, key, time.time(), body)
