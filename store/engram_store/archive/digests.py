"""What is derived from each document as a whole, and the names found across all of them."""

from collections.abc import Iterable, Iterator

from msgspec import Struct, msgpack

from engram_store.archive.database import IN_LIST, Database, as_json
from engram_store.model.records import Digest, Link, Mention, Shape, Trace, Usage

# When documents disagree on what an entity is, the later shape here wins.
_SHAPES: tuple[Shape, ...] = ("phrase", "name", "code", "title", "taught")
_decode_mentions = msgpack.Decoder(list[Mention]).decode


class Name(Struct, array_like=True, gc=False):
    spelling: str
    shape: Shape
    count: int


def _ranked_spelling(mention: Mention) -> str:
    """A spelling is stored behind its rank, so that SQL's max() picks an entity's best one."""
    return f"{_SHAPES.index(mention.shape)}{min(mention.count, 999):03}{mention.name}"


def decode_name(ranked_spelling: str, count: int) -> Name:
    return Name(ranked_spelling[4:], _SHAPES[int(ranked_spelling[0])], count)


class Digests:
    def __init__(self, database: Database) -> None:
        self._database = database

    def save(self, document: int, revision: int, digest: Digest) -> None:
        run = self._database.run
        output_tokens = sum(usage.output for usage in digest.tokens)
        run(
            "INSERT OR REPLACE INTO digests VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
            *(document, revision, digest.title, digest.description, digest.asked, digest.did, digest.ending),
            *(digest.forked_from, digest.started, digest.ended),
            *(digest.prompts, digest.messages, digest.edits, output_tokens, digest.passages),
        )
        details = [
            msgpack.encode(part) if part else None for part in (digest.tokens, digest.titles, digest.links)
        ]
        run(
            "INSERT OR REPLACE INTO details VALUES (?, ?, ?, ?, ?)",
            document,
            *details,
            "\n".join(digest.files),
        )
        run("INSERT OR REPLACE INTO traces VALUES (?, ?)", document, msgpack.encode(digest.trace))

    def save_mentions(self, document: int, mentions: list[Mention]) -> None:
        """An append changes few of a long session's names, and only those are written."""
        database, held = self._database, self._named_mentions(document)
        changed = [each for each in mentions if held.pop(each.key, None) != each]
        database.run("INSERT OR REPLACE INTO mentions VALUES (?, ?)", document, msgpack.encode(mentions))
        database.run_many(
            "DELETE FROM names WHERE key = ? AND document = ?", [(key, document) for key in held]
        )
        database.run_many(
            "INSERT OR REPLACE INTO names VALUES (?, ?, ?, ?)",
            [(document, each.key, each.count, _ranked_spelling(each)) for each in changed],
        )

    def _named_mentions(self, document: int) -> dict[str, Mention]:
        """The stored mentions by key; none if an upgrade has emptied `names`."""
        sql = "SELECT body FROM mentions JOIN names USING (document) WHERE document = ? LIMIT 1"
        body = self._database.value(sql, document)
        return {each.key: each for each in _decode_mentions(body)} if body else {}

    def traces(self, documents: Iterable[int]) -> Iterator[tuple[int, Trace]]:
        """Each with the mentions of its document."""
        decode_trace = msgpack.Decoder(Trace).decode
        sql = (
            "SELECT document, t.body, m.body FROM traces t LEFT JOIN mentions m USING (document) "
            f"WHERE document {IN_LIST}"
        )
        for document, body, mentions in self._database.stream(sql, as_json(documents)):
            trace = decode_trace(body)
            trace.mentions = _decode_mentions(mentions) if mentions else []
            yield document, trace

    def names(self, keys: Iterable[str] | None = None) -> dict[str, Name]:
        sql = "SELECT key, max(spelling), sum(count) FROM names {} GROUP BY key"
        if keys is None:
            rows = self._database.rows(sql.format(""))
        else:
            rows = self._database.rows(sql.format(f"WHERE key {IN_LIST}"), as_json(keys))
        return {key: decode_name(best, count) for key, best, count in rows}

    def keys_in(self, documents: Iterable[int]) -> set[str]:
        """The keys that these documents mention."""
        return set(
            self._database.column(f"SELECT key FROM names WHERE document {IN_LIST}", as_json(documents))
        )

    def mentioning(self, keys: Iterable[str]) -> set[int]:
        return set(self._database.column(f"SELECT document FROM names WHERE key {IN_LIST}", as_json(keys)))

    def tokens(self) -> dict[int, list[Usage]]:
        return {
            document: msgpack.decode(body, type=list[Usage]) for document, body in self._details("tokens")
        }

    def titles(self) -> dict[int, list[str]]:
        return {document: msgpack.decode(body) for document, body in self._details("titles")}

    def links(self) -> dict[int, list[Link]]:
        return {document: msgpack.decode(body, type=list[Link]) for document, body in self._details("links")}

    def _details(self, column: str) -> list[tuple[int, bytes]]:
        return self._database.rows(f"SELECT document, {column} FROM details WHERE {column} IS NOT NULL")

    def files(self, documents: Iterable[int] | None = None) -> dict[int, list[str]]:
        """The paths that each document edited or read."""
        sql = "SELECT document, files FROM details WHERE files != ''"
        if documents is None:
            rows = self._database.rows(sql)
        else:
            rows = self._database.rows(f"{sql} AND document {IN_LIST}", as_json(documents))
        return {document: files.split("\n") for document, files in rows}

    def touching(self, path_part: str) -> set[int]:
        """The documents that edited or read a file whose path holds this text."""
        sql = "SELECT document FROM details WHERE instr(lower(files), lower(?))"
        return set(self._database.column(sql, path_part))

    def vocabulary(self) -> set[tuple[str, bool]]:
        """The terms that documents were last searched for, each with whether it is taught or a title."""
        return {(term, bool(taught)) for term, taught in self._database.rows("SELECT * FROM vocabulary")}

    def save_vocabulary(self, terms: Iterable[tuple[str, bool]]) -> None:
        self._database.run("DELETE FROM vocabulary")
        self._database.run_many("INSERT INTO vocabulary VALUES (?, ?)", terms)
