"""Collect clean events, and store them in one transaction with the offsets they were read up to."""

import socket
from collections.abc import Iterable
from pathlib import Path

from msgspec import Struct
from msgspec.structs import replace

from engram_store.archive import Archive
from engram_store.archive.cursors import Bookmark, Cursor
from engram_store.archive.documents import Entry
from engram_store.git.repository import canonical
from engram_store.ingest.added_turns import AddedTurns
from engram_store.ingest.excerpt import Sanitizer
from engram_store.ingest.filter import IngestFilter
from engram_store.library.authored import redacted
from engram_store.model.events import merge
from engram_store.model.records import Event, Session
from engram_store.redact.redactor import Redactor
from engram_store.text.plain import one_line, strip_controls

_FULL_AT = 12 << 20  # characters
_EVENT_OVERHEAD = 600
LATEST_TIME = 1 << 32


class _Pending(Struct):
    session: Session
    events: dict[str, Event] = {}


class Batch:
    """Takes what a reader yields, in order."""

    def __init__(
        self, archive: Archive, ingest_filter: IngestFilter, redactor: Redactor, scale: int = 1
    ) -> None:
        self.position = 0
        self.stored: set[int] = set()  # document numbers
        self.touched: set[int] = set()  # those, and the ones that they share events with
        self._archive = archive
        self._filter = ingest_filter
        self._redactor = redactor
        self._clean = Sanitizer(redactor).clean
        self._pending: dict[str, _Pending] = {}
        self._cursors: dict[Path, tuple[Cursor, Bookmark | None]] = {}
        self._current: _Pending | None = None
        self.forgotten_id = ""  # of the session whose events follow, if it was forgotten
        self._added_turns = AddedTurns(ingest_filter.tombstones)
        self._size, self._full_at = 0, _FULL_AT * scale

    @property
    def full(self) -> bool:
        return self._size > self._full_at

    def begin(self, session: Session) -> bool:
        """Say whose events follow. Returns whether that session may be stored."""
        session = self._cleaned(session)
        self.forgotten_id = session.id if self._filter.tombstones.holds("document", session.id) else ""
        if self.forgotten_id or self._filter.excludes_session(session):
            self._pending.pop(session.id, None)
            self._current = None
            return False
        self._current = self._pending.setdefault(session.id, _Pending(session))
        if session.transcript or not self._current.session.transcript:
            self._current.session = session
        return True

    def add(self, events: list[Event]) -> None:
        """Redact the current session's next events, and merge the parts of each."""
        if self.forgotten_id:
            self._added_turns.note(self.forgotten_id, events)
        if self._current is None:
            return
        events = self._filter.admitted(events)
        self._place_in_time(events)
        pending = self._current.events
        for event in list(map(self._clean, events)):
            earlier = pending.get(event.key)
            pending[event.key] = merge(earlier, event) if earlier else event
        self._size += _EVENT_OVERHEAD * len(events) + sum([len(event.text) for event in events])

    def extend(self, records: Iterable[Session | Event]) -> None:
        for record in records:
            if isinstance(record, Event):
                self.add([record])
            else:
                self.begin(record)

    def mark(self, path: Path, cursor: Cursor, bookmark: Bookmark | None = None) -> None:
        if bookmark:  # a source remembers a session's branch, which can hold a secret like any text
            count, bookmark.state = self._redactor.count, redacted(bookmark.state, self._redactor.redact)
            self._redactor.count = count
        self._cursors[path] = cursor, bookmark

    def commit(self) -> None:
        with self._archive.writing():
            for pending in self._pending.values():
                self._store(pending)
            self._added_turns.store(self._archive)
            for path, (cursor, bookmark) in self._cursors.items():
                self._archive.cursors.save(path, cursor, bookmark)
        self._pending.clear()
        self._cursors.clear()
        self._size = 0
        if self._current:
            self.begin(self._current.session)

    def _place_in_time(self, events: list[Event]) -> None:
        """Positions follow the clock but never decrease: a file keeps its order, and subagents interleave."""
        position = self.position
        for event in events:
            if not 0 < event.at < LATEST_TIME:
                event.at = float(position // 1_000_000) if position > LATEST_TIME else 0.0
            clock = int(event.at * 1000) * 1000
            position = event.position = clock if clock > position else position + 1
        self.position = position

    def _store(self, pending: _Pending) -> None:
        stored = self._archive.documents.entry(pending.session.id)
        if stored is None and not pending.events:
            return
        entry = self._updated(stored or Entry(pending.session.id, "session"), pending.session)
        number = entry.number if entry == stored else self._archive.documents.save(entry)
        self.touched |= self._archive.events.add(number, pending.events.values())
        self.stored.add(number)

    def _updated(self, stored: Entry, session: Session) -> Entry:
        """The main transcript's values win; a subagent's file only fills gaps."""
        reported = {
            name: getattr(session, name) for name in ("agent", "cwd", "branch", "remote", "forked_from")
        }
        accepted = {
            name: value
            for name, value in reported.items()
            if value and (session.transcript or not getattr(stored, name))
        }
        entry = replace(
            stored,
            **accepted,
            path=session.transcript or stored.path,
            host=stored.host or socket.gethostname(),
        )
        # Look the place up again only on a change: its folder may since have been deleted.
        if (entry.cwd, entry.remote, not entry.branch) != (stored.cwd, stored.remote, not stored.branch):
            known = replace(session, cwd=entry.cwd, remote=entry.remote, branch=entry.branch)
            place = self._filter.place_of(known)
            entry.place = self._archive.places.add(place) if place else None
        return entry

    def _cleaned(self, session: Session) -> Session:
        return replace(
            session,
            **{
                name: strip_controls(getattr(session, name))[:4096]
                for name in ("cwd", "worktree", "worktree_of")
            },
            branch=one_line(self._redactor.redact(strip_controls(session.branch)), 200),
            remote=canonical(session.remote),
        )
