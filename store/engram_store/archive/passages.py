"""Passages and the text index over them."""

from collections.abc import Iterable, Iterator, Sequence
from operator import attrgetter

from msgspec import Struct
from msgspec.json import decode

from engram_store.archive import schema
from engram_store.archive.database import AFTER_ALL_LETTERS, Database, as_json
from engram_store.model.records import Origin, Passage
from engram_store.model.refs import id_range
from engram_store.text.terms import Phrase, index_terms, indexable

_LISTED_AT_ONCE = 50_000  # ids
_COLUMNS = "id, ref, origin, kind, at, heading, text"


class IndexedPassage(Struct, gc=False):
    """A passage with its two columns of the text index. Work these out before taking the write lock."""

    passage: Passage
    text: str
    extra: str


def indexed(passage: Passage) -> IndexedPassage:
    return IndexedPassage(passage, *index_terms(passage.heading, passage.text))


class Passages:
    def __init__(self, database: Database) -> None:
        self._database = database

    def differing(self, passages: Sequence[Passage]) -> list[Passage]:
        """Those that are not stored just like this."""
        stored = {each.id: each for each in self.get(passage.id for passage in passages)}
        return [passage for passage in passages if stored.get(passage.id) != passage]

    def put(self, passages: Iterable[IndexedPassage]) -> None:
        """Add these, or replace the stored ones. An embedding stays as long as its text does."""
        ordered = sorted(passages, key=attrgetter("passage.id"))  # the index takes ascending ids much faster
        new = {each.passage.id: each.passage for each in ordered}
        replaced = self.get(new)
        self._unindex(replaced)
        self._database.run_many(
            "DELETE FROM vectors WHERE id = ?",
            [(p.id,) for p in replaced if (p.heading, p.text) != (new[p.id].heading, new[p.id].text)],
        )
        self._database.run_many(
            "INSERT OR REPLACE INTO passages VALUES (?, ?, ?, ?, ?, ?, ?, ?)",
            [(p.id, len(p.text), p.origin, p.kind, p.at, p.ref, p.heading, p.text) for p in new.values()],
        )
        self._index(ordered)

    def remove(self, ids: Iterable[int]) -> None:
        passages = self.get(sorted(ids))
        self._unindex(passages)
        for table in ("passages", "vectors"):
            self._database.run_many(f"DELETE FROM {table} WHERE id = ?", [(each.id,) for each in passages])

    def rebuild_index(self) -> None:
        """From the stored passages. It is one transaction, so readers keep the old index meanwhile."""
        with self._database.writing():
            self._database.script(f"DROP TABLE text_index; {schema.DERIVED['text_index']}")
            rows = self._database.stream(f"SELECT {_COLUMNS} FROM passages ORDER BY id")
            self._index(indexed(Passage(*row)) for row in rows)
            self._database.run("DELETE FROM vectors WHERE id NOT IN (SELECT id FROM passages)")

    def _index(self, passages: Iterable[IndexedPassage]) -> None:
        self._database.run_many(
            "INSERT INTO text_index (rowid, text, extra) VALUES (?, ?, ?)",
            ((each.passage.id, each.text, each.extra) for each in passages),
        )

    def _unindex(self, passages: Iterable[Passage]) -> None:
        """The index keeps no text, so it has to be told again what it held."""
        self._database.run_many(
            "INSERT INTO text_index (text_index, rowid, text, extra) VALUES ('delete', ?, ?, ?)",
            [(each.id, *index_terms(each.heading, each.text)) for each in passages],
        )

    def get(self, ids: Iterable[int]) -> list[Passage]:
        """In the order asked for, without those that are gone."""
        sql = f"SELECT p.{_COLUMNS} FROM json_each(?) j JOIN passages p ON p.id = j.value ORDER BY j.key"
        return [Passage(*row) for row in self._database.rows(sql, as_json(ids))]

    def of(self, document: int) -> list[Passage]:
        sql = f"SELECT {_COLUMNS} FROM passages WHERE id BETWEEN ? AND ?"
        return [Passage(*row) for row in self._database.rows(sql, *id_range(document))]

    def ids_of(self, document: int) -> set[int]:
        return self.ids_between(*id_range(document))

    def ids_between(self, first: int, last: int) -> set[int]:
        sql = "SELECT json_group_array(id) FROM passages WHERE id BETWEEN ? AND ?"
        return decode(self._database.value(sql, first, last), type=set[int])

    def written_by(self, ids: Iterable[int], origins: Iterable[Origin]) -> list[int]:
        """Those of these passages that have one of these origins, in the same order."""
        sql = (
            "SELECT p.id FROM json_each(?) j JOIN passages p ON p.id = j.value "
            "WHERE p.origin IN (SELECT value FROM json_each(?)) ORDER BY j.key"
        )
        return self._database.column(sql, as_json(ids), as_json(origins))

    def times(self, ids: Iterable[int]) -> dict[int, float]:
        sql = "SELECT p.id, p.at FROM json_each(?) j JOIN passages p ON p.id = j.value"
        return dict(self._database.rows(sql, as_json(ids)))

    def matching(self, alternatives: Iterable[Phrase], document: int | None = None) -> list[int]:
        """The ids, ascending, of the passages that hold any of these phrases."""
        query, sql = any_of(alternatives), "SELECT json_group_array(rowid) FROM text_index(?)"
        bounds = () if document is None else id_range(document)
        sql += " WHERE rowid BETWEEN ? AND ?" if bounds else ""
        return decode(self._database.value(sql, query, *bounds), type=list[int]) if query else []

    def matching_listed(self, alternatives: Iterable[Phrase]) -> Iterator[str]:
        """`matching` in parts, with commas between, for numpy. A Python list takes five times the room."""
        sql = "SELECT group_concat(rowid) FROM (SELECT rowid FROM text_index(?) WHERE rowid > ? LIMIT ?)"
        query, last = any_of(alternatives), 0
        while query and (listed := self._database.value(sql, query, last, _LISTED_AT_ONCE)):
            yield listed
            if listed.count(",") + 1 < _LISTED_AT_ONCE:
                break
            last = int(listed.rpartition(",")[2])

    def count(self, alternatives: Iterable[Phrase], at_most: int) -> int:
        """How many passages match. Stopping early saves nothing with a prefix, which is merged in advance."""
        sql = "SELECT count(*) FROM (SELECT 1 FROM text_index(?) LIMIT ?)"
        return int(self._database.value(sql, any_of(alternatives), at_most))

    def begins_more_than(self, prefix: str, uses: int) -> bool:
        """Whether the words that begin like this are used more often than that. It counts no further."""
        sql = "SELECT 1 FROM text_instances WHERE term >= ? AND term < ? LIMIT 1 OFFSET ?"
        return bool(self._database.value(sql, prefix, prefix + AFTER_ALL_LETTERS, uses))

    def text_at(self, document: int, position: int) -> str:
        """Of a document's passage at this position. Empty if it has fewer."""
        sql = "SELECT text FROM passages WHERE id BETWEEN ? AND ? LIMIT 1 OFFSET ?"
        return str(self._database.value(sql, *id_range(document), position) or "")

    def containing(self, letters: str, document: int) -> Iterator[tuple[int, str]]:
        """Without the index: the ids and texts that have these ASCII letters anywhere, in either case."""
        sql = (
            "SELECT id, heading || ' ' || text FROM passages "
            "WHERE id BETWEEN ?1 AND ?2 AND (text LIKE ?3 OR heading LIKE ?3)"
        )
        return self._database.stream(sql, *id_range(document), f"%{letters}%")

    def words(self, prefix: str) -> dict[str, int]:
        """The indexed words that begin like this, each with the number of passages that hold it."""
        sql = "SELECT term, doc FROM text_words WHERE term >= ? AND term < ?"
        return dict(self._database.rows(sql, prefix, prefix + AFTER_ALL_LETTERS))


def any_of(alternatives: Iterable[Phrase]) -> str:
    """As a query for FTS5."""
    return " OR ".join(map(_quoted, alternatives))


def _quoted(phrase: Phrase) -> str:
    """Inside quotes nothing is syntax to FTS5, and the index's own tokenizer splits the words."""
    text = indexable(phrase.text).replace('"', " ").replace("\0", " ")
    return f'"{text}"*' if phrase.prefix else f'"{text}"'
