"""The figures of the overview, for one project or for all."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable
from datetime import date, timedelta
from functools import cached_property
from math import ceil

from msgspec import Struct

from engram_store.graph import Graph, dashboard
from engram_store.graph.dashboard import Selection
from engram_store.library.documents import Library
from engram_store.model.periods import monday_of
from engram_store.model.records import SLOT_SECONDS, Document
from engram_store.queries.cloud import EntityStats, project_keys, rank_cloud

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


def _last_day(active: Iterable[date]) -> date:
    """Where the sixteen weeks end: today, or the last active day when nothing is recent."""
    today = date.today()
    last = max((day for day in active if day <= today), default=today)
    return today if today - last < timedelta(weeks=2) else last


def _weekly(counts: Iterable[tuple[date, int]], last_day: date) -> list[int]:
    first_monday = monday_of(last_day) - timedelta(weeks=WEEKS - 1)
    weeks: Counter[int] = Counter()
    for day, count in counts:
        weeks[(day - first_monday).days // 7] += count
    return [weeks[week] for week in range(WEEKS)]


def _day_of(slot: int) -> date:
    return date.fromtimestamp(slot * SLOT_SECONDS)


def _hotspot(project_id: str, path: str, edits: dict[int, int], last_day: date) -> Hotspot:
    by_day = ((_day_of(slot), count) for slot, count in edits.items())
    return Hotspot(path, project_id, sum(edits.values()), _weekly(by_day, last_day))


class Overview:
    """Days are local days. It caches the activity, so make a new one to see later changes."""

    def __init__(self, graph: Graph, library: Library, selection: Callable[[], Selection]) -> None:
        self._graph = graph
        self._library = library
        self._selection = selection

    def counts(self) -> Counts:
        return Counts(*dashboard.counts(self._graph, self._selection()))

    def heatmap(self) -> dict[date, int]:
        """The number of sessions on each active day, oldest first."""
        return {day: len(sessions) for day, sessions in self._activity.items()}

    def sessions_on(self, day: date) -> list[Document]:
        numbers = self._activity.get(day, ())
        return [document for document in self._library.documents("session") if document.number in numbers]

    @property
    def last_day(self) -> date:
        return _last_day(self._activity)

    def hotspots(self, limit: int) -> list[Hotspot]:
        last_day = self.last_day
        files = dashboard.most_edited(self._graph, self._selection(), limit)
        return [_hotspot(*file, last_day) for file in files]

    def weekly_by_project(self) -> dict[str, list[int]]:
        """The sessions that ended in each of the sixteen weeks, by project id; "" holds the total."""
        days = defaultdict(list)
        for session in self._library.documents("session"):
            for project_id in {"", session.project_id}:
                days[project_id].append(date.fromtimestamp(session.ended))
        last_day = _last_day(days.get("", ()))
        return {project_id: _weekly(Counter(own).items(), last_day) for project_id, own in days.items()}

    def entities(self, limit: int, since: float = 0, until: float = dashboard.NO_END) -> list[EntityStats]:
        """The vocabulary, most characteristic first, from the documents that ended in the period."""
        candidates = _CLOUD_CANDIDATES if limit else 0
        rows = dashboard.entity_use(self._graph, self._selection(), candidates, int(since), ceil(until))
        return rank_cloud([EntityStats(*row) for row in rows], limit, project_keys(self._library))

    @cached_property
    def _activity(self) -> dict[date, set[int]]:
        days: dict[date, set[int]] = defaultdict(set)
        for session, slots in dashboard.activity(self._graph, self._selection()).items():
            for slot in slots:
                days[_day_of(slot)].add(session)
        return dict(sorted(days.items()))
