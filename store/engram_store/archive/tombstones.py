"""What was forgotten, kept as checksums so that it is recognised but cannot be read."""

from collections.abc import Iterable
from typing import Literal

from engram_store.archive.database import Database
from engram_store.text.checksum import checksum

Subject = Literal["document", "event", "note", "project"]


class TombstoneSet:
    """The tombstones at one moment. A document goes by its id, an event by its key, the rest by path."""

    def __init__(self, checksums: Iterable[str]) -> None:
        self.checksums = frozenset(checksums)

    def holds(self, subject: Subject, name: str) -> bool:
        return bool(self.checksums) and checksum(f"{subject}:{name}") in self.checksums


class Tombstones:
    def __init__(self, database: Database) -> None:
        self._database = database

    def load(self) -> TombstoneSet:
        return TombstoneSet(self._database.column("SELECT checksum FROM tombstones"))

    def add(self, subject: Subject, names: Iterable[str]) -> None:
        self.add_checksums(checksum(f"{subject}:{name}") for name in names)

    def remove(self, subject: Subject, name: str) -> None:
        self._database.run("DELETE FROM tombstones WHERE checksum = ?", checksum(f"{subject}:{name}"))

    def add_checksums(self, checksums: Iterable[str]) -> None:
        self._database.run_many(
            "INSERT OR IGNORE INTO tombstones VALUES (?)", [(each,) for each in checksums]
        )
