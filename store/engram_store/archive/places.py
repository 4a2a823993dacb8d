"""The places that work was done in, and the projects that they are grouped into."""

from collections.abc import Mapping

from msgspec import Struct
from msgspec.json import decode, encode

from engram_store.archive.database import Database
from engram_store.model.records import Place


class Membership(Struct, frozen=True):
    """The project of a place, and the folder that paths within that place are relative to."""

    id: str
    name: str
    short_name: str
    root: str


class Places:
    def __init__(self, database: Database) -> None:
        self._database = database

    def add(self, place: Place) -> int:
        body = encode(place).decode()
        self._database.run("INSERT OR IGNORE INTO places (body) VALUES (?)", body)
        return int(self._database.value("SELECT number FROM places WHERE body = ?", body))

    def in_use(self) -> dict[int, Place]:
        rows = self._database.rows(
            "SELECT number, body FROM places WHERE number IN (SELECT place FROM documents)"
        )
        return {number: decode(body, type=Place) for number, body in rows}

    def has_ungrouped(self) -> bool:
        sql = "SELECT place FROM documents WHERE place NOT NULL EXCEPT SELECT place FROM projects"
        return bool(self._database.value(sql))

    def memberships(self) -> dict[int, Membership]:
        rows = self._database.rows("SELECT place, id, name, short_name, root FROM projects")
        return {place: Membership(*membership) for place, *membership in rows}

    def regroup(self, memberships: Mapping[int, Membership]) -> None:
        with self._database.writing():
            self._database.run("DELETE FROM projects")
            self._database.run_many(
                "INSERT INTO projects VALUES (?, ?, ?, ?, ?)",
                [
                    (place, each.id, each.name, each.short_name, each.root)
                    for place, each in memberships.items()
                ],
            )
            self._database.touch()
