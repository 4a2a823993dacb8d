"""The export format: gzip-compressed JSON lines, each with a `type`. See docs/export-format.md."""

import gzip
import zlib
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import Annotated, BinaryIO

from msgspec import Meta, Struct
from msgspec.json import encode

from engram_store.archive import Archive
from engram_store.archive.authored import RawRecord
from engram_store.archive.documents import Entry
from engram_store.model.records import Event, NoteVersion, Place

FORMAT = "engram-export"
VERSION = 2
SHARED_FIELDS = ("path", "agent", "cwd", "branch", "remote", "forked_from", "host")

DocumentId = Annotated[str, Meta(pattern=r"^[^@\s]{1,300}$")]


class ExportLine(Struct, tag_field="type", omit_defaults=True):
    pass


class Header(ExportLine, tag="header"):
    format: str
    version: int


class Tombstone(ExportLine, tag="tombstone"):
    checksum: str


class DocumentLine(ExportLine):
    id: DocumentId
    path: str = ""
    agent: str = ""
    cwd: str = ""
    branch: str = ""
    remote: str = ""
    forked_from: str = ""
    host: str = ""
    place: Place | None = None


class SessionLine(DocumentLine, tag="session"):
    """Its events follow, with those that it copied from another session."""


class EventLine(ExportLine, tag="event"):
    event: Event


class NoteLine(DocumentLine, tag="note"):
    """Its versions follow, oldest first."""

    removed: bool = False


class VersionLine(ExportLine, tag="version"):
    version: NoteVersion


class AuthoredLine(ExportLine, tag="authored"):
    record: RawRecord


class End(ExportLine, tag="end"):
    pass


AnyLine = Header | Tombstone | SessionLine | EventLine | NoteLine | VersionLine | AuthoredLine | End


def is_export(path: Path) -> bool:
    try:
        with gzip.open(path) as packed:
            return FORMAT.encode() in packed.read(100)
    except (OSError, EOFError, zlib.error):
        return False


def write_export(archive: Archive, stream: BinaryIO) -> dict[str, int]:
    written: Counter[str] = Counter()
    with gzip.GzipFile("", "wb", compresslevel=4, fileobj=stream, mtime=0) as packed:
        for line in _lines(archive):
            packed.write(encode(line) + b"\n")
            written[str(line.__struct_config__.tag)] += 1
    return written


def _lines(archive: Archive) -> Iterator[ExportLine]:
    yield Header(FORMAT, VERSION)
    yield from map(Tombstone, sorted(archive.tombstones.load().checksums))
    places = archive.places.in_use()
    for session in archive.documents.entries("session"):
        yield SessionLine(session.id, **_fields(session), place=places.get(session.place or 0))
        yield from (EventLine(event) for _, event in archive.events.inherited(session.number))
        yield from (EventLine(event) for _, event in archive.events.of(session.number))
    for note in archive.documents.entries("note"):
        yield NoteLine(
            note.id, **_fields(note), place=places.get(note.place or 0), removed=bool(note.removed)
        )
        yield from map(VersionLine, archive.notes.versions(note.number))
    yield from map(AuthoredLine, archive.authored.raw())
    yield End()


def _fields(entry: Entry) -> dict[str, str]:
    return {name: getattr(entry, name) for name in SHARED_FIELDS}
