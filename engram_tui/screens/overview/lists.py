"""The overview's lists: projects, recent sessions, hotspots and cost."""

from __future__ import annotations

from datetime import date, timedelta
from functools import partial
from typing import TYPE_CHECKING

from textual.content import Content

from engram_store.model.periods import monday_of
from engram_store.model.records import Project
from engram_store.queries.questions.usage import ShowUsage, UsageReport, cost_label
from engram_tui.ui.navigation import OpenCost, OpenFile, OpenTab
from engram_tui.widgets.cost_rows import CostRows
from engram_tui.widgets.documents import ListEntry
from engram_tui.widgets.pane import Pane
from engram_tui.widgets.rows import Rows
from engram_tui.widgets.session_list import SessionList, folded_entries
from engram_tui.widgets.sparks import sparks
from engram_tui.widgets.text import (
    FAINT,
    MUTED,
    day_and_month,
    dim_folder,
    elided,
    line,
    short_count,
    short_date,
    spread,
    tail,
)

if TYPE_CHECKING:
    from engram_store.queries.overview import Hotspot, Overview

_MOST_ROWS = 100
_ROOM_FOR_SPARKS, _ROOM_FOR_DATES = 31, 41
_TALL = 16
_ROOM_FOR_EDIT_SPARKS = 30


class ProjectsPane(Pane):
    """The project in view follows the cursor."""

    def __init__(self) -> None:
        self._rows = Rows(self._row, lambda project: project.id)
        super().__init__(self._rows, title="Projects")
        self._weekly: dict[str, list[int]] = {}

    def reload(self) -> None:
        self.load(self._projects, self._show)
        self.load(self._lookalikes, self._offer_merging, "lookalikes")

    def _lookalikes(self) -> list[list[Project]]:
        from engram_store.queries.lookalikes import lookalikes

        return lookalikes(self.memory.library)

    def _offer_merging(self, groups: list[list[Project]]) -> None:
        self.retitle("Projects", f"{len(groups[0])} alike · ctrl+p" if groups else "")

    def _projects(self) -> tuple[list[Project], dict[str, list[int]]]:
        library = self.memory.library
        sessions = library.documents("session")
        everything = Project(
            "", "All projects", (), len(sessions), ended=sessions[0].ended if sessions else 0
        )
        return [everything, *library.projects()], self.memory.browse().overview.weekly_by_project()

    def _show(self, loaded: tuple[list[Project], dict[str, list[int]]]) -> None:
        rows, self._weekly = loaded
        with self._rows.prevent(Rows.Highlighted):
            self._rows.show(rows)
            self._rows.move_to(next((i for i, each in enumerate(rows) if each.id == self.project_id), 0))

    def on_rows_highlighted(self) -> None:
        if (project := self._rows.current) and project.id != self.project_id:
            self.host.choose_project(project if project.id else None)

    def on_rows_selected(self) -> None:
        self.post_message(OpenTab("sessions"))

    def _row(self, project: Project, width: int) -> Content:
        figures = Content.styled(f"{short_count(project.sessions):>4}", MUTED)
        if width >= _ROOM_FOR_SPARKS and (weekly := self._weekly.get(project.id)):
            figures = sparks(weekly, "$success") + " " + figures
        if width >= _ROOM_FOR_DATES:
            figures += Content.styled(f"{short_date(project.ended) if project.ended else '':>9}", FAINT)
        name = elided(project.name, width - figures.cell_length - 1)
        return spread(line(name, "" if project.id else "bold"), figures, width)


class RecentPane(Pane):
    def __init__(self) -> None:
        self.sessions = SessionList().add_class("-quiet")
        super().__init__(self.sessions, title="Recent")
        self._shown_project = ""

    def reload(self) -> None:
        self.load(partial(self._latest, self.project_id), self._show)

    def _latest(self, project_id: str) -> list[ListEntry]:
        library = self.memory.library
        documents = library.documents("session", project_id) or library.documents("note", project_id)
        return folded_entries(documents[:_MOST_ROWS])

    def on_resize(self) -> None:
        self.sessions.set_row_height(2 if self.size.height >= _TALL else 1)

    def _show(self, entries: list[ListEntry]) -> None:
        self.sessions.show(entries, keep_cursor=self._shown_project == self.project_id)
        self._shown_project = self.project_id
        if not entries:
            self.empty("No sessions yet", "`engram ingest` reads them.")


class HotspotsPane(Pane):
    def __init__(self) -> None:
        self._rows: Rows[Hotspot] = Rows(_hotspot_row, lambda spot: (spot.project_id, spot.path))
        super().__init__(self._rows.add_class("-quiet"))
        self.retitle("Hotspots", "edits by week")
        self._shown_project = ""

    def reload(self, overview: Overview) -> None:
        self.load(lambda: overview.hotspots(_MOST_ROWS // 2), self._show)

    def _show(self, hotspots: list[Hotspot]) -> None:
        self._rows.show(hotspots, keep_cursor=self._shown_project == self.project_id)
        self._shown_project = self.project_id
        if not hotspots:
            self.empty("No edits yet", "Files that an agent edits appear here.")

    def on_rows_selected(self, selected: Rows.Selected) -> None:
        self.post_message(OpenFile(selected.item.path, selected.item.project_id))


def _hotspot_row(spot: Hotspot, width: int) -> Content:
    figures = Content.styled(f"{short_count(spot.edits):>4}", MUTED)
    if width >= _ROOM_FOR_EDIT_SPARKS:
        figures = sparks(spot.weekly, "$secondary") + figures
    return spread(dim_folder(tail(spot.path, width - figures.cell_length - 1)), figures, width)


class CostPane(Pane):
    """By model, for the weeks that the heatmap starts with."""

    def __init__(self) -> None:
        self._rows = CostRows()
        super().__init__(self._rows.add_class("-quiet"), title="Cost")

    def reload(self, overview: Overview) -> None:
        self.load(partial(self._report, overview, self.project_id), self._show)

    def _report(self, overview: Overview, project_id: str) -> tuple[date, UsageReport]:
        from engram_store.queries.overview import WEEKS

        since = monday_of(overview.last_day) - timedelta(weeks=WEEKS - 1)
        return since, ShowUsage(by="model", since=str(since)).run(self.memory.browse(project_id))

    def _show(self, loaded: tuple[date, UsageReport]) -> None:
        since, report = loaded
        self._rows.show(report.rows)
        total = f"{cost_label(report.total)} since {day_and_month(since)}"
        self.retitle("Cost at list prices", total if report.rows else "")
        if not report.rows:
            self.empty("No tokens counted", "Agents' transcripts report them.")

    def on_rows_selected(self) -> None:
        self.post_message(OpenCost(self.project_id, "model"))
