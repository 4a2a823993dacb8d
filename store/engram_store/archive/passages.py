"""Passages and the text index over them."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import chain
from operator import attrgetter

from msgspec.json import decode

from engram_store.archive.database import AFTER_ALL_LETTERS, Database, as_json
from engram_store.model.records import Passage
from engram_store.model.refs import id_range
from engram_store.text.terms import Phrase, index_terms, spaced

_COLUMNS = "id, ref, origin, kind, at, heading, text"


class Prepared:
    """Passages as the table and the index take them. Work this out before taking the write lock."""

    def __init__(self, passages: Iterable[Passage]) -> None:
        ordered = sorted(passages, key=attrgetter("id"))  # the index takes ascending ids much faster
        self.rows = [(p.id, len(p.text), p.origin, p.kind, p.at, p.ref, p.heading, p.text) for p in ordered]
        self.terms = [(p.id, *index_terms(p.heading, p.text)) for p in ordered]


class Passages:
    def __init__(self, database: Database) -> None:
        self._database = database

    def add(self, parts: Sequence[Prepared]) -> None:
        self._database.insert("passages", [row for part in parts for row in part.rows])
        self._database.run_many(
            "INSERT INTO text_index (rowid, text, extra) VALUES (?, ?, ?)",
            chain.from_iterable(part.terms for part in parts),
        )

    def remove(self, ids: Iterable[int]) -> None:
        """The index keeps no text, so it has to be told again what it held."""
        passages = self.get(ids)
        self._database.run_many(
            "INSERT INTO text_index (text_index, rowid, text, extra) VALUES ('delete', ?, ?, ?)",
            Prepared(passages).terms,
        )
        for table in ("passages", "vectors"):
            self._database.run_many(f"DELETE FROM {table} WHERE id = ?", [(each.id,) for each in passages])

    def get(self, ids: Iterable[int]) -> list[Passage]:
        """In the order asked for, without those that are gone."""
        sql = f"SELECT p.{_COLUMNS} FROM json_each(?) j JOIN passages p ON p.id = j.value ORDER BY j.key"
        return [Passage(*row) for row in self._database.rows(sql, as_json(ids))]

    def of(self, document: int) -> list[Passage]:
        sql = f"SELECT {_COLUMNS} FROM passages WHERE id BETWEEN ? AND ?"
        return [Passage(*row) for row in self._database.rows(sql, *id_range(document))]

    def ids_of(self, document: int) -> set[int]:
        return set(
            self._database.column("SELECT id FROM passages WHERE id BETWEEN ? AND ?", *id_range(document))
        )

    def matching(self, alternatives: Iterable[Phrase], document: int | None = None) -> list[int]:
        """The ids, ascending, of the passages that hold any of these phrases."""
        query, sql = _any_of(alternatives), "SELECT json_group_array(rowid) FROM text_index(?)"
        bounds = () if document is None else id_range(document)
        sql += " WHERE rowid BETWEEN ? AND ?" * bool(bounds)
        return decode(self._database.value(sql, query, *bounds), type=list[int]) if query else []

    def count(self, alternatives: Iterable[Phrase], at_most: int) -> int:
        """How many passages match. Stopping early saves nothing with a prefix, which is merged in advance."""
        sql = "SELECT count(*) FROM (SELECT 1 FROM text_index(?) LIMIT ?)"
        return int(self._database.value(sql, _any_of(alternatives), at_most))

    def begins_more_than(self, prefix: str, uses: int) -> bool:
        """Whether the words that begin like this are used more often than that."""
        sql = "SELECT 1 FROM text_instances WHERE term >= ? AND term < ? LIMIT 1 OFFSET ?"
        return bool(self._database.value(sql, prefix, prefix + AFTER_ALL_LETTERS, uses))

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


def _any_of(alternatives: Iterable[Phrase]) -> str:
    return " OR ".join(map(_quoted, alternatives))


def _quoted(phrase: Phrase) -> str:
    """Inside quotes nothing is syntax to FTS5, and the index's own tokenizer splits the words."""
    text = spaced(phrase.text).replace('"', " ").replace("\0", " ")
    return f'"{text}"*' if phrase.prefix else f'"{text}"'
