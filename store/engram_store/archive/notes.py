"""Every version of every note."""

from engram_store.archive.database import Database
from engram_store.model.records import NoteVersion
from engram_store.text.checksum import checksum


class Notes:
    def __init__(self, database: Database) -> None:
        self._database = database

    def add_version(self, document: int, at: float, text: str) -> None:
        self._database.run(
            "INSERT INTO note_versions SELECT ?1, coalesce(max(number), 0) + 1, ?2, ?3, ?4 "
            "FROM note_versions WHERE document = ?1",
            document,
            at,
            checksum(text),
            text,
        )

    def rewrite(self, document: int, number: int, text: str) -> None:
        sql = "UPDATE note_versions SET text = ?, checksum = ? WHERE document = ? AND number = ?"
        self._database.run(sql, text, checksum(text), document, number)

    def versions(self, document: int) -> list[NoteVersion]:
        """Oldest first."""
        sql = "SELECT number, at, text FROM note_versions WHERE document = ? ORDER BY number"
        return [NoteVersion(*row) for row in self._database.rows(sql, document)]

    def current(self, document: int) -> NoteVersion:
        sql = "SELECT number, at, text FROM note_versions WHERE document = ? ORDER BY number DESC LIMIT 1"
        return NoteVersion(*self._database.rows(sql, document)[0])

    def checksums(self) -> dict[int, str]:
        """Of each note's current text."""
        sql = "SELECT document, checksum, max(number) FROM note_versions GROUP BY document"
        return {document: current for document, current, _ in self._database.rows(sql)}
