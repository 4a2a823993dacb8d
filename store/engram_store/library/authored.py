"""Records that people, their agents and paid models write."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from typing import Any

import msgspec

from engram_store.archive import Archive
from engram_store.archive.authored import Record
from engram_store.archive.duties import ALL_COPIES, Duty
from engram_store.errors import EngramError
from engram_store.model.records import Authored
from engram_store.text.plain import strip_controls


class AuthoredRecords:
    """Subclass `Authored` and put it here: it is then redacted, exported and forgotten like the rest."""

    def __init__(
        self, archive: Archive, redaction: Callable[[], Callable[[str], str]], purge: Callable[[], None]
    ) -> None:
        """`purge` erases removed text from disk, unless a writer that will do so holds the ingest lock."""
        self._archive = archive
        self._table = archive.authored
        self._redaction = redaction
        self._purge = purge

    @contextmanager
    def writing(self) -> Iterator[None]:
        """One transaction. What was removed, in it or by an interrupted command, is then purged from disk."""
        archive = self._archive
        is_outermost = not archive.database.in_transaction
        with archive.writing():
            before = archive.duties.pending()
            yield
            has_removed = archive.duties.pending() != before
        if is_outermost and has_removed:
            self._purge()
        elif is_outermost and "archive" in before:
            with suppress(EngramError):  # this write has succeeded, and `doctor` reports the older duty
                self._purge()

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

    def redact(self, text: str) -> str:
        """The text as it would be stored."""
        return self._redaction()(strip_controls(text))

    def remove(self, kind: type[Authored], key: str, purge: tuple[Duty, ...] = ALL_COPIES) -> None:
        """`purge` names the places that can hold the record's text. Give none if another record keeps it."""
        with self.writing():
            self._table.remove(kind, key)
            self._archive.duties.request(purge)


def redacted(value: Any, redact: Callable[[str], str]) -> Any:
    """JSON-like data with every string made safe to store."""
    if isinstance(value, str):
        return redact(strip_controls(value))
    if isinstance(value, dict):
        return {name: redacted(each, redact) for name, each in value.items()}
    if isinstance(value, list | tuple):
        return [redacted(each, redact) for each in value]
    return value
