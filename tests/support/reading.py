"""Run a source over a file as an ingest would, and merge what it yields."""

import json
from dataclasses import dataclass, field

from msgspec import structs

from engram_store import sources
from engram_store.model.records import Event, Session


@dataclass
class Reading:
    sessions: dict[str, Session] = field(default_factory=dict)
    merged: dict[str, Event] = field(default_factory=dict)
    skipped: list = field(default_factory=list)
    state: dict = field(default_factory=dict)
    offset: int = 0
    line: int = 0

    @property
    def session(self):
        (only,) = self.sessions.values()
        return only

    @property
    def actions(self):
        return [event.action for event in self.of("action")]

    def of(self, *kinds):
        return [event for event in self.merged.values() if event.kind in kinds]

    def texts(self, *kinds):
        return [event.text for event in self.of(*kinds)]

    def read_on(self, path, source):
        with sources.open_stream(path) as stream:
            stream.seek(self.offset)
            feed = sources.Feed(path, stream, self.offset, self.line, self.state)
            self.take(source.read(feed))
        self.offset, self.line, self.state = feed.offset, feed.line, json.loads(json.dumps(feed.state))
        self.skipped += feed.skipped
        return self

    def take(self, records):
        introduced = False
        for record in records:
            if isinstance(record, Session):
                self.sessions[record.id], introduced = record, True
            else:
                assert introduced, "an event came before its session"
                assert record.key.split() == [record.key]
                self.merged[record.key] = _merge(self.merged.get(record.key), record)
        return self


def source_of(path):
    with sources.open_stream(path) as stream:
        return sources.source_for(path, sources.head_of(stream))


def read(path):
    return Reading().read_on(path, source_of(path))


def read_as_it_grows(path, cuts):
    """Read the file when it has each of these sizes, and then whole."""
    content, source, reading = path.read_bytes(), source_of(path), Reading()
    for size in [*sorted(cuts), len(content)]:
        path.write_bytes(content[:size])
        reading.read_on(path, source)
    return reading


def write_lines(path, records):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text("".join(json.dumps(record) + "\n" for record in records), encoding="utf-8")
    return path


def _merge(old, new):
    if old is None or new is None:
        return old or new
    given = {
        each.name: getattr(new, each.name)
        for each in structs.fields(new)
        if getattr(new, each.name) != each.default
    }
    if "action" in given:
        given["action"] = _merge(old.action, new.action)
    return structs.replace(old, **given)
