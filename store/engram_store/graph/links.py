"""The rows that depend on several documents at once: links between notes, forks, and decisions."""

from collections.abc import Iterator, Mapping, Sequence

from engram_store.archive import Archive
from engram_store.archive.documents import Edition
from engram_store.graph.decisions import decision_rows
from engram_store.graph.staging import Row, Table
from engram_store.text.checksum import checksum

Pairs = dict[str, list[tuple[int, int]]]  # by relation


def inputs_checksum(archive: Archive, editions: Mapping[int, Edition]) -> str:
    """Cheap, and changes whenever the rows may have."""
    notes = sorted((number, each.revision) for number, each in editions.items() if each.kind == "note")
    return checksum(repr((archive.decisions.stamp, notes, _forks(archive, editions))))


def rows_checksum(archive: Archive, pairs: Pairs) -> str:
    return checksum(repr((archive.decisions.stamp, pairs)))


def linked_documents(archive: Archive, editions: Mapping[int, Edition]) -> Pairs:
    return {"LINKS_TO": sorted(set(_note_links(archive, editions))), "CONTINUES": _forks(archive, editions)}


def link_rows(archive: Archive, editions: Mapping[int, Edition], pairs: Pairs) -> dict[Table, Sequence[Row]]:
    """Only the tables that have rows."""
    decisions = decision_rows(archive, {each.id: number for number, each in editions.items()})
    documents: set[object] = {number for each in pairs.values() for pair in each for number in pair}
    documents.update(number for _, number in decisions.get(("DECIDED_IN", "Decision", "Document"), ()))
    tables: dict[Table, Sequence[Row]] = {("Document",): [(number,) for number in documents], **decisions}
    for relation, rows in pairs.items():
        tables[relation, "Document", "Document"] = rows
    return {table: rows for table, rows in tables.items() if rows}


def _forks(archive: Archive, editions: Mapping[int, Edition]) -> list[tuple[int, int]]:
    return [pair for pair in archive.documents.forks() if pair[0] in editions and pair[1] in editions]


def _note_links(archive: Archive, editions: Mapping[int, Edition]) -> Iterator[tuple[int, int]]:
    if not (links := archive.digests.links()):
        return
    from engram_store.sources.notes.links import LinkResolver

    paths = {note.number: note.path for note in archive.documents.entries("note") if note.number in editions}
    notes = {path: number for number, path in paths.items()}
    resolver = LinkResolver(notes)
    for source in links.keys() & paths:
        for link in links[source]:
            target = notes.get(resolver.resolve(paths[source], link) or "")
            if target and target != source:
                yield source, target
