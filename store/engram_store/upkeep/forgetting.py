"""Erase documents and projects, and find what tombstones from elsewhere would erase here."""

from collections import defaultdict

from msgspec import Struct

from engram_store.archive import Archive
from engram_store.archive.authored import RawRecord
from engram_store.archive.documents import Entry
from engram_store.archive.tombstones import Subject, TombstoneSet, tombstone
from engram_store.ingest.own_pages import OwnPages
from engram_store.library.pins import Pin
from engram_store.model.paths import typed_path
from engram_store.model.records import Project


class TombstoneMatches(Struct):
    """What is stored although a set of tombstones names it."""

    checksums: set[str] = set()  # the tombstones that matched
    documents: list[Entry] = []
    events: dict[int, list[str]] = {}  # keys, by the number of a document that is not itself matched
    records: list[RawRecord] = []
    project_roots: set[str] = set()


def forget_documents(
    archive: Archive, entries: list[Entry], project_names: frozenset[str] = frozenset()
) -> list[Pin]:
    """Also removes and returns the notes' pins. Stored wiki pages go too: they can quote any document."""
    with archive.writing():
        files = {str(typed_path(each.path)) for each in entries if each.kind == "note"}
        pins = [pin for pin in archive.authored.all(Pin) if pin.file in files]
        for pin in pins:
            archive.authored.remove(Pin, pin.key)
        own_pages = [each for each in OwnPages(archive).stored() if each not in entries]
        archive.eraser.erase([*entries, *own_pages], project_names)
    return pins


def forget_project(archive: Archive, project: Project) -> list[Pin]:
    with archive.writing():
        members = archive.places.memberships()
        places = {n: place for n, place in archive.places.in_use().items() if members[n].id == project.id}
        names = frozenset(name for place in places.values() for name in (place.root, place.remote) if name)
        archive.tombstones.add_project(names)
        for record in _records_of_project(archive, {project.id, *names}):
            archive.authored.remove_raw(record)
        return forget_documents(
            archive, [each for each in archive.documents.entries() if each.place in places], names
        )


def _records_of_project(archive: Archive, names: set[str]) -> list[RawRecord]:
    """Decisions, pins and chats that belong to a project by a field, and their corrections and turns."""
    records = [each for each in archive.authored.raw() if each.body is not None]
    keys = {each.key for each in records if names & each.project_names()}
    return [each for each in records if keys & {each.key, *each.sources()}]


def find_matches(archive: Archive, tombstones: TombstoneSet) -> TombstoneMatches:
    found = TombstoneMatches()
    if not tombstones.checksums:
        return found

    def matches(*names: tuple[Subject, str]) -> bool:
        held = {tombstone(*each) for each in names} & tombstones.checksums
        found.checksums |= held
        return bool(held)

    for entry in archive.documents.entries():
        if matches(("document", entry.id), ("note", entry.path)):
            found.documents.append(entry)
    erased = {entry.number for entry in found.documents}
    events = defaultdict(list)
    for document, key in archive.eraser.event_keys():
        if matches(("event", key)) and document not in erased:
            events[document].append(key)
    found.events = dict(events)
    places = archive.places.in_use().values()
    found.project_roots = {
        each.root for each in places if matches(("project", each.root), ("project", each.remote))
    }
    for record in archive.authored.raw():
        sources = record.sources()
        if matches(*[("document", each) for each in sources], *[("project", each) for each in sources]):
            found.records.append(record)
    return found


def erase_matches(archive: Archive, matches: TombstoneMatches) -> None:
    with archive.writing():
        archive.eraser.erase_events([key for keys in matches.events.values() for key in keys])
        for record in matches.records:
            archive.authored.remove_raw(record)
        forget_documents(archive, matches.documents)
