"""Merge an export into the archive. Existing data wins; importing twice changes nothing."""

import gzip
import socket
import zlib
from collections.abc import Iterator
from io import BufferedReader
from typing import Any, BinaryIO, cast

import msgspec
from msgspec.structs import astuple, replace

from engram_store.archive import Archive
from engram_store.archive.authored import RawRecord
from engram_store.archive.documents import Entry
from engram_store.archive.tombstones import tombstone
from engram_store.errors import UnreadableError
from engram_store.ingest.batch import LATEST_TIME
from engram_store.ingest.excerpt import Sanitizer
from engram_store.ingest.filter import IngestFilter
from engram_store.ingest.report import Report, Tally
from engram_store.ingest.run import SWITCHED_OFF
from engram_store.library.authored import redacted
from engram_store.model.records import Authored, DocumentKind, Event, NoteVersion, Skip
from engram_store.model.settings import Settings
from engram_store.redact.redactor import Redactor
from engram_store.sources.common import token_usage
from engram_store.sources.feed import MAX_LINE_BYTES
from engram_store.text.checksum import checksum
from engram_store.text.plain import strip_controls
from engram_store.upkeep import export
from engram_store.upkeep.deletions import HeldBack, merge_deletions

_EVENTS_PER_COMMIT = 5000
_NOT_AN_EXPORT = "That is not an engram export. Make one with `engram export FILE`."


class Import:
    def __init__(self, archive: Archive, settings: Settings) -> None:
        self.fault = ""  # why the import ended early
        self.holds_sessions = False  # whether any was taken in
        self._archive = archive
        self._settings = settings
        self._filter = IngestFilter(archive, settings.exclude)
        self._redactor = Redactor(settings.redaction.patterns, keep_length=True)
        self._clean = Sanitizer(self._redactor).clean
        self._report = Report()
        self._note_ids = {
            note.path: note.id for note in archive.documents.entries("note") if not note.removed
        }
        self._seen: set[str] = set()
        self._tombstones: set[str] = set()
        self._deletion_markers: list[RawRecord] = []
        self._document: export.DocumentLine | None = None
        self._events: dict[str, Event] = {}
        self._versions: list[NoteVersion] = []

    def run(self, stream: BinaryIO) -> tuple[Report, HeldBack]:
        documents, report = self._archive.documents, self._report
        sessions = documents.revisions("session")
        notes = documents.revisions("note")
        try:
            for line in _lines(stream):
                self._take(line)
        except UnreadableError as error:
            self.fault = str(error)
        held_back = merge_deletions(self._archive, self._tombstones, self._deletion_markers)
        report.sessions = Tally.between(sessions, documents.revisions("session"), self._seen)
        report.notes = Tally.between(notes, documents.revisions("note"), self._seen)
        report.redactions = self._redactor.count
        return report, held_back

    def _take(self, line: export.AnyLine) -> None:
        match line:
            case export.Tombstone():
                self._tombstones.add(line.checksum)
            case export.EventLine(event):
                self._take_event(event)
            case export.VersionLine(version):
                self._versions.append(version)
            case _:
                self._flush()
                self._document = (
                    line if isinstance(line, export.DocumentLine) and self._admits(line) else None
                )
                if isinstance(line, export.AuthoredLine):
                    self._store_authored(line.record)

    def _take_event(self, event: Event) -> None:
        if self._filter.admits_event(event):
            event.at, event.position = _plausible_time(event.at), event.position % (1 << 62)
            event.usage = token_usage(*astuple(event.usage)) if event.usage else None
            self._events[event.key] = self._clean(event)
        if len(self._events) >= _EVENTS_PER_COMMIT:
            self._flush()

    def _admits(self, line: export.DocumentLine) -> bool:
        if isinstance(line, export.SessionLine) and self._settings.sessions.ingest is False:
            self._report.skipped = [Skip("sessions", None, SWITCHED_OFF)]
            return False
        tombstones = self._filter.tombstones
        if tombstones.holds("document", line.id) or tombstones.holds("note", line.path):
            return False
        return not (
            self._filter.excludes_path(line.path) or (line.place and self._filter.excludes_place(line.place))
        )

    def _flush(self) -> None:
        with self._archive.writing():
            if isinstance(self._document, export.SessionLine):
                self.holds_sessions = True
                number = self._store_entry(self._document, "session").number
                self._archive.events.add(number, self._events.values(), fresh=False)
            elif isinstance(self._document, export.NoteLine):
                self._store_note(self._document)
        self._events, self._versions = {}, []

    def _store_entry(self, line: export.DocumentLine, kind: DocumentKind) -> Entry:
        stored = self._archive.documents.entry(line.id)
        if stored and stored.kind != kind:
            raise UnreadableError(f"The export has {line.id} as a {kind}, but it is a {stored.kind} here.")
        entry = stored or Entry(line.id, kind, removed=getattr(line, "removed", False))
        entry = replace(
            entry, **{name: getattr(entry, name) or getattr(line, name) for name in export.SHARED_FIELDS}
        )
        entry.branch = self._redactor.redact(entry.branch)
        if line.place and entry.place is None:
            entry.place = self._archive.places.add(line.place)
        if entry != stored:
            entry.number = self._archive.documents.save(entry)
        self._seen.add(line.id)
        return entry

    def _store_note(self, line: export.NoteLine) -> None:
        """The text that was written last stays the current one."""
        versions = [
            replace(each, at=_plausible_time(each.at), text=self._redactor.redact(strip_controls(each.text)))
            for each in self._versions
        ]
        if not versions or self._is_forgotten_text(versions[-1].text):
            return
        versions = [each for each in versions if not self._is_forgotten_text(each.text)]
        other_id = ""
        is_unknown = not (line.removed or self._archive.documents.entry(line.id))
        if is_unknown and line.path in self._note_ids:  # renamed on one side, new on the other
            other_id, line = line.id, replace(line, id=self._note_ids[line.path])
        held = self._archive.documents.entry(line.id) is not None
        entry = self._store_entry(line, "note")
        new = self._archive.notes.merge(entry.number, versions, other_id)
        if held and (
            new or (line.removed != entry.removed and line.host == entry.host != socket.gethostname())
        ):
            self._archive.documents.save(replace(entry, removed=line.removed))

    def _is_forgotten_text(self, text: str) -> bool:
        """False if the export has this tombstone too: there only a copy was forgotten, not this note."""
        if not text.strip():  # all empty notes have the same text
            return False
        name = tombstone("note", checksum(text))
        return name in self._filter.tombstones.checksums and name not in self._tombstones

    def _store_authored(self, record: RawRecord) -> None:
        if record.body is None:
            self._deletion_markers.append(record)
            return
        try:
            sources = msgspec.convert(record.body, Authored).sources
        except msgspec.ValidationError as error:
            raise UnreadableError(f"The export has a damaged {record.kind} record: {error}.") from error
        tombstones = self._filter.tombstones
        if not any(
            tombstones.holds("document", each) or tombstones.holds("project", each) for each in sources
        ):
            self._archive.authored.put_raw(replace(record, body=redacted(record.body, self._redactor.redact)))


