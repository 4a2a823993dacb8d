"""Make the archive's notes mirror their files, keeping every earlier version."""

import socket
from collections import defaultdict
from functools import cache
from pathlib import Path

from msgspec.structs import replace

from engram_store.archive import Archive
from engram_store.archive.cursors import Cursor
from engram_store.archive.documents import Entry
from engram_store.errors import UnreadableError
from engram_store.git.repository import locate, repository_at
from engram_store.ingest.discover import File
from engram_store.ingest.filter import IngestFilter
from engram_store.ingest.own_pages import OwnPages
from engram_store.ingest.report import OnProgress, Progress, ReadResult, forgotten_mark
from engram_store.model.records import Place, Skip
from engram_store.redact.redactor import Redactor
from engram_store.sources.agents import is_agent_memory, project_instructions
from engram_store.sources.common import without_own_output
from engram_store.sources.notes.files import read_note
from engram_store.text.checksum import checksum
from engram_store.text.plain import strip_controls

_NOTES_A_COMMIT = 500
_INSTRUCTIONS = set(project_instructions())


def stored_path(path: Path) -> str:
    """A name can hold a secret like any text. The checksum keeps two such files apart."""
    name = str(path)
    clean = Redactor().redact(name)
    return name if clean == name else clean.replace("[redacted:", f"[redacted:{checksum(name)[:6]}-", 1)


class NoteWriter:
    def __init__(
        self,
        archive: Archive,
        ingest_filter: IngestFilter,
        redactor: Redactor,
        own_pages: OwnPages,
        missing: list[Entry],
    ) -> None:
        """A new file with the text of a `missing` note is that note, renamed."""
        self._archive = archive
        self._filter = ingest_filter
        self._redactor = redactor
        self._own_pages = own_pages
        self._by_path = {entry.path: entry for entry in archive.documents.entries("note")}
        self._checksums = archive.notes.checksums()
        self._missing: dict[str, list[Entry]] = defaultdict(list)
        for entry in missing:
            self._missing[self._checksums[entry.number]].append(entry)
        self._forgotten: set[str] = set()  # the files passed over for that reason
        self._repository_at = cache(repository_at)
        self._session_places = cache(self._places_by_transcript_folder)

    def write(self, files: list[File], progress: OnProgress) -> ReadResult:
        result, redactions = ReadResult(), self._redactor.count
        for start in range(0, len(files), _NOTES_A_COMMIT):
            progress(Progress("notes", start, len(files)))
            texts = [(file, self._text(file, result)) for file in files[start : start + _NOTES_A_COMMIT]]
            with self._archive.writing():
                for file, text in texts:
                    stored = [self._store(file, text)] if text is not None else []
                    seen = [forgotten_mark(file.name)] if file.name in self._forgotten else stored
                    result.seen.update(seen)
                    self._archive.cursors.save(
                        file.path,
                        Cursor(file.stamp if stored else self._filter.unread_stamp(file.stamp), seen),
                    )
        result.redactions = self._redactor.count - redactions
        return result

    def _text(self, file: File, result: ReadResult) -> str | None:
        if (place := self._place_of(file.path)) and self._filter.excludes_place(place):
            if self._filter.is_forgotten_place(place):
                self._forgotten.add(file.name)
            return None
        try:
            text = read_note(file.path)
        except UnreadableError as error:
            result.skipped.append(Skip(str(file.path), None, str(error)))
            return None
        if file.path.name in _INSTRUCTIONS:
            text = without_own_output(text)
        instructs_nothing = file.path.name in _INSTRUCTIONS and not text.strip()
        name = stored_path(file.path)
        is_stored = name in self._by_path
        if self._own_pages.includes(file.path, text) or (instructs_nothing and not is_stored):
            return None
        original = strip_controls(text)  # a note can have been forgotten before a rule matched it
        text = self._redactor.redact(original)
        # All empty notes have the same text, so only its name identifies one.
        marks = (name, checksum(text), checksum(original)) if text.strip() else (name,)
        if any(self._filter.tombstones.holds("note", each) for each in marks):
            self._forgotten.add(file.name)
            return None
        return text

    def _store(self, file: File, text: str) -> str:
        path, current = stored_path(file.path), checksum(text)
        stored = self._by_path.get(path) or self._renamed(file.path, current)
        entry = (
            replace(stored, path=path, removed=False) if stored else Entry(self._new_id(path), "note", path)
        )
        edited = stored is None or self._checksums[stored.number] != current
        if edited or entry != stored:
            entry.host = socket.gethostname()
            entry.place = self._place(file.path)
            number = self._archive.documents.save(entry)
            if edited:
                self._archive.notes.add_version(number, file.modified, text)
        return entry.id

    def _renamed(self, path: Path, current: str) -> Entry | None:
        candidates = self._missing.get(current)
        if not candidates:
            return None
        entry = max(candidates, key=lambda each: Path(each.path).name == path.name)
        candidates.remove(entry)
        del self._by_path[entry.path]
        return entry

    def _new_id(self, path: str) -> str:
        """The same on every machine that has the note at this path, unless a renamed note has kept it."""
        note_id = f"note-{checksum(path)[:10]}"
        while self._archive.documents.entry(note_id) or self._filter.tombstones.holds("document", note_id):
            note_id = f"note-{checksum(note_id)[:10]}"
        return note_id

    def _place(self, path: Path) -> int | None:
        place = self._place_of(path)
        return self._archive.places.add(place) if place else None

    def _place_of(self, path: Path) -> Place | None:
        if is_agent_memory(path):
            return self._session_places().get(path.parent.parent)
        if place := self._repository_at(path.parent):
            return place
        known = path.name in _INSTRUCTIONS and not path.parent.name.startswith(".")
        return locate(str(path.parent)) if known and self._is_project_root(path.parent) else None

    def _is_project_root(self, folder: Path) -> bool:
        return any(Path(place.root) == folder for place in self._archive.places.in_use().values())

    def _places_by_transcript_folder(self) -> dict[Path, Place]:
        places, sessions = self._archive.places.in_use(), self._archive.documents.entries("session")
        return {Path(entry.path).parent: places[entry.place] for entry in sessions if entry.place}
