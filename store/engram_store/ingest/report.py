"""What an ingest tells its caller, while it runs and when it ends."""

from collections.abc import Callable, Collection, Mapping
from typing import Literal

from msgspec import Struct, field

from engram_store.model.records import Skip
from engram_store.text.checksum import checksum

_FORGOTTEN = "forgotten:"

STAGES = {
    "waiting": "Waiting for another ingest",
    "salvage": "Reading the damaged archive",
    "notes": "Reading notes",
    "sessions": "Reading sessions",
    "index": "Indexing",
    "graph": "Building the graph",
}


class Progress(Struct, frozen=True):
    """`done` and `total` count bytes while reading sessions, and documents otherwise."""

    stage: Literal["waiting", "salvage", "notes", "sessions", "index", "graph"]
    done: int = 0
    total: int = 0


OnProgress = Callable[[Progress], None]


def quietly(progress: Progress) -> None:
    """For callers that show no progress."""


def forgotten_mark(name: str) -> str:
    """Stands in for the id of a document that was passed over, whose id or path may not be stored."""
    return _FORGOTTEN + checksum(name)


class Tally(Struct):
    added: int = 0
    updated: int = 0
    unchanged: int = 0
    removed: int = 0
    forgotten: int = 0  # passed over, since they or their project were forgotten

    @classmethod
    def between(cls, before: Mapping[str, int], after: Mapping[str, int], seen: Collection[str]) -> "Tally":
        """From the revisions of documents before and after, and the ids of those that were looked at."""
        changed = {name for name, revision in after.items() if before.get(name) != revision}
        added = len(changed - before.keys())
        return cls(
            added,
            len(changed) - added,
            len((after.keys() & seen) - changed),
            len(before.keys() - after.keys()),
            sum(name.startswith(_FORGOTTEN) for name in seen),
        )


class Report(Struct):
    sessions: Tally = field(default_factory=Tally)
    notes: Tally = field(default_factory=Tally)
    redactions: int = 0
    skipped: list[Skip] = []
    switched_on: list[str] = []  # the settings that this ingest took as consent to set

    @property
    def consent_notice(self) -> str:
        keys = " and ".join(self.switched_on)
        return keys and f"Turned on {keys}. `engram config set KEY false` turns either off."

    @property
    def changed(self) -> bool:
        return any(tally.added or tally.updated or tally.removed for tally in (self.sessions, self.notes))


class ReadResult(Struct):
    """The outcome of reading some files."""

    seen: set[str] = set()  # document ids, and `forgotten_mark`s
    redactions: int = 0
    skipped: list[Skip] = []

    def add(self, other: "ReadResult") -> None:
        self.seen |= other.seen
        self.redactions += other.redactions
        self.skipped += other.skipped
