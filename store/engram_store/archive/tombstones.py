"""What was forgotten, kept as checksums so that it is recognised but cannot be read."""

from collections.abc import Collection, Iterable
from itertools import permutations
from typing import Literal

from engram_store.archive.database import Database
from engram_store.home import write_atomically
from engram_store.text.checksum import checksum

# A document is named by its id, an event by its key, a note by its path or the checksum of one of its
# texts, and a project by its root or remote. A link names two tombstones of one project.
Subject = Literal["document", "event", "note", "project", "link"]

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
        self._remove_checksums(tombstone(subject, name) for name in names)

    def add_project(self, names: Collection[str]) -> None:
        """Its roots and remotes are linked in pairs, so that any of them leads to the others."""
        self.add("project", names)
        self.add("link", _pairs([tombstone("project", name) for name in names]))

    def remove_project(self, names: Iterable[str]) -> bool:
        """Also those that were forgotten together with these names. Returns whether there were any."""
        stored = self.load()
        named = {tombstone("project", name) for name in names} & stored.checksums
        linked = {other for one in named for other in stored.checksums if stored.holds("link", one + other)}
        self.remove("link", _pairs(named | linked))
        self._remove_checksums(named | linked)
        return bool(named)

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

    def _remove_checksums(self, checksums: Iterable[str]) -> None:
        self._database.run_many("DELETE FROM tombstones WHERE checksum = ?", [(each,) for each in checksums])


def _pairs(checksums: Iterable[str]) -> Iterable[str]:
    return map("".join, permutations(checksums, 2))
