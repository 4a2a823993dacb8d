"""The figures of the overview, for one project or for all."""

from collections import Counter, defaultdict
from datetime import date, timedelta
from functools import cached_property
from math import ceil

from msgspec import Struct

from engram_store.graph import Graph, dashboard
from engram_store.insights.cloud import Candidate, rank_cloud
from engram_store.library import Library
from engram_store.records import SLOT_SECONDS, Document

WEEKS = 16
_CLOUD_CANDIDATES = 3000


class Counts(Struct, frozen=True):
    sessions: int
    notes: int
    recaps: int
    files: int
    entities: int


class Hotspot(Struct, frozen=True):
    path: str
    project_id: str
    edits: int
    weekly: list[int]  # oldest first, ending with the week of `Overview.last_day`


def monday_of(day: date) -> date:
    return day - timedelta(days=day.weekday())


class Overview:
    """Days are local days. Make a new one to see later changes."""

    def __init__(self, graph: Graph, library: Library, project_id: str = "") -> None:
        self._graph = graph
        self._library = library
        self._project_id = project_id

    def counts(self) -> Counts:
        return Counts(*dashboard.counts(self._graph, self._project_id))

    def heatmap(self) -> dict[date, int]:
        """The number of sessions on each active day, oldest first."""
        return {day: len(sessions) for day, sessions in self._activity.items()}

    def sessions_on(self, day: date) -> list[Document]:
        numbers = self._activity.get(day, ())
        return [document for document in self._library.documents("session") if document.number in numbers]

    @property
    def last_day(self) -> date:
        """Where the sixteen weeks end: today, or the last active day when nothing is recent."""
        today = date.today()
        last = max((day for day in self._activity if day <= today), default=today)
        return today if today - last < timedelta(weeks=2) else last

    def hotspots(self, limit: int) -> list[Hotspot]:
        first_monday = monday_of(self.last_day) - timedelta(weeks=WEEKS - 1)
        spots = []
        for project_id, path, times in dashboard.most_edited(self._graph, self._project_id, limit):
            weeks = Counter((date.fromtimestamp(at) - first_monday).days // 7 for at in times)
            spots.append(Hotspot(path, project_id, len(times), [weeks[week] for week in range(WEEKS)]))
        return spots

    def entities(self, limit: int, since: float = 0, until: float = dashboard.NO_END) -> list[Candidate]:
        """The project's vocabulary, most telling first; given a period, of what ended in it."""
        candidates = _CLOUD_CANDIDATES if limit else 0
        rows = dashboard.entity_use(self._graph, self._project_id, candidates, int(since), ceil(until))
        return rank_cloud([Candidate(*row) for row in rows], limit)

    @cached_property
    def _activity(self) -> dict[date, set[int]]:
        days: dict[date, set[int]] = defaultdict(set)
        for slot, sessions in sorted(dashboard.activity(self._graph, self._project_id)):
            days[date.fromtimestamp(slot * SLOT_SECONDS)].update(sessions)
        return dict(days)
