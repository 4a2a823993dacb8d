"""Activity by week as a bar chart, from when something was first seen to when it last was."""

import math
from datetime import date

from textual.content import Content
from textual.widget import Widget

from engram_store.queries.profile import Timeline
from engram_tui.widgets.pane import Pane
from engram_tui.widgets.text import FAINT, MUTED, line, spread, tail

_EIGHTHS = " ▁▂▃▄▅▆▇█"
_WIDEST_WEEK = 4


class _Chart(Widget):
    timeline: Timeline | None = None
    has_loaded = False

    def render(self) -> Content:
        if self.timeline is None:
            return line("Not seen yet." if self.has_loaded else "", MUTED)
        width, height = max(self.size.width, 1), max(self.size.height - 1, 1)
        counts, weeks = _bins(list(self.timeline.weekly.values()), width)
        step = min(width // len(counts), _WIDEST_WEEK)
        levels = [math.ceil(count * height * 8 / max(counts)) for count in counts]
        rows = [
            Content().join(_cell(level, row, step) for level in levels) for row in reversed(range(height))
        ]
        span = f"{max(counts):,} in the busiest {'week' if weeks == 1 else f'{weeks} weeks'}"
        return Content("\n").join([*rows, _axis(self.timeline, span, width)])


def _bins(weekly: list[int], width: int) -> tuple[list[int], int]:
    """With more weeks than columns, a bar stands for several."""
    weeks = math.ceil(len(weekly) / width)
    return [sum(weekly[start : start + weeks]) for start in range(0, len(weekly), weeks)], weeks


def _cell(level: int, row: int, step: int) -> Content:
    quiet = level == row == 0
    glyph = "▁" if quiet else _EIGHTHS[max(0, min(level - row * 8, 8))]
    return Content.styled((glyph * max(step - 1, 1)).ljust(step), "$foreground 15%" if quiet else "$primary")


def _axis(timeline: Timeline, peak: str, width: int) -> Content:
    first, last = (
        f"{day.day} {day:%b %Y}" for day in map(date.fromtimestamp, (timeline.first_seen, timeline.last_seen))
    )
    seen = Content.assemble(("first seen ", MUTED), first, (" · last ", MUTED), last)
    if seen.cell_length > width:
        return Content.assemble(first, (" → ", MUTED), last)
    has_room = seen.cell_length + len(peak) + 2 <= width
    return spread(seen, line(peak if has_room else "", FAINT), width)


class TimelinePane(Pane):
    DEFAULT_CSS = """
    TimelinePane { height: 8; padding: 0 1; border-title-color: $text-secondary; }
    .-short TimelinePane { height: 5; }
    """
    SCOPED_CSS = False

    def __init__(self) -> None:
        self._chart = _Chart()
        super().__init__(self._chart)

    def show(self, name: str, figures: str, timeline: Timeline | None) -> None:
        self.retitle(tail(name, max(self.outer_size.width - 6, 24)), figures)
        self._chart.timeline, self._chart.has_loaded = timeline, True
        self._chart.refresh()
