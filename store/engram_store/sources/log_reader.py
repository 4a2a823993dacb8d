"""The frame of a reader for a JSONL log that holds one session."""

from typing import ClassVar, Generic, TypeVar

from msgspec.structs import replace

from engram_store.model.records import Session
from engram_store.sources.agent import Records
from engram_store.sources.common import safe_id
from engram_store.sources.decoding import LenientDecoder
from engram_store.sources.feed import Feed
from engram_store.sources.recorder import Recorder

T = TypeVar("T")


class LogReader(Generic[T]):
    """A subclass handles each line by calling `recorder`. What it learns of the session outlasts the read."""

    agent: ClassVar[str]
    chained: ClassVar[bool] = False  # whether the agent cuts rewound turns from the file

    def __init__(self, feed: Feed) -> None:
        self.feed = feed
        self.state = feed.cursor.state
        self._known: dict[str, str] = self.state.setdefault("session", {})
        session = Session(safe_id(feed.path.stem), self.agent, transcript=str(feed.path))
        self.recorder = Recorder(replace(session, **self._known), self.state, self.chained)
        self._introduced: Session | None = None

    def handle(self, line: T) -> None:
        raise NotImplementedError

    def finish(self) -> None:
        """Called after the last line, for what is kept in other files."""

    def learn(self, **fields: str) -> None:
        """Fill in fields of the `Session`. The first value that a field is given stays."""
        if new := {name: value for name, value in fields.items() if value and name not in self._known}:
            self._known.update(new)
            self.recorder.session = replace(self.recorder.session, **new)

    def belong_to(self, parent_id: str) -> None:
        """This file is a subagent's, so it is not its session's main transcript."""
        self._known.update(id=safe_id(parent_id), transcript="")
        self.recorder.session = replace(self.recorder.session, **self._known)

    def read(self, decoder: LenientDecoder[T]) -> Records:
        for line in self.feed.records(decoder):
            self.handle(line)
            yield from self._recorded()
        self.finish()
        yield from self._recorded()

    def _recorded(self) -> Records:
        if events := self.recorder.take():
            if self._introduced is not self.recorder.session:
                self._introduced = self.recorder.session
                yield self._introduced
            yield from events
