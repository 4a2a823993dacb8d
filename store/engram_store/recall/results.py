"""What recall returns. Cheap to import."""

from typing import Literal

from msgspec import Struct

from engram_store.model.records import Document, Passage

Certainty = Literal["found", "uncertain", "absent"]


class Hop(Struct, frozen=True, gc=False):
    """A step of the walk. A passage is named by its document's title, and has a `ref`."""

    kind: Literal["entity", "file", "passage"]
    name: str
    ref: str = ""


class RecallHit(Struct, frozen=True):
    """`via` leads from the question to the hit. It is empty when the question's own words led there."""

    document: Document
    passage: Passage
    score: float
    via: list[Hop]
    in_conversation: bool = False  # a long session with no tool calls, where both speakers tell things


class Recalled(Struct, frozen=True):
    """Unless `certainty` is "found", the hits are only the nearest passages."""

    certainty: Certainty
    hits: list[RecallHit]
    unknown_words: list[str] = []
    is_overview: bool = False  # no subject was named: the hits are how each recent document began and ended
    notice: str = ""  # says so if part of the question was not searched for

    @property
    def found(self) -> bool:
        return self.certainty == "found"


def trail(hit: RecallHit) -> str:
    """The way that the walk took to a hit, on one line."""
    return " → ".join(hop.name for hop in hit.via)
