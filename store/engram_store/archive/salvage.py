"""Fill a new archive with the rows that can be read from damaged ones and from backups.

A cell does not say which table it is from, so each is recognised by its shape and checked against itself.
Derived rows are left behind. So are cursors, which makes the next ingest read every source again.
"""

import re
import socket
from collections import Counter
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path, PurePosixPath, PureWindowsPath
from zlib import crc32

from msgspec import DecodeError, Struct
from msgspec.json import decode

from engram_store.archive import Archive
from engram_store.archive.authored import RawRecord
from engram_store.archive.duties import META_PREFIX
from engram_store.archive.pages import Cell, Value, read_cells
from engram_store.archive.schema import deletion_key
from engram_store.model.records import Event, Place
from engram_store.model.refs import DOCUMENT_SHIFT, LANE_SHIFT, MAX_PIECES, PIECE_BITS, Ref, document_of
from engram_store.text.checksum import checksum

TABLES = ("documents", "events", "copies", "note_versions", "places", "sources", "authored", "tombstones")
TOMBSTONE = re.compile(r"[0-9a-f]{24}")
_EVENT_NUMBER_MASK = (1 << LANE_SHIFT - PIECE_BITS) - 1


class Losses(Struct):
    """What the files' indexes list, but no readable row has. Damage can hide more than this."""

    events: dict[str, int] = {}  # how many, by the id of their session
    notes: list[str] = []  # the paths of those that lost a version
    records: dict[str, int] = {}  # how many, by kind


