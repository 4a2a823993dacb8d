"""The embeddings of passages. They go when their passages do."""

import os
from collections.abc import Iterable

from engram_store.archive.database import Database
from engram_store.model.records import Passage
from engram_store.model.refs import DOCUMENT_SHIFT, Lane, first_id, id_range


class Vectors:
    """Only titles and prose are embedded, which lie before the tool lane of each document."""

    def __init__(self, database: Database) -> None:
        self._database = database

    @property
    def stamp(self) -> str:
        """Changes whenever vectors are saved."""
        return str(self._database.meta("vectors"))

    @property
    def model(self) -> str:
        return str(self._database.meta("vectors model"))

    @property
    def origin(self) -> str:
        """Changes when the same id may have come to hold another vector."""
        return f"{self.model} {self._database.meta('epoch')}"

    def start_over(self, model: str) -> None:
        with self._database.writing():
            self._database.run("DELETE FROM vectors")
            self._database.set_meta("vectors model", model)
            self._touch()

    def missing(self, document: int) -> list[int]:
        within = "WHERE id >= ?1 AND id < ?2"
        sql = f"SELECT id FROM passages {within} EXCEPT SELECT id FROM vectors {within}"
        return self._database.column(sql, first_id(document), first_id(document, Lane.TOOL))

    def save(self, vectors: Iterable[tuple[Passage, bytes]]) -> None:
        """Skips a passage that was changed or forgotten while its vector was worked out."""
        sql = "REPLACE INTO vectors SELECT id, ? FROM passages WHERE id = ? AND heading = ? AND text = ?"
        with self._database.writing():
            self._database.run_many(sql, [(body, each.id, each.heading, each.text) for each, body in vectors])
            self._touch()

    def counts(self) -> dict[int, int]:
        """For each document that has any."""
        return dict(self._database.rows(f"SELECT id >> {DOCUMENT_SHIFT}, count(*) FROM vectors GROUP BY 1"))

    def of(self, document: int) -> list[tuple[int, bytes]]:
        return self._database.rows(
            "SELECT id, body FROM vectors WHERE id BETWEEN ? AND ?", *id_range(document)
        )

    def _touch(self) -> None:
        self._database.set_meta("vectors", os.urandom(8).hex())
