"""Remove documents and events so that no byte of them stays in the archive's files."""

from collections.abc import Collection, Iterable, Iterator

from engram_store.archive import schema
from engram_store.archive.database import IN_LIST, Database, as_json
from engram_store.archive.documents import Entry
from engram_store.archive.duties import Duties
from engram_store.archive.passages import Passages
from engram_store.archive.tombstones import Tombstones
from engram_store.model.refs import document_of, id_range


class Eraser:
    def __init__(
        self, database: Database, passages: Passages, tombstones: Tombstones, duties: Duties
    ) -> None:
        self._database = database
        self._passages = passages
        self._tombstones = tombstones
        self._duties = duties

    def erase(self, entries: list[Entry], project_names: Iterable[str] = ()) -> None:
        """Also erases the authored records whose sources are these documents, project roots or remotes."""
        run, ids = self._database.run, [entry.id for entry in entries]
        with self._database.writing():
            self._tombstones.add("document", ids)
            for entry in entries:
                self._add_tombstones(entry)
                self._passages.remove(self._passages.ids_of(entry.number))
                run("DELETE FROM sources WHERE path = ?", entry.path)
                run("DELETE FROM cursors WHERE documents = ?", entry.id)
                run(
                    "UPDATE cursors SET documents = replace(documents, ?1, '') WHERE instr(documents, ?1)",
                    entry.id,
                )
            self.erase_events([key for entry in entries for key in self._keys_of(entry)])
            self.erase_events(self._orphaned_titles())
            self._delete_rows(self._tables_by_document(), [entry.number for entry in entries])
            run(f"DELETE FROM documents WHERE id {IN_LIST}", as_json(ids))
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
                as_json([*ids, *project_names]),
            )
            self._tombstones.spare_stored_notes()
            self._tombstones.save_copy()
            self._duties.request()

    def erase_events(self, keys: Collection[str]) -> None:
        """From their owners and from the forks that hold copies. All of those are derived afresh."""
        if not keys:
            return
        database, listed = self._database, as_json(keys)
        with database.writing():
            ids = database.column(f"SELECT id FROM events WHERE key {IN_LIST}", listed)
            forks = database.column(f"SELECT DISTINCT document FROM copies WHERE key {IN_LIST}", listed)
            database.run(f"DELETE FROM events WHERE id {IN_LIST}", as_json(ids))
            database.run(f"DELETE FROM copies WHERE key {IN_LIST}", listed)
            changed = {*map(document_of, ids), *forks}
            for document in changed:
                self._passages.remove(self._passages.ids_of(document))
            self._delete_rows(
                [each for each in self._tables_by_document() if each in schema.DERIVED], changed
            )
            database.run(
                f"UPDATE documents SET revision = revision + 1 WHERE number {IN_LIST}", as_json(changed)
            )
            self._duties.request()

    def erase_forgotten_events(self) -> None:
        """If an ingest has found turns that were added to a forgotten session, erase the forks' copies."""
        if token := self._duties.pending().get("events"):
            with self._database.writing():
                tombstones = self._tombstones.load()
                self.erase_events([key for _, key in self.event_keys() if tombstones.holds("event", key)])
                self._tombstones.save_copy()
                self._duties.complete("events", token)

    def event_keys(self) -> Iterator[tuple[int, str]]:
        """The key of every event, after the number of its document."""
        return ((document_of(id_), key) for id_, key in self._database.stream("SELECT id, key FROM events"))

    def scrub(self) -> bool:
        """Rewrite the text indexes, the file and the log. Returns False if a reader kept the log in use."""
        self._database.merge_text_indexes()
        self._database.rows("VACUUM")
        return not self._database.value("PRAGMA wal_checkpoint(TRUNCATE)")

    def _add_tombstones(self, entry: Entry) -> None:
        """A note's texts and a session's events get their own, against renames and forks."""
        if entry.kind == "note":
            rows = self._database.rows(
                "SELECT checksum, text FROM note_versions WHERE document = ?", entry.number
            )
            texts = [checksum for checksum, text in rows if text.strip()]  # all empty notes are alike
            self._tombstones.add("note", [entry.path, *texts])
        else:
            self._tombstones.add("event", self._keys_of(entry))

    def _keys_of(self, entry: Entry) -> list[str]:
        return self._database.column(
            "SELECT key FROM events WHERE id BETWEEN ? AND ?", *id_range(entry.number)
        )

    def _orphaned_titles(self) -> list[str]:
        """The keys of titles that describe forgotten events, which can lie in another session's file."""
        tombstones = self._tombstones.load()
        titles = self._database.rows(
            "SELECT key, json_extract(CAST(body AS TEXT), '$.about') FROM events "
            "WHERE instr(body, CAST(? AS BLOB))",
            '"about":',
        )
        return [key for key, about in titles if about and tombstones.holds("event", about)]

    def _delete_rows(self, tables: list[str], documents: Iterable[int]) -> None:
        numbers = as_json(documents)
        for table in tables:
            self._database.run(f"DELETE FROM {table} WHERE document {IN_LIST}", numbers)

    def _tables_by_document(self) -> list[str]:
        """Read from the schema, so that no table added later is overlooked."""
        return self._database.column(
            "SELECT t.name FROM sqlite_schema t, pragma_table_info(t.name) c "
            "WHERE t.type = 'table' AND c.name = 'document'"
        )
