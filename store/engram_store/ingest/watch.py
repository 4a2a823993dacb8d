"""Follow every source, and read what changes as it changes."""

import ctypes
import gc
import os
import sys
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import closing, suppress
from pathlib import Path

from msgspec import Struct
from watchfiles import Change

from engram_store.errors import EngramError
from engram_store.home import BusyError, Home
from engram_store.ingest.discover import is_agent_transcript
from engram_store.ingest.folder_events import FolderEvents
from engram_store.ingest.report import OnProgress, Report
from engram_store.ingest.run import Ingest
from engram_store.ingest.session_folders import PatternedFolder, patterned_folders
from engram_store.model.records import Skip
from engram_store.model.settings import Settings
from engram_store.sources.agents import changed_transcript
from engram_store.sources.notes.files import is_note

_RESCAN_SECONDS = 60
_POLL_SECONDS = 2
_REST_A_SECOND_OF_SCANNING = 30
_RETRY_SECONDS = 10
_LEAST_REST = 1.5  # seconds between two publishings of the graph
_REST_A_SECOND_OF_WORK = 4
_NEVER_READ = {".git", "node_modules"}


class Listener(Struct, frozen=True):
    progress: OnProgress
    report: Callable[[Report], None]
    state: Callable[[str], None]  # "watching", or "standby" while another watcher does the work
    fault: Callable[[EngramError], None]


class Watcher:
    """One watcher at a time does the work. Any others wait to take over."""

    def __init__(
        self,
        home: Home,
        ingest: Ingest,
        settings: Callable[[], Settings],
        listener: Listener,
        stop: threading.Event,
    ) -> None:
        self._home = home
        self._ingest = ingest
        self._settings = settings
        self._listener = listener
        self._stop = stop
        self._unpublished = threading.Event()
        self._skipped: set[Skip] = set()

    def run(self, afterwards: Callable[[], None]) -> None:
        """Until `stop` is set. `afterwards` is slow work that follows each change, in the background."""
        while not self._stop.is_set():
            try:
                with self._home.lock("watch", timeout=0):
                    threading.Thread(target=self._publish, args=(afterwards,), daemon=True).start()
                    self._follow_and_retry()
            except BusyError:
                self._listener.state("standby")
                self._stop.wait(1)

    def _follow_and_retry(self) -> None:
        while not self._stop.is_set():
            try:
                self._follow()
            except (EngramError, OSError, RuntimeError) as error:
                self._listener.fault(
                    error if isinstance(error, EngramError) else EngramError(f"Cannot watch: {error}")
                )
                self._stop.wait(_RETRY_SECONDS)

    def _follow(self) -> None:
        """Until the sources or the settings change."""
        plan = self._plan()
        folders, lone, stamps, scan_due = list(plan[0]), list[Path](), None, 0.0
        events, patterned = FolderEvents(folders, self._stop), patterned_folders()
        with closing(events.batches()) as batches:
            # The first batch comes once the watch is set, so no change falls between it and the first scan.
            for changes in batches:
                if self._plan() != plan or any((Change.deleted, str(each)) in changes for each in folders):
                    return
                paths = {self._file_to_read(change, Path(name), patterned) for change, name in changes}
                transcripts = sorted(path for path in paths if path)
                began = time.monotonic()
                needs_scan = stamps != _stamps(lone) or not all(map(is_agent_transcript, transcripts))
                if needs_scan or began >= scan_due:
                    lone = self._ingest.lone_files()
                    stamps = _stamps(lone)
                    self._read([], is_routine=not needs_scan)
                    scan_due = _next_scan(began, events.are_complete)
                elif transcripts:
                    self._read(transcripts)

    def _plan(self) -> tuple[dict[Path, tuple[int, int]], list[Path], Settings]:
        """What a watch depends on. It follows an inode, so a replaced or remounted folder needs a new one."""
        folders = {
            folder: (status.st_dev, status.st_ino) for folder, status in _statuses(self._ingest.folders())
        }
        return folders, self._ingest.sources(), self._settings()

    def _read(self, paths: list[Path], is_routine: bool = False) -> None:
        """A routine scan that finds nothing new is not reported."""
        report = self._ingest.refresh(paths, self._listener.progress, publish=False)
        self._unpublished.set()
        if not is_routine or report.changed or not self._skipped.issuperset(report.skipped):
            self._skipped.update(report.skipped)
            self._listener.report(report)
            self._listener.state("watching")

    def _publish(self, afterwards: Callable[[], None]) -> None:
        """The graph trails the archive, so it never holds up search and takes a bounded share of a core."""
        while self._unpublished.wait() and not self._stop.is_set():
            self._unpublished.clear()
            began = time.monotonic()
            try:
                self._ingest.publish()
                rest = max(_LEAST_REST, _REST_A_SECOND_OF_WORK * (time.monotonic() - began))
                afterwards()
                _release_memory()
            except EngramError as error:
                self._listener.fault(error)
                rest = _RETRY_SECONDS
            self._stop.wait(rest)

    def _file_to_read(self, change: Change, path: Path, patterned: list[PatternedFolder]) -> Path | None:
        """None for a change that does not matter, as most in an editor's storage do not."""
        if around := [folder for folder in patterned if path.is_relative_to(folder.path)]:
            transcripts = filter(None, (folder.transcript_of(path) for folder in around))
            return next(filter(Path.is_file, transcripts), None)
        return (changed_transcript(path) or path) if self._matters(change, path) else None

    def _matters(self, change: Change, path: Path) -> bool:
        if not _NEVER_READ.isdisjoint(path.parts) or path.is_relative_to(self._home.data):
            return False
        if changed_transcript(path):
            return change != Change.deleted
        may_be_folder = change == Change.deleted or (change == Change.added and path.is_dir())
        return is_note(path) or path.name == ".gitignore" or may_be_folder


def _release_memory() -> None:
    """glibc keeps what Kuzu's threads have freed, which would grow a watcher by hundreds of megabytes."""
    gc.collect()
    if sys.platform == "linux" and (trim := getattr(ctypes.CDLL(None), "malloc_trim", None)):
        trim(0)


def _next_scan(began: float, events_are_complete: bool) -> float:
    """Any event can be lost, as when the queue overflows. Slow scans are spaced further apart."""
    ended = time.monotonic()
    least = _RESCAN_SECONDS if events_are_complete else _POLL_SECONDS
    return ended + max(least, min(_REST_A_SECOND_OF_SCANNING * (ended - began), _RESCAN_SECONDS))


def _stamps(paths: list[Path]) -> dict[Path, tuple[int, int]]:
    return {path: (status.st_size, status.st_mtime_ns) for path, status in _statuses(paths)}


def _statuses(paths: list[Path]) -> Iterator[tuple[Path, os.stat_result]]:
    for path in paths:
        with suppress(OSError):
            yield path, path.stat()
