"""Sessions, notes and chats: their identity as evidence, and the catalog that lists them."""

from collections.abc import Iterable
from operator import attrgetter
from typing import TypeVar

from msgspec import Struct
from msgspec.structs import astuple

from engram_store.archive.database import IN_LIST, Database, as_json
from engram_store.model.records import Document, DocumentKind, Listing

Shown = TypeVar("Shown", bound=Listing)


class Entry(Struct, gc=False):
    """A document's own row. Its revision rises with each change to its evidence."""

    id: str
    kind: DocumentKind
    path: str = ""
    agent: str = ""
    cwd: str = ""
    branch: str = ""
    remote: str = ""
    forked_from: str = ""
    host: str = ""
    place: int | None = None
    removed: bool = False
    revision: int = 0
    number: int = 0


class Edition(Struct, frozen=True, gc=False):
    """Enough of a document to tell whether the graph's copy of it is current."""

    id: str
    kind: DocumentKind
    revision: int
    passages: int
    stamp: str  # changes with anything that the graph holds of it


_COLUMNS = ", ".join(Entry.__struct_fields__)
_WRITTEN = Entry.__struct_fields__[:-2]

_CHANGED = (
    "SELECT number FROM documents d LEFT JOIN digests g ON g.document = d.number "
    "WHERE g.revision IS NOT d.revision"
)

# The fields of a Listing and a Document, after those of their project.
_LISTING = """
d.number, d.id, d.kind, d.agent, g.revision, g.started, g.ended, g.prompts, g.edits, g.passages, d.removed
"""
_DOCUMENT = f"""{_LISTING}, d.path, d.cwd,
coalesce((SELECT key FROM fact_rows WHERE document = d.number AND fact = 'commits' AND +type = 'WorkBranch'),
         d.branch),
d.host, coalesce((SELECT json_extract(body, '$.checkout') FROM places WHERE number = d.place), ''),
g.title, g.description, g.forked_from, g.messages, g.output_tokens, g.asked, g.did, g.ending
"""
_NO_PROJECT = ("", "", "", "")

_EDITIONS = """
SELECT d.number, d.id, d.kind, g.revision, g.passages, printf('%d %s %s', g.revision, p.id, p.root)
FROM digests g JOIN documents d ON d.number = g.document LEFT JOIN projects p ON p.place = d.place
WHERE (d.kind != 'session' OR g.passages > 0) AND NOT d.removed
"""


class Documents:
    def __init__(self, database: Database) -> None:
        self._database = database

    def entry(self, document_id: str) -> Entry | None:
        return next(iter(self._select("id = ?", document_id)), None)

    def numbered(self, numbers: Iterable[int]) -> list[Entry]:
        return self._select(f"number {IN_LIST}", as_json(numbers))

    def entries(self, kind: DocumentKind | None = None) -> list[Entry]:
        return self._select("kind = coalesce(?, kind)", kind)

    def _select(self, condition: str, value: object) -> list[Entry]:
        sql = f"SELECT {_COLUMNS} FROM documents WHERE {condition} ORDER BY number"
        return [Entry(*row) for row in self._database.rows(sql, value)]

    def save(self, entry: Entry) -> int:
        """Add or change the row with this id, and return its number."""
        with self._database.writing():
            self._database.run(
                f"INSERT INTO documents ({', '.join(_WRITTEN)}) VALUES ({', '.join('?' * len(_WRITTEN))}) "
                f"ON CONFLICT (id) DO UPDATE SET ({', '.join(_WRITTEN)}) = "
                f"({', '.join(f'excluded.{name}' for name in _WRITTEN)}), revision = revision + 1",
                *astuple(entry)[: len(_WRITTEN)],
            )
            return int(self._database.value("SELECT number FROM documents WHERE id = ?", entry.id))

    def revise(self, numbers: Iterable[int]) -> None:
        """Have these documents derived again."""
        self._database.run(
            f"UPDATE documents SET revision = revision + 1 WHERE number {IN_LIST}",
            as_json(numbers),
        )

    def revisions(self, kind: DocumentKind) -> dict[str, int]:
        """By id, less the sessions that turned out to have nothing to show."""
        sql = (
            "SELECT id, d.revision FROM documents d LEFT JOIN digests g ON g.document = d.number "
            "WHERE kind = ? AND (kind != 'session' OR passages IS NOT 0 OR g.revision != d.revision)"
        )
        return dict(self._database.rows(sql, kind))

    def stale(self) -> list[int]:
        """The documents whose evidence has changed since they were derived, or that have a fact queued."""
        return self._database.column(f"{_CHANGED} UNION SELECT document FROM fact_queue ORDER BY 1")

    def changed(self, numbers: Iterable[int]) -> set[int]:
        """Those of these documents whose evidence has changed since they were derived."""
        return set(self._database.column(f"{_CHANGED} AND number {IN_LIST}", as_json(numbers)))

    def catalog(self, numbers: Iterable[int] | None = None) -> list[Document]:
        """Every document that has something to show, or those among these, newest first."""
        return self._shown(Document, _DOCUMENT, numbers)

    def listings(self, numbers: Iterable[int] | None = None) -> list[Listing]:
        """Like `catalog`, in a quarter of the time and memory."""
        return self._shown(Listing, _LISTING, numbers)

    def _shown(self, record: type[Shown], columns: str, numbers: Iterable[int] | None) -> list[Shown]:
        sql = (
            f"SELECT d.place, {columns} FROM digests g JOIN documents d ON d.number = g.document "
            "WHERE (d.kind != 'session' OR g.passages > 0)"
        )
        with self._database.snapshot():
            # Joined here, so that all documents of a project share its strings.
            projects = {
                row[0]: row[1:]
                for row in self._database.rows("SELECT place, id, name, short_name, root FROM projects")
            }
            if numbers is None:
                rows = self._database.stream(sql)
            else:
                rows = self._database.stream(f"{sql} AND d.number {IN_LIST}", as_json(numbers))
            shown = [record(*projects.get(row[0], _NO_PROJECT), *row[1:]) for row in rows]
        # Sorted here, since SQLite would copy each row's texts to do it.
        return sorted(sorted(shown, key=attrgetter("id")), key=attrgetter("ended"), reverse=True)

    def latest(self, count: int) -> list[int]:
        """The numbers of the documents that ended last: so many, and those that tie with them."""
        cutoff = "SELECT min(ended) FROM (SELECT ended FROM digests ORDER BY ended DESC LIMIT ?)"
        return self._database.column(f"SELECT document FROM digests WHERE ended >= ({cutoff})", count)

    def last_edits(self) -> dict[str, float]:
        """By project id: when its last session with edits began."""
        sql = (
            "SELECT coalesce(p.id, ''), max(started) FROM digests JOIN documents ON number = document "
            "LEFT JOIN projects p USING (place) WHERE edits > 0 AND NOT removed GROUP BY 1"
        )
        return dict(self._database.rows(sql))

    def editions(self) -> dict[int, Edition]:
        """Of the documents that belong in the graph, by number."""
        return {row[0]: Edition(*row[1:]) for row in self._database.rows(_EDITIONS)}

    def forks(self) -> list[tuple[int, int]]:
        """The numbers of each fork and of the session that it continues."""
        return self._database.rows(
            "SELECT g.document, d.number FROM digests g JOIN documents d ON d.id = g.forked_from "
            "WHERE g.forked_from != '' AND d.kind = 'session' ORDER BY g.document"
        )
