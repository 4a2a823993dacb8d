"""The tombstones and deletion markers of an export. Those that would erase something wait for consent."""

from collections.abc import Iterator

from msgspec import Struct
from msgspec.structs import replace

from engram_store.archive import Archive
from engram_store.archive.authored import RawRecord
from engram_store.archive.tombstones import TombstoneSet
from engram_store.model.labels import counted
from engram_store.text.plain import one_line
from engram_store.upkeep.forgetting import TombstoneMatches, erase_matches, find_matches

# What the person calls the authored records that they make themselves.
RECORD_KINDS = {
    "Pin": "pin",
    "Conversation": "chat",
    "Turn": "chat message",
    "Recollection": "recollection",
    "Term": "term",
    "AddedDecision": "decision",
    "DecisionCorrection": "correction",
}


class DeletedItem(Struct, frozen=True):
    """Something stored here that was forgotten or deleted where the export was made."""

    kind: str
    id: str
    title: str


class HeldBack(Struct):
    items: list[DeletedItem] = []
    checksums: set[str] = set()
    markers: list[RawRecord] = []


def merge_deletions(archive: Archive, checksums: set[str], markers: list[RawRecord]) -> HeldBack:
    """Store the tombstones and markers that erase nothing here, and return the others."""
    with archive.writing():
        new = checksums - archive.tombstones.load().checksums
        matches = find_matches(archive, TombstoneSet(new))
        archive.tombstones.add_checksums(new - matches.checksums)
        archive.tombstones.spare_stored_notes()
        if new:
            archive.tombstones.save_copy()
        held = []
        records = {(each.kind, each.key): each for each in matches.records}
        for marker in markers:
            record = archive.authored.deleted_by(marker)
            if record and record.at <= marker.at:
                held.append(marker)
                records[record.kind, record.key] = record
            else:
                archive.authored.put_raw(marker)
        items = _items(archive, replace(matches, records=list(records.values())))
        return HeldBack(list(items), matches.checksums, held)


def apply_deletions(archive: Archive, held: HeldBack) -> None:
    with archive.writing():
        archive.tombstones.add_checksums(held.checksums)
        for marker in held.markers:
            archive.authored.put_raw(marker)
        erase_matches(archive, find_matches(archive, TombstoneSet(held.checksums)))


def _items(archive: Archive, matches: TombstoneMatches) -> Iterator[DeletedItem]:
    titles = {each.number: each.title for each in archive.documents.catalog()}
    for entry in matches.documents:
        title = entry.path if entry.kind == "note" else titles.get(entry.number, "")
        yield DeletedItem(entry.kind, entry.id, title)
    for entry in archive.documents.numbered(matches.events):
        count = counted(len(matches.events[entry.number]), "event")
        yield DeletedItem("turns", entry.id, f"{count} copied from a forgotten session")
    for root in sorted(matches.project_roots):
        yield DeletedItem("project", root, "no later work there would be read")
    # A chat's turns and a session's summaries go with their owner, and need no line of their own.
    documents = {entry.id for entry in matches.documents}
    chats = {each.key for each in matches.records if each.kind == "Conversation"}
    for record in matches.records:
        if not any(each in documents or (each in chats and each != record.key) for each in record.sources()):
            yield DeletedItem(RECORD_KINDS.get(record.kind, "record"), record.key, _title(record))


def _title(record: RawRecord) -> str:
    body = record.body or {}
    texts = [body.get(name) for name in ("title", "text", "name", "file")]
    texts.append(body.get("finding", {}).get("chosen"))
    return one_line(next((each for each in texts if each and isinstance(each, str)), record.kind), 70)
