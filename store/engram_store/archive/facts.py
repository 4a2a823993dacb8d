"""The rows of facts, the version that each was derived with, and where each can resume."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from typing import TypeVar

from msgspec import Struct, msgpack
from msgspec.structs import astuple

from engram_store.archive.database import IN_LIST, Database, as_json
from engram_store.model.facts import FactRow
from engram_store.model.records import DocumentKind

RowType = TypeVar("RowType", bound=FactRow)

_PROJECT = "SELECT p.id FROM documents d JOIN projects p USING (place) WHERE d.number = document"


class Checkpoint(Struct, frozen=True):
    """A fact's state after a session's events up to `position`, from which it had made `rows` rows."""

    position: int
    next_event: int  # no event beyond `position` has a lower id, so none before it need be looked at
    rows: int
    state: bytes


class FactTables:
    def __init__(self, database: Database) -> None:
        self._database = database

    def rows(
        self,
        row_type: type[RowType],
        documents: Collection[int] | None,
        key: str | list[str] | None = None,
        since: float | None = None,
        until: float | None = None,
        project_ids: Iterable[str] | None = None,
    ) -> list[tuple[int, RowType]]:
        """The rows of these documents or of all, oldest first, each with its document's number.

        Pass many documents as a set.
        """
        # A plus keeps SQLite off a column's index: look up by key or time if given, else by document.
        by_document = documents is not None and (key, since, until) == (None, None, None)
        conditions: dict[str, object] = {
            "+type = ?" if by_document else "type = ?": row_type.__name__,
            f"document {IN_LIST}": as_json(documents or ()) if by_document else None,
            f"key {IN_LIST}": None if key is None else as_json([key] if isinstance(key, str) else key),
            "at >= ?" if key is None else "+at >= ?": since,
            "at < ?" if key is None else "+at < ?": until,
            f"coalesce(({_PROJECT}), '') {IN_LIST}": None if project_ids is None else as_json(project_ids),
        }
        given = {condition: value for condition, value in conditions.items() if value is not None}
        where = " AND ".join(given)
        sql = f"SELECT document, body FROM fact_rows WHERE {where} ORDER BY +at, document, fact, number"
        decode = msgpack.Decoder(row_type).decode
        rows = self._database.rows(sql, *given.values())
        return [(number, decode(body)) for number, body in rows if documents is None or number in documents]

    def replace_rows(self, fact: str, changes: Sequence[tuple[int, int, Sequence[FactRow]]]) -> None:
        """Each change is a document, how many of the fact's rows it keeps, and the rows that follow those."""
        self._database.run_many(
            "DELETE FROM fact_rows WHERE document = ? AND fact = ? AND number >= ?",
            [(document, fact, kept) for document, kept, _ in changes],
        )
        encode = msgpack.Encoder().encode
        self._database.run_many(
            "INSERT INTO fact_rows VALUES (?, ?, ?, ?, ?, ?, ?)",
            [
                (document, fact, number, type(row).__name__, row.key, row.at, encode(row))
                for document, kept, rows in changes
                for number, row in enumerate(rows, kept)
            ],
        )

    def versions(self) -> dict[str, int]:
        return dict(self._database.rows("SELECT fact, version FROM fact_versions"))

    def set_version(self, fact: str, version: int, kinds: Iterable[DocumentKind]) -> None:
        """Queue the documents of these kinds, to have the fact derived from their start."""
        run, listed = self._database.run, as_json(kinds)
        with self._database.writing():
            run("INSERT OR REPLACE INTO fact_versions VALUES (?, ?)", fact, version)
            for table in ("checkpoints", "fact_queue"):
                run(f"DELETE FROM {table} WHERE fact = ?", fact)
            run(f"INSERT INTO fact_queue SELECT number, ? FROM documents WHERE kind {IN_LIST}", fact, listed)
            run(
                "DELETE FROM fact_rows WHERE fact = ?1 "
                "AND document NOT IN (SELECT document FROM fact_queue WHERE fact = ?1)",
                fact,
            )

    def keep_only(self, facts: Iterable[str]) -> None:
        listed = as_json(facts)
        with self._database.writing():
            for table in ("fact_rows", "fact_versions", "fact_queue", "checkpoints"):
                self._database.run(f"DELETE FROM {table} WHERE fact NOT {IN_LIST}", listed)
            self._database.new_epoch()

    def has_queue(self) -> bool:
        return bool(self._database.value("SELECT 1 FROM fact_queue"))

    def queued(self, documents: Iterable[int]) -> dict[int, set[str]]:
        """The facts that each of these documents still has in an earlier version, or not at all."""
        queued = defaultdict(set)
        sql = f"SELECT document, fact FROM fact_queue WHERE document {IN_LIST}"
        for document, fact in self._database.rows(sql, as_json(documents)):
            queued[document].add(fact)
        return dict(queued)

    def dequeue(self, documents: Iterable[int]) -> None:
        """Their facts changed while their revisions did not, so the graph and caches have to start over."""
        if queued := self.queued(documents):
            self._database.run(f"DELETE FROM fact_queue WHERE document {IN_LIST}", as_json(queued))
            self._database.new_epoch()

    def checkpoints(self, document: int) -> dict[str, Checkpoint]:
        sql = "SELECT fact, position, next_event, rows, state FROM checkpoints WHERE document = ?"
        return {fact: Checkpoint(*rest) for fact, *rest in self._database.rows(sql, document)}

    def save_checkpoints(self, checkpoints: Mapping[tuple[int, str], Checkpoint | None]) -> None:
        """By document and fact. None drops the stored one."""
        self._database.run_many(
            "DELETE FROM checkpoints WHERE document = ? AND fact = ?",
            [key for key, checkpoint in checkpoints.items() if checkpoint is None],
        )
        self._database.run_many(
            "INSERT OR REPLACE INTO checkpoints VALUES (?, ?, ?, ?, ?, ?)",
            [(*key, *astuple(checkpoint)) for key, checkpoint in checkpoints.items() if checkpoint],
        )

    def drop_checkpoints(self, fact: str, documents: Iterable[int]) -> None:
        self._database.run(
            f"DELETE FROM checkpoints WHERE fact = ? AND document {IN_LIST}", fact, as_json(documents)
        )
