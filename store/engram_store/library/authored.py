"""Records that people, their agents and paid models write."""

from collections.abc import Callable
from typing import Any

import msgspec

from engram_store.archive import Archive
from engram_store.archive.authored import Record
from engram_store.model.records import Authored
from engram_store.text.plain import strip_controls


class AuthoredRecords:
    """Subclass `Authored` and put it here: it is then redacted, exported and forgotten like the rest."""

    def __init__(self, archive: Archive, redaction: Callable[[], Callable[[str], str]]) -> None:
        self._table = archive.authored
        self._redaction = redaction
        self.writing = archive.writing

    def get(self, kind: type[Record], key: str) -> Record | None:
        return self._table.get(kind, key)

    def all(self, kind: type[Record], prefix: str = "") -> list[Record]:
        """Those whose key starts with `prefix`, in the order they were last written."""
        return self._table.all(kind, prefix)

    def put(self, record: Record) -> Record:
        """Add or replace a record, and return it as it was stored."""
        clean = msgspec.convert(redacted(msgspec.to_builtins(record), self._redaction()), type(record))
        self._table.put(clean)
        return clean

    def remove(self, kind: type[Authored], key: str) -> None:
        self._table.remove(kind, key)


def redacted(value: Any, redact: Callable[[str], str]) -> Any:
    """JSON-like data with every string made safe to store."""
    if isinstance(value, str):
        return redact(strip_controls(value))
    if isinstance(value, dict):
        return {name: redacted(each, redact) for name, each in value.items()}
    if isinstance(value, list | tuple):
        return [redacted(each, redact) for each in value]
    return value
