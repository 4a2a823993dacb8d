"""Read transcript files into the archive, each from where it was left."""

from pathlib import Path

from engram_store import sources
from engram_store.archive import Archive
from engram_store.archive.cursors import Bookmark, Cursor, Seal
from engram_store.errors import UnreadableError
from engram_store.ingest.batch import Batch
from engram_store.ingest.discover import File
from engram_store.ingest.gate import Gate
from engram_store.ingest.report import Harvest
from engram_store.model.records import Event, Skip
from engram_store.redact.redactor import Redactor
from engram_store.sources import Feed, Source
from engram_store.sources.common import digest

_SEALED_BYTES = 8 << 10
_MESSAGES = {"prompt", "reply", "brief", "action"}
_NO_MESSAGE = "holds no message: the agent's format may have changed"
_UNKNOWN_FORMAT = "is in no format that engram reads: the agent's format may have changed"


def read_transcripts(
    archive: Archive, gate: Gate, redactor: Redactor, files: list[File], scale: int
) -> tuple[Harvest, set[int]]:
    """Also returns the numbers of the documents that may have changed."""
    harvest, batch, redactions = Harvest(), Batch(archive, gate, redactor, scale), redactor.count
    for file in files:
        reading = _Reading(file, batch, archive.cursors.bookmark(file.path), gate)
        try:
            reading.run()
        except UnreadableError as error:
            reading.give_up(str(error))
        except OSError as error:
            reading.skipped.append(Skip(str(file.path), None, f"cannot be read: {error.strerror or error}"))
        harvest.add(Harvest(set(reading.sessions), 0, reading.skipped))
        if batch.full:
            batch.commit()
    batch.commit()
    harvest.redactions = redactor.count - redactions
    return harvest, batch.touched


def is_transcript(path: Path) -> bool:
    try:
        with sources.open_stream(path) as stream:
            return sources.source_for(path, sources.head_of(stream)) is not None
    except (UnreadableError, OSError):
        return False


def _seal(data: bytes) -> Seal:
    return Seal(len(data), digest(data))


class _Reading:
    def __init__(self, file: File, batch: Batch, bookmark: Bookmark, gate: Gate) -> None:
        self.sessions: dict[str, None] = {}
        self.skipped: list[Skip] = []
        self._file = file
        self._batch = batch
        self._bookmark = bookmark
        self._gate = gate
        self._page: list[Event] = []  # read, and not yet in the batch
        self._turned_away = False
        self._spoke = False

    def run(self) -> None:
        with sources.open_stream(self._file.path) as stream:
            head = sources.head_of(stream)
            source = self._source(head)
            if source is None:
                self.give_up(_UNKNOWN_FORMAT if self._file.expected and b"\n" in head.lstrip() else "")
                return
            start = self._bookmark
            stream.seek(start.offset)
            feed = Feed(self._file.path, stream, start.offset, start.line, start.state)
            feed.between_lines = lambda: self._save_if_full(source, feed, head)
            try:
                self._consume(source, feed)
            finally:
                self._hand_over()
                self.skipped += feed.skipped
        if feed.offset and not (
            start.offset or self._spoke or self._turned_away or feed.state.get("ignored")
        ):
            self.skipped.append(Skip(str(self._file.path), None, _NO_MESSAGE))
        self._mark(self._file.stamp, source, feed, head)

    def give_up(self, reason: str) -> None:
        if reason:
            self.skipped.append(Skip(str(self._file.path), None, reason))
        self._batch.mark(
            self._file.path, Cursor(self._gate.unread_stamp(self._file.stamp), list(self.sessions))
        )

    def _source(self, head: bytes) -> Source | None:
        if self._was_only_appended_to(head):
            return sources.source_named(self._bookmark.source)
        self._bookmark = Bookmark()
        return sources.source_for(self._file.path, head)

    def _was_only_appended_to(self, head: bytes) -> bool:
        """Any other file is read from its start, which doubles nothing."""
        mark, size = self._bookmark, self._file.size
        if not mark.offset or size < mark.size or size == mark.size == mark.offset:
            return False
        with sources.open_stream(self._file.path) as stream:
            stream.seek(mark.offset - mark.tail.size)
            return (_seal(head[: mark.head.size]), _seal(stream.read(mark.tail.size))) == (
                mark.head,
                mark.tail,
            )

    def _consume(self, source: Source, feed: Feed) -> None:
        batch, page = self._batch, self._page
        batch.position = self._bookmark.position
        for record in source.read(feed):
            if isinstance(record, Event):
                page.append(record)
                continue
            self._hand_over()
            if not source.APPENDS and record.id not in self.sessions:
                batch.position = 0
                if batch.full:
                    batch.commit()
            if batch.begin(record):
                self.sessions[record.id] = None
            else:
                self._turned_away = True
                if source.APPENDS:
                    return

    def _hand_over(self) -> None:
        self._spoke = self._spoke or any(event.kind in _MESSAGES for event in self._page)
        self._batch.add(self._page)
        self._page.clear()

    def _save_if_full(self, source: Source, feed: Feed, head: bytes) -> None:
        self._hand_over()
        if self._batch.full:
            self._mark("", source, feed, head)
            self._batch.commit()

    def _mark(self, stamp: str, source: Source, feed: Feed, head: bytes) -> None:
        bookmark = None
        if self._turned_away:
            stamp = self._gate.unread_stamp(stamp)
        elif source.APPENDS:
            start = _seal(head[: min(feed.offset, _SEALED_BYTES)])
            end = _seal(feed.last_read[-_SEALED_BYTES:]) if feed.last_read else self._bookmark.tail
            bookmark = Bookmark(
                *(sources.name_of(source), feed.offset, feed.line, self._batch.position),
                *(self._file.size, start, end, feed.state),
            )
        self._batch.mark(self._file.path, Cursor(stamp, list(self.sessions)), bookmark)
