"""All that memory holds on one entity."""

from collections import Counter
from datetime import date, timedelta

from msgspec import Struct

from engram_store.model.periods import monday_of
from engram_store.model.records import Document, Passage
from engram_store.queries.cloud import EntityStats


class Timeline(Struct, frozen=True):
    first_seen: float
    last_seen: float
    weekly: dict[date, int]  # by Monday, from the first week to the last, quiet ones included

    @classmethod
    def of(cls, times: list[float]) -> "Timeline | None":
        """None if no time is known."""
        if not (times := [at for at in times if at > 0]):
            return None
        counts = Counter(monday_of(date.fromtimestamp(at)) for at in times)
        first = min(counts)
        mondays = (first + timedelta(days) for days in range(0, (max(counts) - first).days + 1, 7))
        return cls(min(times), max(times), {monday: counts[monday] for monday in mondays})


class Appearance(Struct, frozen=True):
    document: Document
    passages: list[Passage]  # oldest first


class Neighbour(Struct, frozen=True):
    entity: EntityStats
    shared: int  # passages that mention both


class Profile(Struct, frozen=True):
    entity: EntityStats
    appearances: list[Appearance]  # those with the most mentions come first
    neighbours: list[Neighbour]  # the closest first

    @property
    def passages(self) -> list[Passage]:
        return [passage for appearance in self.appearances for passage in appearance.passages]

    @property
    def timeline(self) -> Timeline | None:
        return Timeline.of([passage.at for passage in self.passages])