def _plausible_time(at: float) -> float:
    """The time, or 0 for one that cannot be right."""
    return at if 0 < at < LATEST_TIME else 0.0


def _lines(stream: BinaryIO) -> Iterator[export.AnyLine]:
    """The lines of an export, which may be gzip-compressed or plain."""
    decode = msgspec.json.Decoder(export.AnyLine).decode
    number = 0
    line = None
    buffered = BufferedReader(cast(Any, stream))
    text = gzip.GzipFile(fileobj=buffered) if buffered.peek(2)[:2] == b"\x1f\x8b" else buffered
    try:
        while raw := text.readline(MAX_LINE_BYTES):
            number += 1
            line = decode(raw)
            if number == 1:
                _check_header(line)
            yield line
    except (
        msgspec.DecodeError,
        UnicodeError,
        RecursionError,
        EOFError,
        zlib.error,
        gzip.BadGzipFile,
    ) as error:
        line = None
        cause = "it ends too early" if isinstance(error, EOFError) else str(error)
    else:
        cause = "it ends too early"
    if number <= 1 and line is None:
        raise UnreadableError(_NOT_AN_EXPORT)
    if not isinstance(line, export.End):
        raise UnreadableError(
            f"The export is damaged at line {number}: {cause}. What came before is merged; export again."
        )


def _check_header(line: export.AnyLine) -> None:
    if not isinstance(line, export.Header) or line.format != export.FORMAT:
        raise UnreadableError(_NOT_AN_EXPORT)
    if line.version > export.VERSION:
        raise UnreadableError(
            "That export was written by a newer version of engram. Upgrade engram to import it."
        )
