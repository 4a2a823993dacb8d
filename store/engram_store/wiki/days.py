"""Each day's work, with its decisions and concepts."""

from collections import defaultdict
from datetime import date

from msgspec import Struct

from engram_store.model.decisions import Decision
from engram_store.queries.session_days import SessionDay
from engram_store.wiki.concepts import Concept
from engram_store.wiki.material import day_of


class Day(Struct):
    date: date
    parts: list[SessionDay]  # in the order they began
    decisions: list[Decision] = []  # oldest first
    concepts: list[Concept] = []  # the most mentioned first


def days_of(parts: list[SessionDay], concepts: list[Concept], decisions: list[Decision]) -> list[Day]:
    """Oldest first."""
    days: dict[date | None, Day] = {}
    for part in parts:
        days.setdefault(part.date, Day(part.date, [])).parts.append(part)
    for decision in decisions:
        if digest := days.get(day_of(decision.at)):
            digest.decisions.append(decision)
    for mentioned, concept in _by_mentions(concepts):
        if digest := days.get(mentioned):
            digest.concepts.append(concept)
    return sorted(days.values(), key=lambda each: each.date)


def _by_mentions(concepts: list[Concept]) -> list[tuple[date | None, Concept]]:
    """Each day with each concept that its sessions mention, the most mentioned first."""
    counts: dict[tuple[date | None, int], int] = defaultdict(int)
    for rank, concept in enumerate(concepts):
        for passage in concept.passages:
            if passage.origin != "note":
                counts[day_of(passage.at), rank] += 1
    return [(day, concepts[rank]) for day, rank in sorted(counts, key=lambda each: (-counts[each], each[1]))]
