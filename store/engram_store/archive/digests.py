"""What is derived from each document as a whole."""

from collections.abc import Iterable, Iterator
from itertools import groupby
from operator import itemgetter

from msgspec import msgpack

from engram_store.archive.database import IN_LIST, Database, as_json
from engram_store.archive.mentions import MentionTables
from engram_store.model.records import Digest, Link, Trace, Usage

_decode_trace = msgpack.Decoder(Trace).decode


class Digests:
    def __init__(self, database: Database, mentions: MentionTables) -> None:
        self._database = database
        self._mentions = mentions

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

    def save_trace(self, document: int, kept: int, parts: list[Trace]) -> None:
        """These parts follow the first `kept` that are stored, and replace the rest."""
        self._database.run("DELETE FROM traces WHERE document = ? AND number >= ?", document, kept)
        self._database.run_many(
            "INSERT INTO traces VALUES (?, ?, ?)",
            [(document, number, msgpack.encode(part)) for number, part in enumerate(parts, kept)],
        )

    def traces(self, documents: Iterable[int]) -> Iterator[tuple[int, Trace]]:
        """Each whole, with the mentions of its document."""
        sql = f"SELECT document, body FROM traces WHERE document {IN_LIST} ORDER BY document, number"
        for document, rows in groupby(self._database.stream(sql, as_json(documents)), itemgetter(0)):
            *parts, last = (_decode_trace(body) for _, body in rows)
            for name in ("prose", "recaps", "steps"):
                setattr(last, name, [each for part in (*parts, last) for each in getattr(part, name)])
            last.mentions = self._mentions.of(document)
            yield document, last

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
