"""Run a reader over a file as an ingest would, and merge what it yields."""

import json
from dataclasses import dataclass, field

from engram_store.model.events import merge
from engram_store.model.records import Event, Session
from engram_store.sources.agent import ReadCursor
from engram_store.sources.agents import detect_format
from engram_store.sources.streams import read_head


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

    def read_on(self, path, file_format):
        cursor = ReadCursor(self.offset, self.line, self.state)
        self.take(file_format.read(path, cursor))
        self.offset, self.line, self.state = cursor.offset, cursor.line, json.loads(json.dumps(cursor.state))
        self.skipped += cursor.skipped
        return self

    def take(self, records):
        introduced = False
        for record in records:
            if isinstance(record, Session):
                self.sessions[record.id], introduced = record, True
            else:
                assert introduced, "an event came before its session"
                assert record.key.split() == [record.key]
                earlier = self.merged.get(record.key)
                self.merged[record.key] = merge(earlier, record) if earlier else record
        return self


def format_of(path):
    return detect_format(path, read_head(path))


def read(path):
    return Reading().read_on(path, format_of(path))


def read_as_it_grows(path, cuts):
    """Read the file when it has each of these sizes, and then whole."""
    content, source, reading = path.read_bytes(), format_of(path), Reading()
    for size in [*sorted(cuts), len(content)]:
        path.write_bytes(content[:size])
        reading.read_on(path, source)
    return reading


def write_lines(path, records):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text("".join(json.dumps(record) + "\n" for record in records), encoding="utf-8")
    return path
