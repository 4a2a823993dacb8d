"""Fold short review runs and trivial sessions, so that a list of sessions shows the real work."""

import re
from collections.abc import Iterator, Sequence
from itertools import groupby
from typing import Literal

from msgspec import Struct

from engram_store.model.labels import counted
from engram_store.model.records import Document

MinorKind = Literal["review", "short session"]

_ASKS_FOR_REVIEW = re.compile(
    r"\W*(?:(?:please|can you|could you|code|security)[ -])*review\b", re.IGNORECASE
)
_SMALLEST_FOLD: dict[MinorKind, int] = {"review": 2, "short session": 3}
_MOST_PROMPTS = 3
_MOST_SECONDS = 180
_MOST_PASSAGES = 10  # a title, some short turns and a few tool calls


class Fold(Struct, frozen=True):
    """Minor sessions of one kind that stand together in a list."""

    kind: MinorKind
    sessions: tuple[Document, ...]

    @property
    def title(self) -> str:
        return counted(len(self.sessions), self.kind)


def minor_kind(session: Document) -> MinorKind | None:
    """None for a session that edited a file, went on for some turns, or came from a chat export."""
    if session.kind != "session" or session.edits or session.prompts > _MOST_PROMPTS or not session.cwd:
        return None
    if session.prompts == 1 and _ASKS_FOR_REVIEW.match(session.asked or session.title):
        return "review"
    is_short = session.passages <= _MOST_PASSAGES and session.ended - session.started <= _MOST_SECONDS
    return "short session" if is_short else None


def folded(sessions: Sequence[Document]) -> list[Document | Fold]:
    """In the same order, with each run of minor sessions as one fold a kind. Too short a run stays as it is.

    Nothing is folded if all are minor, since there is no other work to make room for.
    """
    runs = [(is_minor, list(run)) for is_minor, run in groupby(sessions, lambda each: bool(minor_kind(each)))]
    if len(runs) == 1:
        return list(sessions)
    return [row for is_minor, run in runs for row in (_folds(run) if is_minor else run)]


def _folds(run: list[Document]) -> Iterator[Document | Fold]:
    by_kind: dict[MinorKind, list[Document]] = {}
    for session in run:
        if kind := minor_kind(session):
            by_kind.setdefault(kind, []).append(session)
    for kind, sessions in by_kind.items():
        yield from [Fold(kind, tuple(sessions))] if len(sessions) >= _SMALLEST_FOLD[kind] else sessions
