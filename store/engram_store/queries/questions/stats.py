"""engram stats"""

from collections.abc import Iterator
from datetime import date
from typing import Any

from msgspec import Struct
from msgspec.structs import asdict

from engram_store.model.records import Usage
from engram_store.queries.cloud import EntityStats
from engram_store.queries.overview import Counts, Hotspot
from engram_store.queries.query import InProject, Limit, Query
from engram_store.queries.rendering import Row, Styled, Table, line, sparkline
from engram_store.queries.scoped import ScopedMemory


class Stats(Struct, frozen=True):
    counts: Counts
    heatmap: dict[date, int]
    last_day: date  # where the weeks of the hotspots end
    hotspots: list[Hotspot]
    entities: list[EntityStats]
    tokens: list[Usage]
    project_names: dict[str, str]


class ShowStats(Query[Stats], frozen=True):
    """Show counts, activity, the most edited files and the vocabulary."""

    command = "stats"
    browses = True

    project: InProject = None
    limit: Limit = 25

    def run(self, memory: ScopedMemory) -> Stats:
        memory = memory.narrowed(self.project)
        overview, library = memory.overview, memory.library
        return Stats(
            counts=overview.counts(),
            heatmap=overview.heatmap(),
            last_day=overview.last_day,
            hotspots=overview.hotspots(self.limit),
            entities=overview.entities(self.limit),
            tokens=library.tokens(library.listings().values()),
            project_names={project.id: project.name for project in library.projects()},
        )

    def as_json(self, result: Stats) -> dict[str, Any]:
        return {
            "counts": asdict(result.counts),
            "heatmap": [{"date": day, "sessions": sessions} for day, sessions in result.heatmap.items()],
            "hotspots": [
                {
                    "path": spot.path,
                    "project": result.project_names.get(spot.project_id, ""),
                    "edits": spot.edits,
                    "weekly": spot.weekly,
                }
                for spot in result.hotspots
            ],
            "entities": [{"name": entity.name, "mentions": entity.mentions} for entity in result.entities],
            "tokens": [asdict(usage) for usage in result.tokens],
        }

    def as_text(self, result: Stats, width: int) -> Iterator[Row]:
        counts = (f"{name} {count:,}" for name, count in asdict(result.counts).items())
        yield line(Styled(" · ".join(counts), "bold"))
        if days := result.heatmap:
            yield line(f"Active on {len(days)} of the days from {min(days)} to {max(days)}")
        if result.hotspots:
            yield line(Styled(f"\nHotspots, by week up to {result.last_day}", "bold"))
            rows = [(spot.edits, sparkline(spot.weekly), spot.path) for spot in result.hotspots]
            yield Table(rows, ("", "green"))
        if result.entities:
            yield line(Styled("\nEntities", "bold"))
            yield line(", ".join(entity.name for entity in result.entities))
