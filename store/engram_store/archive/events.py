"""The events of sessions. Each is stored once, however many forks hold a copy of it."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator
from contextlib import contextmanager
from zlib import crc32

from msgspec.json import Decoder, encode
from msgspec.structs import replace

from engram_store.archive.cited_text import with_cited_text
from engram_store.archive.database import IN_LIST, Database, as_json
from engram_store.model.events import goes_straight_on, merge, undone_keys
from engram_store.model.records import Event
from engram_store.model.refs import PIECE_BITS, document_of, first_id, id_range

_decode = Decoder(Event).decode
_PAGE = 200
_MOST_KEPT = 20_000  # events; about what one task reads


def _hashes(keys: Iterable[str]) -> list[int]:
    """CRC32 of each key, which makes the index a third of the size."""
    return list(map(crc32, map(str.encode, keys)))


class Events:
    """An event that changes gets a new id, so whatever was derived under an id stays true."""

    def __init__(self, database: Database) -> None:
        self._database = database
        self._written: dict[int, Event] | None = None  # by id, while `keeping_written`

    @contextmanager
    def keeping_written(self) -> Iterator[None]:
        """Within this, `of` gives the added events without decoding them again. For one thread."""
        self._written = {}
        try:
            yield
        finally:
            self._written = None

    def add(self, document: int, events: Collection[Event], fresh: bool = True) -> set[int]:
        """Merge events with distinct keys into what is stored. If not `fresh`, they only fill gaps.

        Returns the documents that may have changed: this one, and those that it shares events with.
        """
        with self._database.writing():
            stored = self._stored([event.key for event in events])
            changed: dict[int, list[Event]] = defaultdict(list)
            claims = []
            for event in events:
                if event.key not in stored:
                    changed[document].append(event)
                    continue
                owner, earlier = stored[event.key]
                merged = merge(earlier, with_cited_text(earlier, event)) if fresh else merge(event, earlier)
                if merged != earlier:
                    changed[owner].append(merged)
                    if merged.kind != "title":  # agents repeat titles, so facts take them more than once
                        self._drop_checkpoints(owner, [earlier])
                if owner != document:
                    claims += [(event.key, each, *_hashes([event.key])) for each in (owner, document)]
            for owner, owned in changed.items():
                self._remove([event.key for event in owned if event.key in stored])
                position = min(event.position for event in owned)
                # Asked before the new events are stored, so that SQLite does not search all their text.
                branches = any(event.follows for event in owned) or self._has_branch(owner, position)
                self._append(owner, owned)
                if branches and self._may_rewind(owner, position):
                    self._mark_undone(owner)
            self._database.run_many("INSERT OR IGNORE INTO copies VALUES (?, ?, ?)", claims)
            sharers = self._settle_ownership(document)
            if claims and any(self._has_branch(each, 0) and self._may_rewind(each, 0) for each in sharers):
                for each in sharers:  # the rewind and what it took back may have come from different files
                    self._mark_undone(each)
            return {document, *sharers}

    def of(self, document: int, after: int = -1) -> Iterator[tuple[int, Event]]:
        """A session's own events with their ids, in the order they happened, from beyond this position."""
        sql = "SELECT id FROM events WHERE id BETWEEN ? AND ? AND position > ? ORDER BY position, key"
        ids = self._database.column(sql, *self._ids_beyond(document, after), after)
        # Page by page, so that the caller can write in between and a huge session is never all in memory.
        for start in range(0, len(ids), _PAGE):
            page = ids[start : start + _PAGE]
            if self._written and all(map(self._written.__contains__, page)):
                yield from [(event_id, self._written[event_id]) for event_id in page]
                continue
            yield from self.get(page)

    def get(self, ids: Iterable[int]) -> Iterator[tuple[int, Event]]:
        """Without those that are gone."""
        sql = "SELECT e.id, e.body FROM json_each(?) j CROSS JOIN events e ON e.id = j.value"
        return ((event_id, _decode(body)) for event_id, body in self._database.rows(sql, as_json(ids)))

    def inherited(self, document: int) -> list[tuple[int, Event]]:
        """The events that a fork holds a copy of, each with the document that owns it."""
        rows = self._database.rows(
            "SELECT e.id, e.body FROM copies c CROSS JOIN events e USING (hash, key) "
            "WHERE c.document = ? AND e.id NOT BETWEEN ? AND ? ORDER BY e.position, e.key",
            document,
            *id_range(document),
        )
        return [(document_of(event_id), _decode(body)) for event_id, body in rows]

    def rewrite(self, events: Iterable[tuple[int, Event]]) -> None:
        """Change events under their old ids. Call `reset_derived` in the same transaction."""
        self._database.run_many(
            "UPDATE events SET body = ? WHERE id = ?", [(encode(e), id_) for id_, e in events]
        )

    def find(self, key: str) -> tuple[int, Event] | None:
        """The event with this key, and the document that owns it."""
        return self._stored([key]).get(key)

    def _stored(self, keys: list[str]) -> dict[str, tuple[int, Event]]:
        sql = "SELECT e.key, e.id, body FROM json_each(?) j CROSS JOIN events e ON hash = j.value"
        rows = self._database.rows(sql, as_json(_hashes(keys)))
        wanted = set(keys) if rows else ()
        return {key: (document_of(id_), _decode(body)) for key, id_, body in rows if key in wanted}

    def _has_branch(self, document: int, position: int) -> bool:
        """Whether an event at or after this position says which turn it follows."""
        sql = "SELECT 1 FROM events WHERE id BETWEEN ? AND ? AND position >= ? AND instr(body, ?)"
        ids = self._ids_beyond(document, position - 1)
        return bool(self._database.value(sql, *ids, position, b',"follows":'))

    def _ids_beyond(self, document: int, position: int) -> tuple[int, int]:
        """A range of ids that holds all events beyond this position. Checkpoints tell where it can start."""
        sql = "SELECT max(next_event) FROM checkpoints WHERE document = ? AND position <= ?"
        first, last = id_range(document)
        return (position >= 0 and self._database.value(sql, document, position)) or first, last

    def _may_rewind(self, document: int, position: int) -> bool:
        """Whether a change at this position can alter what is undone. An append decodes only its turn."""
        sql = "SELECT max(position) FROM events WHERE id BETWEEN ? AND ? AND position < ? AND instr(body, ?)"
        start = self._database.value(sql, *id_range(document), position, b',"kind":"prompt"')
        tail = (event for _, event in self.of(document, after=-1 if start is None else start - 1))
        return not goes_straight_on(
            replace(each, follows="") if each.position == start else each for each in tail
        )

    def _mark_undone(self, document: int) -> None:
        """Mark the turns that a rewind took back, and unmark those that the session has returned to."""
        events = [event for _, event in self.of(document)]
        inherited = [event for _, event in self.inherited(document)]
        undone = undone_keys(sorted(inherited + events, key=lambda event: event.position))
        if stale := [event for event in events if event.undone != (event.key in undone)]:
            self._drop_checkpoints(document, stale)
            self._remove([event.key for event in stale])
            self._append(document, [replace(event, undone=not event.undone) for event in stale])

    def _remove(self, keys: list[str]) -> None:
        sql = "DELETE FROM events WHERE hash = ? AND key = ?"
        self._database.run_many(sql, zip(_hashes(keys), keys, strict=True))

    def _append(self, document: int, events: list[Event]) -> None:
        before = self._revision(document)
        after, base = before + len(events), first_id(document)
        ids = range(base | before + 1 << PIECE_BITS, base | after + 1 << PIECE_BITS, 1 << PIECE_BITS)
        keys, positions = [event.key for event in events], [event.position for event in events]
        bodies = map(bytearray, map(encode, events))  # for bytes, sqlite3 would first look for an adapter
        self._database.run_many(
            "INSERT INTO events VALUES (?, ?, ?, ?, ?)",
            zip(ids, _hashes(keys), keys, positions, bodies, strict=True),
        )
        if self._written is not None and len(self._written) < _MOST_KEPT:
            self._written.update(zip(ids, events, strict=True))
        self._drop_checkpoints(document, events)
        self._database.run("UPDATE documents SET revision = ? WHERE number = ?", after, document)

    def _drop_checkpoints(self, document: int, events: list[Event]) -> None:
        """These events came or went, so no fact can resume from a state that was saved after any of them."""
        earliest = min((event.position for event in events), default=None)
        self._database.run("DELETE FROM checkpoints WHERE document = ? AND position >= ?", document, earliest)

    def _revision(self, document: int) -> int:
        return self._database.value("SELECT revision FROM documents WHERE number = ?", document) or 0

    def _settle_ownership(self, document: int) -> set[int]:
        """Give each shared event to its owner, whatever the order of ingest. Returns who shares them."""
        rows = self._database.rows(
            "SELECT e.key, e.id, group_concat(all_copies.document) FROM copies mine "
            "CROSS JOIN events e USING (hash, key) JOIN copies all_copies USING (key) "
            "WHERE mine.document = ? GROUP BY e.key",
            document,
        )
        shared: dict[frozenset[int], dict[str, int]] = defaultdict(dict)
        for key, event_id, holders in rows:
            shared[frozenset(map(int, holders.split(",")))][key] = document_of(event_id)
        for holders, owners in shared.items():
            owner = min(holders, key=lambda holder: self._seniority(holder, holders))
            if moved := [key for key, current in owners.items() if current != owner]:
                stored = self._stored(moved).values()
                events = [event for _, event in stored]
                for loser in {holder for holder, _ in stored}:
                    self._drop_checkpoints(loser, events)
                self._remove(moved)
                self._append(owner, events)
                self._database.run(
                    f"UPDATE documents SET revision = revision + 1 WHERE number {IN_LIST}", as_json(holders)
                )
        return {holder for holders in shared for holder in holders}

    def _seniority(self, document: int, holders: frozenset[int]) -> tuple[bool, int, str]:
        """Sort key for owning shared events: a marked fork comes last, then by when each diverged."""
        [(session_id, forked_from)] = self._database.rows(
            "SELECT id, forked_from FROM documents WHERE number = ?", document
        )
        parted = self._database.value(
            """SELECT min(position) FROM events e
            WHERE (id BETWEEN ?2 AND ?3
                   OR id IN (SELECT id FROM copies CROSS JOIN events USING (hash, key) WHERE document = ?1))
              AND json_extract(CAST(body AS TEXT), '$.kind') IN ('prompt', 'reply', 'action')
              AND (SELECT count(*) FROM copies c
                   WHERE c.key = e.key AND c.document IN (SELECT value FROM json_each(?4))) < ?5""",
            document,
            *id_range(document),
            as_json(holders),
            len(holders),
        )
        parent = self._database.value("SELECT number FROM documents WHERE id = ?", forked_from)
        return parent in holders, parted or 0, session_id
