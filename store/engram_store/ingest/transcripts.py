"""Read transcript files into the archive, each from where it was left."""

from pathlib import Path

from engram_store.archive import Archive
from engram_store.archive.cursors import Bookmark, BytesChecksum, Cursor
from engram_store.errors import UnreadableError
from engram_store.ingest.batch import Batch
from engram_store.ingest.discover import File
from engram_store.ingest.filter import IngestFilter
from engram_store.ingest.report import ReadResult, forgotten_mark
from engram_store.model.records import Event, Skip
from engram_store.redact.redactor import Redactor
from engram_store.sources.agent import Format, ReadCursor
from engram_store.sources.agents import detect_format, format_named
from engram_store.sources.common import digest
from engram_store.sources.streams import open_stream, read_head

_CHECKED_BYTES = 8 << 10
_MESSAGES = {"prompt", "reply", "brief", "action"}
_NO_MESSAGE = "holds no message: the agent's format may have changed"
_UNKNOWN_FORMAT = "is in no format that engram reads: the agent's format may have changed"


def read_transcripts(
    archive: Archive, ingest_filter: IngestFilter, redactor: Redactor, files: list[File], scale: int
) -> tuple[ReadResult, set[int]]:
    """Also returns the numbers of the documents that may have changed."""
    result, batch, redactions = ReadResult(), Batch(archive, ingest_filter, redactor, scale), redactor.count
    for file in files:
        reading = _FileReading(file, batch, archive.cursors.bookmark(file.path), ingest_filter)
        try:
            reading.run()
        except UnreadableError as error:
            reading.give_up(str(error))
        except OSError as error:
            reading.skipped.append(Skip(str(file.path), None, f"cannot be read: {error.strerror or error}"))
        result.add(ReadResult(set(reading.sessions), 0, reading.skipped))
        if batch.full:
            batch.commit()
    batch.commit()
    result.redactions = redactor.count - redactions
    return result, batch.touched


def is_transcript(path: Path) -> bool:
    try:
        return detect_format(path, read_head(path)) is not None
    except (UnreadableError, OSError):
        return False


def _checksum(data: bytes) -> BytesChecksum:
    return BytesChecksum(len(data), digest(data))


class _FileReading:
    """One pass over one file, which leaves its events and its cursor in the batch."""

    def __init__(self, file: File, batch: Batch, bookmark: Bookmark, ingest_filter: IngestFilter) -> None:
        self.sessions: dict[str, None] = {}
        self.skipped: list[Skip] = []
        self._file = file
        self._batch = batch
        self._bookmark = bookmark
        self._filter = ingest_filter
        self._events: list[Event] = []  # read, and not yet in the batch
        self._left_out = False  # whether a session was excluded or forgotten
        self._has_messages = False

    def run(self) -> None:
        head = read_head(self._file.path)
        file_format = format_named(self._bookmark.source)
        if file_format is None or not self._can_continue(file_format, head):
            self._bookmark = Bookmark()
            file_format = detect_format(self._file.path, head)
        if file_format is None:
            self.give_up(_UNKNOWN_FORMAT if self._file.expected and b"\n" in head.lstrip() else "")
        else:
            self._read(file_format, head)

    def give_up(self, reason: str) -> None:
        if reason:
            self.skipped.append(Skip(str(self._file.path), None, reason))
        stamp = self._filter.unread_stamp(self._file.stamp)
        self._batch.mark(self._file.path, Cursor(stamp, list(self.sessions)))

    def _can_continue(self, file_format: Format, head: bytes) -> bool:
        """If not, the file is read from its start. Events merge by key, so none is duplicated."""
        mark, size = self._bookmark, self._file.size
        if file_format.storage == "database":
            return mark.rules in ("", self._rules())
        rewritten_in_place = size == mark.size == mark.offset
        if not mark.offset or size < mark.size or rewritten_in_place:
            return False
        with open_stream(self._file.path, mark.offset - mark.tail.size) as stream:
            tail = stream.read(mark.tail.size)
        return _checksum(head[: mark.head.size]) == mark.head and _checksum(tail) == mark.tail

    def _rules(self) -> str:
        return self._filter.unread_stamp("")

    def _read(self, file_format: Format, head: bytes) -> None:
        start = self._bookmark
        cursor = ReadCursor(start.offset, start.line, start.state)
        cursor.checkpoint = lambda: self._commit_if_full(file_format, cursor, head)
        self._left_out = bool(start.rules)
        try:
            self._consume(file_format, cursor)
        finally:
            self._flush()
            self.skipped += cursor.skipped
        is_explained = start.offset or self._left_out or cursor.state.get("ignored")
        if cursor.offset and not self._has_messages and not is_explained:
            self.skipped.append(Skip(str(self._file.path), None, _NO_MESSAGE))
        self._mark(self._file.stamp, file_format, cursor, head)

    def _consume(self, file_format: Format, cursor: ReadCursor) -> None:
        batch, events, is_log = self._batch, self._events, file_format.storage == "log"
        batch.position = self._bookmark.position
        for record in file_format.read(self._file.path, cursor):
            if isinstance(record, Event):
                events.append(record)
                continue
            self._flush()
            is_subagent = not record.transcript  # its events weave in among its parent's
            if not is_log and (is_subagent or record.id not in self.sessions):
                batch.position = 0
                if batch.full:
                    batch.commit()
            if batch.begin(record):
                self.sessions[record.id] = None
            else:
                self._left_out = True
                if batch.forgotten_id or self._filter.is_forgotten_place(self._filter.place_of(record)):
                    self.sessions[forgotten_mark(record.id)] = None
                if is_log and not self._batch.forgotten_id:
                    return

    def _flush(self) -> None:
        self._has_messages = self._has_messages or any(event.kind in _MESSAGES for event in self._events)
        self._batch.add(self._events)
        self._events.clear()

    def _commit_if_full(self, file_format: Format, cursor: ReadCursor, head: bytes) -> None:
        self._flush()
        if self._batch.full:
            self._mark("", file_format, cursor, head)
            self._batch.commit()

    def _mark(self, stamp: str, file_format: Format, cursor: ReadCursor, head: bytes) -> None:
        bookmark = None
        if file_format.storage == "database":
            self.sessions.update(dict.fromkeys(self._bookmark.sessions))
            rules = self._rules() if self._left_out else ""
            bookmark = Bookmark(
                file_format.name, state=cursor.state, rules=rules, sessions=list(self.sessions)
            )
        elif file_format.storage == "log" and not self._left_out:
            bookmark = self._log_bookmark(file_format, cursor, head)
        if self._left_out:
            stamp = self._filter.unread_stamp(stamp)
        self._batch.mark(self._file.path, Cursor(stamp, list(self.sessions)), bookmark)

    def _log_bookmark(self, file_format: Format, cursor: ReadCursor, head: bytes) -> Bookmark:
        tail = cursor.last_bytes[-_CHECKED_BYTES:]
        return Bookmark(
            source=file_format.name,
            offset=cursor.offset,
            line=cursor.line,
            position=self._batch.position,
            size=self._file.size,
            head=_checksum(head[: min(cursor.offset, _CHECKED_BYTES)]),
            tail=_checksum(tail) if tail else self._bookmark.tail,
            state=cursor.state,
        )
