"""Bring the derived tier up to date with the evidence, many documents abreast."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Protocol

from engram_store.archive import Archive
from engram_store.archive.documents import Entry
from engram_store.archive.passages import Prepared
from engram_store.derive.chat_digest import ChatDerivation
from engram_store.derive.entities import Vocabulary
from engram_store.derive.note_digest import NoteDerivation
from engram_store.derive.session_digest import SessionDerivation
from engram_store.model.records import Digest, DocumentKind, Passage
from engram_store.model.refs import Lane, lane_of

_ABREAST = 32  # documents
_FULL_AT = 8 << 20  # characters
_PASSAGE_OVERHEAD = 400


class Derivation(Protocol):
    digest: Digest

    def steps(self) -> Iterator[Sequence[Passage]]:
        """Each does one kind of work, and yields the passages that it made. Then `digest` is complete."""


DERIVATIONS: dict[DocumentKind, Callable[[Archive, Entry, Vocabulary], Derivation]] = {
    "session": SessionDerivation,
    "note": NoteDerivation,
    "chat": ChatDerivation,
}


class _Work:
    """One document on its way through its derivation."""

    def __init__(self, entry: Entry, derivation: Derivation, stored: set[int]) -> None:
        self.entry = entry
        self.fresh: list[Passage] = []  # not yet stored
        self.ids: set[int] = set()
        self.digest: Digest | None = None  # set when the document has been gone through
        self._derivation = derivation
        self._steps = derivation.steps()
        # The passages of an event never change. A title or a note's section can, under the same id.
        self._lasting = {each for each in stored if entry.kind == "session" and lane_of(each) != Lane.TITLE}

    def step(self) -> int:
        """Returns how much more there is to store."""
        passages = next(self._steps, None)
        if passages is None:
            self.digest = self._derivation.digest
            return 0
        self.ids.update([passage.id for passage in passages])
        fresh = [passage for passage in passages if passage.id not in self._lasting]
        self.fresh += fresh
        return sum([_PASSAGE_OVERHEAD + len(passage.text) for passage in fresh])


class Deriver:
    """The work is done outside the write lock, and dropped if the document has changed meanwhile."""

    def __init__(self, archive: Archive, vocabulary: Vocabulary) -> None:
        self._archive = archive
        self._vocabulary = vocabulary
        self._work: list[_Work] = []
        self._size = 0

    def derive(self, numbers: Iterable[int]) -> None:
        entries = self._archive.documents.numbered(numbers)
        for start in range(0, len(entries), _ABREAST):
            self._derive_abreast([self._begin(entry) for entry in entries[start : start + _ABREAST]])
            if self._size > _FULL_AT:
                self._commit()
        self._commit()

    def _begin(self, entry: Entry) -> _Work:
        derivation = DERIVATIONS[entry.kind](self._archive, entry, self._vocabulary)
        return _Work(entry, derivation, self._archive.passages.ids_of(entry.number))

    def _derive_abreast(self, running: list[_Work]) -> None:
        """All take a step before any takes the next, which keeps its code in the processor's caches."""
        self._work += running
        while running := [work for work in running if not work.digest]:
            for work in running:
                self._size += work.step()
                if self._size > 2 * _FULL_AT:
                    self._commit()

    def _commit(self) -> None:
        if not self._work:
            return
        archive = self._archive
        fresh = {work: Prepared(work.fresh) for work in self._work}
        with archive.writing():
            entries = archive.documents.numbered(work.entry.number for work in self._work)
            revisions = {entry.number: entry.revision for entry in entries}
            current = [work for work in self._work if revisions.get(work.entry.number) == work.entry.revision]
            self._remove_outdated(current)
            archive.passages.add([fresh[work] for work in current])
            for work in current:
                if work.digest:
                    archive.digests.save(work.entry.number, work.entry.revision, work.digest, len(work.ids))
                    archive.decisions.save_findings(work.entry.number, work.digest.decisions)
            archive.database.touch()
        self._work = [work for work in self._work if not work.digest]
        for work in self._work:
            work.fresh = []
        self._size = 0

    def _remove_outdated(self, current: list[_Work]) -> None:
        outdated: set[int] = set()
        for work in current:
            stored = self._archive.passages.ids_of(work.entry.number)
            outdated.update(passage.id for passage in work.fresh if passage.id in stored)
            if work.digest:
                outdated |= stored - work.ids
        self._archive.passages.remove(outdated)
