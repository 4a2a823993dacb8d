"""The entities that each document mentions, and their names across all documents."""

from collections.abc import Collection, Iterable, Mapping

from msgspec import Struct, json

from engram_store.archive.database import IN_LIST, Database, as_json
from engram_store.model.records import Mention, Shape

# When documents disagree on what an entity is, the later shape here wins.
_SHAPES: tuple[Shape, ...] = ("phrase", "name", "code", "title", "taught")
_decode_mentions = json.Decoder(list[Mention]).decode


class Name(Struct, array_like=True, gc=False):
    spelling: str
    shape: Shape
    count: int


def _ranked_spelling(mention: Mention) -> str:
    """A spelling is stored behind its rank, so that SQL's max() picks an entity's best one."""
    return f"{_SHAPES.index(mention.shape)}{min(mention.count, 999):03}{mention.name}"


def decode_name(ranked_spelling: str, count: int) -> Name:
    return Name(ranked_spelling[4:], _SHAPES[int(ranked_spelling[0])], count)


class MentionTables:
    def __init__(self, database: Database) -> None:
        self._database = database

    def of(self, document: int) -> list[Mention]:
        """In the order of their keys."""
        sql = "SELECT group_concat(body) FROM (SELECT body FROM mentions WHERE document = ? ORDER BY key)"
        return _decode_mentions(f"[{self._database.value(sql, document) or ''}]")

    def replace(self, document: int, keys: Collection[str] | None, mentions: list[Mention]) -> None:
        """Those with these keys, or all."""
        if keys is None:
            self._database.run("DELETE FROM mentions WHERE document = ?", document)
        else:
            sql = f"DELETE FROM mentions WHERE document = ? AND key {IN_LIST}"
            self._database.run(sql, document, as_json(keys))
        self._database.run_many(
            "INSERT INTO mentions VALUES (?, ?, ?, ?, ?)",
            [(document, x.key, x.count, _ranked_spelling(x), json.encode(x).decode()) for x in mentions],
        )

    def occurrences(self, document: int, keys: Iterable[str] | None) -> dict[str, bytes]:
        """What a growing session's mentions are judged from, for these keys or for all."""
        sql = "SELECT key, body FROM occurrences WHERE document = ?"
        if keys is None:
            return dict(self._database.rows(sql, document))
        return dict(self._database.rows(f"{sql} AND key {IN_LIST}", document, as_json(keys)))

    def save_occurrences(self, document: int, bodies: Mapping[str, bytes] | None) -> None:
        """None removes all."""
        if bodies is None:
            self._database.run("DELETE FROM occurrences WHERE document = ?", document)
        else:
            rows = [(document, key, body) for key, body in bodies.items()]
            self._database.run_many("INSERT OR REPLACE INTO occurrences VALUES (?, ?, ?)", rows)

    def names(self, keys: Iterable[str] | None = None) -> dict[str, Name]:
        sql = "SELECT key, max(spelling), sum(count) FROM mentions {} GROUP BY key"
        if keys is None:
            rows = self._database.rows(sql.format(""))
        else:
            rows = self._database.rows(sql.format(f"WHERE key {IN_LIST}"), as_json(keys))
        return {key: decode_name(best, count) for key, best, count in rows}

    def keys_in(self, documents: Iterable[int]) -> set[str]:
        """The keys that these documents mention."""
        sql = f"SELECT key FROM mentions WHERE document {IN_LIST}"
        return set(self._database.column(sql, as_json(documents)))

    def mentioning(self, keys: Iterable[str]) -> set[int]:
        return set(self._database.column(f"SELECT document FROM mentions WHERE key {IN_LIST}", as_json(keys)))
