"""One pass over discovered files: decide which need reading, and read them."""

import os
import socket
from collections.abc import Callable, Iterator
from functools import cache
from pathlib import Path

from msgspec.structs import replace

from engram_store.archive import Archive
from engram_store.archive.cursors import file_key
from engram_store.archive.documents import Entry
from engram_store.ingest.discover import Discovery, File
from engram_store.ingest.filter import IngestFilter
from engram_store.ingest.report import OnProgress, Progress, ReadResult, Report, Tally, forgotten_mark
from engram_store.model.records import Skip
from engram_store.model.settings import Settings
from engram_store.sources.notes.files import is_note, looks_unmounted

FILES_WORTH_MERGING = 1000  # they leave the text index in dozens of segments
_LOOKS_UNMOUNTED = "is empty, as an unmounted drive is; its notes stay until `engram sources remove`"
_UNKNOWN_KIND = "is no transcript or chat export; a note needs an ending such as .md, .txt or .pdf"


def _exists(path: str) -> bool:
    return os.access(path, os.F_OK)


class Intake:
    """Readers are imported only when a file has changed, so an idle pass is quick."""

    def __init__(
        self,
        archive: Archive,
        settings: Settings,
        found: Discovery,
        named: list[Path],
        discover_all: Callable[[], Discovery],
    ) -> None:
        self._archive = archive
        self._settings = settings
        self._found = found
        self._named = named
        self._all_sources = cache(discover_all)
        self._filter = IngestFilter(archive, settings.exclude)
        # A hook or a watcher names a file or two, and a whole pass needs nearly every cursor.
        self._cursors = archive.cursors.all(None if found.complete else [*found.transcripts, *found.notes])

    def run(self, progress: OnProgress, lone_files: Callable[[], list[Path]]) -> Report:
        """`lone_files` is asked only after the sessions are read, since they say where the projects are."""
        documents = self._archive.documents
        report = Report(skipped=self._found.skipped)
        before = documents.revisions("session")
        first = dict(self._found.transcripts)
        sessions = self._read_sessions(list(first.values()), progress)
        if self._found.complete:
            self._found.add(lone_files())
            lone = [file for path, file in self._found.transcripts.items() if path not in first]
            sessions.add(self._read_sessions(lone, progress))
        self._archive.eraser.erase_forgotten_events()
        report.sessions = Tally.between(before, documents.revisions("session"), sessions.seen)
        before = documents.revisions("note")
        notes, removed = self._read_notes(progress)
        after = {
            name: revision for name, revision in documents.revisions("note").items() if name not in removed
        }
        report.notes = Tally.between(before, after, notes.seen)
        report.redactions = sessions.redactions + notes.redactions
        skipped = sessions.skipped + notes.skipped
        report.skipped += sorted(
            [*skipped, *self._unknown_files(skipped)], key=lambda skip: (skip.path, skip.line or 0)
        )
        return report

    def _unknown_files(self, reported: list[Skip]) -> Iterator[Skip]:
        """Report each named file that no reader accepted."""
        for path in map(Path, self._found.transcripts.keys() & map(str, self._named)):
            from engram_store.ingest.transcripts import is_transcript

            if all(skip.path != str(path) for skip in reported) and not is_transcript(path):
                yield Skip(str(path), None, _UNKNOWN_KIND)

    def _changed(self, files: list[File], result: ReadResult) -> list[File]:
        """The files to read. The documents of the others count as seen."""
        changed = []
        for file in files:
            cursor = self._cursors.get(file_key(file.name))
            if cursor and (cursor.stamp == file.stamp or self._stays_unread(file, cursor.stamp)):
                result.seen.update(cursor.documents)
            else:
                changed.append(file)
        return changed

    def _stays_unread(self, file: File, stamp: str) -> bool:
        """A skipped file is read again, and reported again, only when the person names it."""
        is_same = stamp == self._filter.unread_stamp(file.stamp)
        return is_same and not any(file.path.is_relative_to(each) for each in self._named)

    def _read_sessions(self, found: list[File], progress: OnProgress) -> ReadResult:
        result = ReadResult()
        if not self._settings.sessions.ingest:
            return result
        if self._settings.exclude.paths:
            found = [file for file in found if not self._filter.excludes_path(file.name)]
        if files := self._changed(found, result):
            from engram_store.ingest.pool import run_tasks
            from engram_store.ingest.tasks import reading_tasks

            done, total = 0, sum(file.size for file in files)
            progress(Progress("sessions", done, total))
            for task, more in run_tasks(self._archive, self._settings, reading_tasks(files)):
                result.add(more)
                done += task.size
                progress(Progress("sessions", done, total))
            if len(files) >= FILES_WORTH_MERGING:
                self._archive.database.merge_text_indexes()
        return result

    def _read_notes(self, progress: OnProgress) -> tuple[ReadResult, set[str]]:
        """Also returns the ids of the notes that are gone."""
        result, stored = ReadResult(), self._archive.documents.entries("note")
        allowed = {name: file for name, file in self._found.notes.items() if self._admits_note(name)}
        refused = self._found.notes.keys() - allowed.keys()
        result.seen = {
            forgotten_mark(name) for name in refused if self._filter.tombstones.holds("note", name)
        }
        unseen = [entry for entry in stored if entry.path not in allowed]
        missing = self._missing(unseen, result)
        returned = [allowed.pop(entry.path) for entry in stored if entry.removed and entry.path in allowed]
        if files := returned + self._changed(list(allowed.values()), result):
            from engram_store.ingest.notes import NoteWriter
            from engram_store.ingest.own_pages import OwnPages
            from engram_store.redact.redactor import Redactor

            own_pages = OwnPages(self._archive)
            redactor = Redactor(self._settings.redaction.patterns)
            writer = NoteWriter(self._archive, self._filter, redactor, own_pages, self._movable(unseen))
            result.add(writer.write(files, progress))
        gone = [entry for entry in missing if not entry.removed and entry.id not in result.seen]
        for entry in gone:
            self._archive.documents.save(replace(entry, removed=True))
        return result, {entry.id for entry in gone}

    def _admits_note(self, path: Path | str) -> bool:
        return not (self._filter.excludes_path(path) or self._filter.tombstones.holds("note", str(path)))

    def _missing(self, unseen: list[Entry], result: ReadResult) -> list[Entry]:
        """A note is missing only if the place where it lay could be looked at."""
        missing = [entry for entry in unseen if entry.removed]
        present = {Path(entry.path): entry for entry in unseen if not entry.removed and self._is_local(entry)}
        for root in self._found.reached if present else ():
            under = [path for path in present if path.is_relative_to(root) and self._is_gone(path)]
            if len(under) > 1 and root.is_dir() and looks_unmounted(root):
                result.skipped.append(Skip(str(root), None, _LOOKS_UNMOUNTED))
            else:
                missing += [present.pop(path) for path in under]
        return missing

    def _movable(self, unseen: list[Entry]) -> list[Entry]:
        """The notes that a new file could be. A whole folder that was moved looks like one out of reach."""
        return [each for each in unseen if each.removed or (self._is_local(each) and not _exists(each.path))]

    def _is_local(self, note: Entry) -> bool:
        """An imported note never lay here. A host's name can change, so having read the file counts too."""
        return note.host == socket.gethostname() or bool(self._archive.cursors.all([note.path]))

    def _is_gone(self, path: Path) -> bool:
        if any(map(path.is_relative_to, self._found.unreached)):
            return False
        if self._found.complete or not (path.exists() and is_note(path) and self._admits_note(path)):
            return True
        # When only some sources are read, a file that is still there may belong to one of the others.
        everything = self._all_sources()
        return str(path) not in everything.notes and not any(map(path.is_relative_to, everything.unreached))
