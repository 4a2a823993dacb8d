"""The two names of a passage: a lasting `ref`, and an `id` that says where it is stored.

An id packs, from the high bits down: document number, lane, event number, piece. So a document's
rows lie together, and a bare list of ids from the text index already tells which documents match,
and whether in a title, in prose or in tool traffic.
"""

import re
from collections.abc import Iterable
from enum import IntEnum

from msgspec import Struct

from engram_store.model.records import NoteVersion

PIECE_BITS = 10
LANE_SHIFT = 38
DOCUMENT_SHIFT = 40
MAX_PIECES = 1 << PIECE_BITS
TITLE_ANCHOR = "title"

_REF = re.compile(r"([^@\s]+)@(\S+):(\d{1,9})-(\d{1,9})")


class Lane(IntEnum):
    TITLE = 0
    PROSE = 1
    TOOL = 2


def first_id(document: int, lane: int = Lane.TITLE) -> int:
    return document << DOCUMENT_SHIFT | lane << LANE_SHIFT


def id_range(document: int) -> tuple[int, int]:
    """The first and last id that a document's events and passages can have."""
    return first_id(document), first_id(document + 1) - 1


def document_of(passage_id: int) -> int:
    return passage_id >> DOCUMENT_SHIFT


def lane_of(passage_id: int) -> int:
    return passage_id >> LANE_SHIFT & 3


def event_of(passage_id: int) -> int:
    """The id of the event that a session's passage was cut from."""
    return passage_id & ~(3 << LANE_SHIFT | MAX_PIECES - 1)


def opens_event(passage_id: int) -> bool:
    """Whether a session's passage is the first piece of its message or action."""
    return passage_id % MAX_PIECES == 0


class Ref(Struct, frozen=True):
    """A span of evidence. The anchor is an event's key, or one of the `anchors` of a note's version."""

    document: str
    anchor: str
    start: int
    end: int

    @classmethod
    def parse(cls, text: str) -> "Ref | None":
        match = _REF.fullmatch(text.strip())
        return cls(match[1], match[2], int(match[3]), int(match[4])) if match else None

    def version_among(self, versions: Iterable[NoteVersion]) -> NoteVersion | None:
        """The one it points into. After an import, two can be called `v1`."""
        named = (each for each in versions if self.anchor in each.anchors)
        return max(named, key=lambda each: self._fit(each.text), default=None)

    def _fit(self, text: str) -> int:
        """How likely the span was cut from this text: passages start and end between lines or words."""
        if self.end > len(text):
            return -1
        padded = f"\n{text}\n"
        edges = (padded[self.start : self.start + 1], padded[self.end : self.end + 2])
        return sum(2 if "\n" in edge else " " in edge for edge in edges)

    def __str__(self) -> str:
        return f"{self.document}@{self.anchor}:{self.start}-{self.end}"


def anchor_of(ref: str) -> str:
    """The key of the event, or the name of the note's version, that a ref points into. Empty for no ref."""
    parsed = Ref.parse(ref)
    return parsed.anchor if parsed else ""
