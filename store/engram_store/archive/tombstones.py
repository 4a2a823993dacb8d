"""What was forgotten, kept as checksums so that it is recognised but cannot be read."""

from collections.abc import Iterable
from typing import Literal

from engram_store.archive.database import Database
from engram_store.home import write_atomically
from engram_store.text.checksum import checksum

# A document is named by its id, an event by its key, a note by its path or the checksum of one of its
# texts, and a project by its root or remote.
Subject = Literal["document", "event", "note", "project"]

COPY_NAME = "tombstones.txt"


def tombstone(subject: Subject, name: str) -> str:
    return checksum(f"{subject}:{name}")


class TombstoneSet:
    """The tombstones at one moment, in memory."""

    def __init__(self, checksums: Iterable[str]) -> None:
        self.checksums = frozenset(checksums)

    def holds(self, subject: Subject, name: str) -> bool:
        return bool(self.checksums) and tombstone(subject, name) in self.checksums


class Tombstones:
    def __init__(self, database: Database) -> None:
        self._database = database

    def load(self) -> TombstoneSet:
        return TombstoneSet(self._database.column("SELECT checksum FROM tombstones"))

    def add(self, subject: Subject, names: Iterable[str]) -> None:
        self.add_checksums(tombstone(subject, name) for name in names)

    def remove(self, subject: Subject, names: Iterable[str]) -> None:
        rows = [(tombstone(subject, name),) for name in names]
        self._database.run_many("DELETE FROM tombstones WHERE checksum = ?", rows)

    def add_checksums(self, checksums: Iterable[str]) -> None:
        rows = [(each,) for each in checksums]
        self._database.run_many("INSERT OR IGNORE INTO tombstones VALUES (?)", rows)

    def spare_stored_notes(self) -> None:
        """Drop the tombstones of texts that a stored note has, so a copy is forgotten alone."""
        self.remove("note", self._database.column("SELECT checksum FROM note_versions"))

    def save_copy(self) -> None:
        """Beside the archive, so that `repair` knows what was forgotten even if nothing else is readable."""
        lines = "".join(f"{each}\n" for each in sorted(self.load().checksums))
        write_atomically(self._database.path.with_name(COPY_NAME), lines.encode())
