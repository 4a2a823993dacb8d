"""Bring the derived tier up to date with the evidence, a document at a time."""

from collections.abc import Callable, Iterable, Iterator
from typing import Protocol

from msgspec import Struct

from engram_store.archive import Archive
from engram_store.archive.documents import Entry
from engram_store.archive.passages import Prepared
from engram_store.ingest.chat_digest import ChatDerivation
from engram_store.ingest.entities import Vocabulary
from engram_store.ingest.note_digest import NoteDerivation
from engram_store.ingest.session_digest import SessionDerivation
from engram_store.records import Digest, DocumentKind, Passage
from engram_store.refs import Lane, lane_of

_FULL_AT = 8 << 20  # characters
_PASSAGE_OVERHEAD = 400


class Derivation(Protocol):
    digest: Digest

    def passages(self) -> Iterator[Passage]:
        """`digest` is complete once these are exhausted."""


DERIVATIONS: dict[DocumentKind, Callable[[Archive, Entry, Vocabulary], Derivation]] = {
    "session": SessionDerivation,
    "note": NoteDerivation,
    "chat": ChatDerivation,
}


class _Work(Struct):
    """A document, or a part of a huge one."""

    entry: Entry
    fresh: Prepared
    ids: set[int]  # of all its passages so far
    digest: Digest | None  # with the last part


class Deriver:
    """The work is done outside the write lock, and dropped if the document has changed meanwhile."""

    def __init__(self, archive: Archive, vocabulary: Vocabulary) -> None:
        self._archive = archive
        self._vocabulary = vocabulary
        self._work: list[_Work] = []
        self._size = 0

    def derive(self, numbers: Iterable[int]) -> None:
        for entry in self._archive.documents.numbered(numbers):
            self._derive(entry)
            if self._size > _FULL_AT:
                self._commit()
        self._commit()

    def _derive(self, entry: Entry) -> None:
        derivation = DERIVATIONS[entry.kind](self._archive, entry, self._vocabulary)
        kept = self._lasting(entry, self._archive.passages.ids_of(entry.number))
        fresh: list[Passage] = []
        ids: set[int] = set()
        for passage in derivation.passages():
            ids.add(passage.id)
            if passage.id not in kept:
                fresh.append(passage)
                self._size += _PASSAGE_OVERHEAD + len(passage.text)
            if self._size > 2 * _FULL_AT:
                self._work.append(_Work(entry, Prepared(fresh), ids, None))
                self._commit()
                fresh.clear()
        self._work.append(_Work(entry, Prepared(fresh), ids, derivation.digest))

    @staticmethod
    def _lasting(entry: Entry, ids: set[int]) -> set[int]:
        """The passages of an event never change. A title or a note's section can, under the same id."""
        return {each for each in ids if lane_of(each) != Lane.TITLE} if entry.kind == "session" else set()

    def _commit(self) -> None:
        if not self._work:
            return
        archive = self._archive
        with archive.writing():
            entries = archive.documents.numbered(work.entry.number for work in self._work)
            revisions = {entry.number: entry.revision for entry in entries}
            current = [work for work in self._work if revisions.get(work.entry.number) == work.entry.revision]
            self._remove_outdated(current)
            archive.passages.add([work.fresh for work in current])
            for work in current:
                if work.digest:
                    archive.digests.save(work.entry.number, work.entry.revision, work.digest, len(work.ids))
                    archive.decisions.save_findings(work.entry.number, work.digest.decisions)
            archive.database.touch()
        self._work.clear()
        self._size = 0

    def _remove_outdated(self, current: list[_Work]) -> None:
        outdated: set[int] = set()
        for work in current:
            stored = self._archive.passages.ids_of(work.entry.number)
            outdated |= stored.intersection(work.fresh.ids)
            if work.digest:
                outdated |= stored - work.ids
        self._archive.passages.remove(outdated)
