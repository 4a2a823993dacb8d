"""Remove documents so that no byte of them stays in the archive's files."""

from collections.abc import Iterable

from engram_store.archive.database import IN_LIST, Database, as_json
from engram_store.archive.documents import Entry
from engram_store.archive.duties import Duties
from engram_store.archive.passages import Passages
from engram_store.archive.tombstones import Tombstones
from engram_store.model.refs import id_range


class Eraser:
    def __init__(
        self, database: Database, passages: Passages, tombstones: Tombstones, duties: Duties
    ) -> None:
        self._database = database
        self._passages = passages
        self._tombstones = tombstones
        self._duties = duties

    def erase(self, entries: list[Entry], roots: Iterable[str] = ()) -> None:
        """Also erases what was authored from these documents or for these project roots."""
        run, ids = self._database.run, [entry.id for entry in entries]
        with self._database.writing():
            self._tombstones.add("document", ids)
            for entry in entries:
                self._erase_note(entry) if entry.kind == "note" else self._erase_events(entry.number)
                self._passages.remove(self._passages.ids_of(entry.number))
                run("DELETE FROM cursors WHERE documents = ?", entry.id)
                run(
                    "UPDATE cursors SET documents = replace(documents, ?1, '') WHERE instr(documents, ?1)",
                    entry.id,
                )
            self._erase_orphaned_titles()
            numbers = as_json(entry.number for entry in entries)
            for table in self._tables_by_document():
                run(f"DELETE FROM {table} WHERE document {IN_LIST}", numbers)
            run(f"DELETE FROM documents WHERE number {IN_LIST}", numbers)
            run(
                f"UPDATE documents SET forked_from = '', revision = revision + 1 WHERE forked_from {IN_LIST}",
                as_json(ids),
            )
            run(
                "DELETE FROM places WHERE number NOT IN (SELECT place FROM documents WHERE place IS NOT NULL)"
            )
            run(
                "DELETE FROM authored "
                f"WHERE EXISTS (SELECT 1 FROM json_each(body, '$.sources') WHERE value {IN_LIST})",
                as_json([*ids, *roots]),
            )
            self._duties.request()

    def _erase_note(self, entry: Entry) -> None:
        """Its texts are buried too, or renaming the file would bring it back."""
        texts = self._database.column("SELECT checksum FROM note_versions WHERE document = ?", entry.number)
        self._tombstones.add("note", [entry.path, *texts])
        self._database.run("DELETE FROM sources WHERE path = ?", entry.path)

    def _erase_events(self, document: int) -> None:
        """Forks lose their copies of its events too."""
        run = self._database.run
        keys = self._database.column("SELECT key FROM events WHERE id BETWEEN ? AND ?", *id_range(document))
        self._tombstones.add("event", keys)
        run(
            "UPDATE documents SET revision = revision + 1 "
            f"WHERE number IN (SELECT document FROM copies WHERE key {IN_LIST})",
            as_json(keys),
        )
        run(f"DELETE FROM copies WHERE key {IN_LIST}", as_json(keys))
        run("DELETE FROM events WHERE id BETWEEN ? AND ?", *id_range(document))

    def _erase_orphaned_titles(self) -> None:
        """Claude Code can write one session's title into the file of another."""
        tombstones = self._tombstones.load()
        titles = self._database.rows(
            "SELECT id, json_extract(CAST(body AS TEXT), '$.about') FROM events "
            "WHERE instr(body, CAST(? AS BLOB))",
            '"about":',
        )
        orphaned = [(event,) for event, about in titles if about and tombstones.holds("event", about)]
        self._database.run_many("DELETE FROM events WHERE id = ?", orphaned)

    def _tables_by_document(self) -> list[str]:
        """Asking the schema means that no table added later can be overlooked."""
        return self._database.column(
            "SELECT t.name FROM sqlite_schema t, pragma_table_info(t.name) c "
            "WHERE t.type = 'table' AND c.name = 'document'"
        )

    def scrub(self) -> bool:
        """Rewrite the text indexes, the file and the log. Returns False if a reader kept the log in use."""
        sql = "SELECT name FROM sqlite_schema WHERE sql LIKE 'CREATE VIRTUAL TABLE % USING fts5(%'"
        for index in self._database.column(sql):
            self._database.run(f"INSERT INTO {index} ({index}) VALUES ('optimize')")
        self._database.rows("VACUUM")
        return not self._database.value("PRAGMA wal_checkpoint(TRUNCATE)")