class Salvage:
    def __init__(self, archive: Archive) -> None:
        """`archive` is new and empty."""
        self.had_duties = False  # whether a file was yet to be purged of deleted text
        self._archive = archive
        self._database = archive.database
        self._columns = {
            table: archive.database.column("SELECT name FROM pragma_table_info(?)", table) for table in TABLES
        }
        self._events: dict[str, int] = {}  # ids, by key
        self._ids_in_refs: dict[int, str] = {}  # by document number
        self._listed_events: dict[int, int] = {}  # document numbers, by the hash of the event's key
        self._listed_versions: set[tuple[int, int]] = set()
        self._listed_records: set[tuple[str, str]] = set()
        self._notes_without_text: list[str] = []

    def read(self, path: Path) -> None:
        """Give the newest file first: where two have a row, the first one's is kept."""
        with self._database.writing():
            for cell in read_cells(path):
                with suppress(DecodeError, UnicodeError):
                    if cell.rowid is None:
                        self._take_index_cell(cell.values)
                    else:
                        self._take_table_cell(cell)

    def finish(self) -> None:
        """Mend the references between rows, some of which may be lost."""
        database = self._database
        with database.writing():
            self._add_lost_documents()
            textless = "kind = 'note' AND number NOT IN (SELECT document FROM note_versions)"
            self._notes_without_text = database.column(f"SELECT path FROM documents WHERE {textless}")
            database.run(f"DELETE FROM documents WHERE {textless}")
            database.run("UPDATE documents SET place = NULL WHERE place NOT IN (SELECT number FROM places)")
            database.run("DELETE FROM copies WHERE document NOT IN (SELECT number FROM documents)")
            # A new event's id is made from its document's revision, and must not be one that is taken.
            database.run_many(
                "UPDATE documents SET revision = max(revision, ?) WHERE number = ?",
                [(id_ >> PIECE_BITS & _EVENT_NUMBER_MASK, document_of(id_)) for id_ in self._events.values()],
            )

    def losses(self, repaired: Archive, record_names: Mapping[str, str]) -> Losses:
        """What is still missing from `repaired`, which has this salvage's rows and has read the sources.

        `record_names` has the kinds of authored record to report, and what to call them.
        """
        database, entries = repaired.database, {each.number: each for each in repaired.documents.entries()}
        hashes = set(database.column("SELECT hash FROM events"))
        events = Counter(
            entries[number].id
            for hash_, number in self._listed_events.items()
            if hash_ not in hashes and number in entries and entries[number].kind == "session"
        )
        versions = self._listed_versions - set(database.rows("SELECT document, number FROM note_versions"))
        notes = {entries[n].path for n, _ in versions if n in entries and entries[n].kind == "note"}
        notes |= set(self._notes_without_text) - {each.path for each in entries.values()}
        stored = {(kind, deletion_key(key)) for kind, key in database.rows("SELECT kind, key FROM authored")}
        records = Counter(
            record_names[kind] for kind, _ in self._listed_records - stored if kind in record_names
        )
        return Losses(dict(events), sorted(notes), dict(records))

    def _take_table_cell(self, cell: Cell) -> None:
        rowid = cell.rowid or 0
        match cell.values:
            case (None, int(hash_), str(key), int(), bytes(body)) if crc32(key.encode()) == hash_:
                if key not in self._events and decode(body, type=Event).key == key and document_of(rowid):
                    self._events[key] = rowid
                    self._insert("events", (rowid, *cell.values[1:]))
            case (None, str(), "session" | "note", str(), str(), str(), str(), str(), str(), str(), *_):
                if not any(isinstance(each, str) and "\0" in each for each in cell.values):
                    self._insert("documents", (rowid, *cell.values[1:]))
            case (None, str(body)) if body.startswith('{"root":'):
                decode(body, type=Place)
                self._insert("places", (rowid, body))
            case (int(), int(number), int() | float(), str(sum_), str(text), *anchors) if (
                checksum(text) == sum_
            ):
                format_1_anchors = [f"{sum_[:8]} v{number}"]
                self._insert("note_versions", (*cell.values[:5], *(anchors or format_1_anchors)))
            case (str(kind), str(key), int(at) | float(at), str() | None as json) if kind.isidentifier():
                body_of_record = None if json is None else decode(json, type=dict)
                self._archive.authored.put_raw(RawRecord(kind, key, at, body_of_record))
            case _ if document_of(rowid) and document_of(rowid) not in self._ids_in_refs:
                # A passage: its ref has the id of its document, in case that document's own row is lost.
                if ref := next(filter(None, (Ref.parse(x) for x in cell.values if isinstance(x, str))), None):
                    self._ids_in_refs[document_of(rowid)] = ref.document

    def _take_index_cell(self, values: tuple[Value, ...]) -> None:
        match values:
            case (str(name),) if TOMBSTONE.fullmatch(name):
                self._insert("tombstones", values)
            case (str(path),) if _is_absolute(path):
                self._insert("sources", values)
            case (str(key), int(), int(hash_)) if crc32(key.encode()) == hash_:
                self._insert("copies", values)
            case (str(name), str()) if name == f"{META_PREFIX}archive":
                self.had_duties = True
            case (int(hash_), int(id_)) if id_ >> DOCUMENT_SHIFT > 0 and not id_ % MAX_PIECES:
                self._listed_events[hash_] = document_of(id_)
            case (int(document), int(number), int()):
                self._listed_versions.add((document, number))
            case (str(kind), str(key), int()):
                self._listed_records.add((kind, deletion_key(key)))

    def _insert(self, table: str, values: tuple[Value, ...]) -> None:
        """A row from before a migration lacks the columns that it added."""
        columns = self._columns[table][: len(values)]
        sql = f"INSERT OR IGNORE INTO {table} ({', '.join(columns)}) VALUES ({', '.join('?' * len(columns))})"
        self._database.run(sql, *values[: len(columns)])

    def _add_lost_documents(self) -> None:
        """Give a row to each document that has events or versions, so that they can be found."""
        kinds = dict.fromkeys(map(document_of, self._events.values()), "session")
        kinds |= dict.fromkeys(self._database.column("SELECT DISTINCT document FROM note_versions"), "note")
        sql = "INSERT OR IGNORE INTO documents (number, id, kind, host) VALUES (?, ?, ?, ?)"
        for number, kind in kinds.items():
            for id_ in filter(None, (self._ids_in_refs.get(number), f"recovered-{number}")):
                self._database.run(sql, number, id_, kind, socket.gethostname())


def _is_absolute(path: str) -> bool:
    return "\0" not in path and (PurePosixPath(path).is_absolute() or PureWindowsPath(path).is_absolute())
