"""Authored records of every kind, in one table, so that export, import and forget know them all."""

import time
from collections.abc import Mapping
from typing import Any, TypeVar

from msgspec import Struct
from msgspec.json import decode, encode

from engram_store.archive.database import AFTER_ALL_LETTERS, Database
from engram_store.archive.schema import deletion_key
from engram_store.model.records import Authored

Record = TypeVar("Record", bound=Authored)

_PROJECT_ID = "json_extract(body, '$.project_id')"


class RawRecord(Struct):
    """An authored record of any kind, even one that only a later version knows. No body: it was deleted."""

    kind: str
    key: str
    at: float
    body: dict[str, Any] | None

    def sources(self) -> list[str]:
        return list((self.body or {}).get("sources", ()))

    def project_names(self) -> set[str]:
        """The id, root or remote of the project that the record belongs to, whichever it has."""
        body = self.body or {}
        place = body.get("place") or {}
        names = [
            body.get("project_id"),
            *(each.get(name) for each in (body, place) for name in ("root", "remote")),
        ]
        return {name for name in names if name}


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
        self._write(type(record).__name__, record.key, time.time(), encode(record).decode())

    def remove(self, kind: type[Authored], key: str) -> None:
        """Leaves a deletion marker, which keeps an older export from bringing the record back."""
        self._write(kind.__name__, key, time.time(), None)

    def raw(self) -> list[RawRecord]:
        rows = self._database.rows("SELECT kind, key, at, body FROM authored ORDER BY kind, key")
        return [RawRecord(kind, key, at, decode(body) if body else None) for kind, key, at, body in rows]

    def put_raw(self, record: RawRecord) -> None:
        """Store a record or a deletion marker, unless a later change to that record is stored."""
        with self._database.writing():
            key = (self.deleted_by(record) or record).key
            sql = "SELECT max(at) FROM authored WHERE kind = ? AND key IN (?, ?)"
            if record.at >= (self._database.value(sql, record.kind, key, deletion_key(key)) or 0):
                body = None if record.body is None else encode(record.body).decode()
                self._write(record.kind, key, record.at, body)

    def remove_raw(self, record: RawRecord) -> None:
        self._write(record.kind, record.key, time.time(), None)

    def deleted_by(self, marker: RawRecord) -> RawRecord | None:
        """The stored record that this deletion marker stands for, if it is one."""
        if marker.body is not None:
            return None
        wanted = deletion_key(marker.key)
        sql = "SELECT key, at, body FROM authored WHERE kind = ? AND body NOT NULL"
        for key, at, body in self._database.rows(sql, marker.kind):
            if deletion_key(key) == wanted:
                return RawRecord(marker.kind, key, at, decode(body))
        return None

    def project_ids(self) -> set[str]:
        """Those that records name in a `project_id` field."""
        return set(self._database.column(f"SELECT {_PROJECT_ID} FROM authored WHERE {_PROJECT_ID} != ''"))

    def move_to_projects(self, new_ids: Mapping[str, str]) -> None:
        """By the old id. A record keeps its time, so that a later change on another machine still wins."""
        sql = f"UPDATE authored SET body = json_set(body, '$.project_id', ?2) WHERE {_PROJECT_ID} = ?1"
        self._database.run_many(sql, new_ids.items())

    def last_change(self) -> str:
        return str(self._database.rows("SELECT count(*), total(at) FROM authored"))

    def _write(self, kind: str, key: str, at: float, body: str | None) -> None:
        """A record and its deletion marker replace each other."""
        run, marker = self._database.run, deletion_key(key)
        with self._database.writing():
            run("DELETE FROM authored WHERE kind = ? AND key IN (?, ?)", kind, key, marker)
            run("INSERT INTO authored VALUES (?, ?, ?, ?)", kind, marker if body is None else key, at, body)
