"""The heatmap, and beside it the day under its cursor."""

from __future__ import annotations

from datetime import date
from typing import TYPE_CHECKING

from textual import events
from textual.content import Content
from textual.widget import Widget

from engram_store.model.labels import counted
from engram_store.model.records import Document
from engram_tui.ui.navigation import OpenDay, OpenDocument
from engram_tui.widgets.documents import facts_of
from engram_tui.widgets.heatmap import Heatmap
from engram_tui.widgets.pane import Pane
from engram_tui.widgets.text import MUTED, day_and_month, fit, line, long_date

if TYPE_CHECKING:
    from engram_store.queries.overview import Counts, Overview

_TITLE_MARGIN = 9
_ROOM_FOR_DATE = 10
_ROOM_FOR_TITLES = 28


class DaySummary(Widget):
    ALLOW_SELECT = False

    def __init__(self) -> None:
        super().__init__()
        self._day = date.today()
        self._sessions: list[Document] = []

    def show(self, day: date, sessions: list[Document]) -> None:
        self._day, self._sessions = day, sessions
        self.refresh()

    def render(self) -> Content:
        day, width = self._day, self.size.width
        count = line(counted(len(self._sessions), "session") if self._sessions else "no sessions", MUTED)
        if width < _ROOM_FOR_DATE:
            lines = []
        elif width < _ROOM_FOR_TITLES:
            lines = [line(""), line(f"{day:%a} {day_and_month(day)}", "bold"), count]
        else:
            lines = [line(long_date(day), "bold") + "  " + count]
            lines += [row for each in self._listed for row in self._rows(each, width)[: self._row_height]]
            if more := len(self._sessions) - len(self._listed):
                lines.append(Content.styled(f"and {more} more", MUTED))
        return Content("\n").join(fit(each, width) for each in lines)

    def on_click(self, event: events.Click) -> None:
        index = (event.y - 1) // self._row_height
        if self.size.width >= _ROOM_FOR_TITLES and 0 <= index < len(self._listed):
            self.post_message(OpenDocument(self._listed[index]))
        else:
            self.post_message(Heatmap.Selected(self._day))

    @staticmethod
    def _rows(session: Document, width: int) -> tuple[Content, Content]:
        return line(session.title), "  " + facts_of(session, width - 21)

    @property
    def _row_height(self) -> int:
        return 2 if 2 * len(self._sessions) < self.size.height else 1

    @property
    def _listed(self) -> list[Document]:
        room = self.size.height - 1
        return self._sessions if len(self._sessions) <= room else self._sessions[: room - 1]


class ActivityPane(Pane):
    def __init__(self) -> None:
        self._heatmap, self._summary = Heatmap(), DaySummary()
        super().__init__(self._heatmap, self._summary, title="Activity")
        self._overview: Overview | None = None
        self._counts: Counts | None = None
        self._shown_project = ""

    def reload(self, overview: Overview) -> None:
        self.load(lambda: (overview, overview.heatmap(), overview.last_day), self._show)
        self.load(overview.counts, self._show_counts, "counts")

    def on_resize(self) -> None:
        if self._counts:
            self._show_counts(self._counts)

    def _show_counts(self, counts: Counts) -> None:
        """As many as fit in the title."""
        self._counts, project = counts, self.host.project
        title = project.name if project else "All projects"
        figures = [counted(counts.sessions, "session"), counted(counts.recaps, "recap")]
        figures += [counted(counts.notes, "note"), counted(counts.files, "file")]
        for figure in [*figures, f"{counts.entities:,} entities"]:
            if len(title) + len(figure) + _TITLE_MARGIN <= self.outer_size.width:
                title += f" · {figure}"
        self.border_title = line(title)

    def _show(self, loaded: tuple[Overview, dict[date, int], date]) -> None:
        self._overview, counts, last_day = loaded
        self._heatmap.show(counts, last_day, keep_cursor=self._shown_project == self.project_id)
        self._shown_project = self.project_id

    def on_heatmap_highlighted(self, moved: Heatmap.Highlighted) -> None:
        first, last = self._heatmap.first_shown, self._heatmap.last_shown
        self.border_subtitle = line(f"{day_and_month(first)} – {last.day} {last:%b %Y}")
        if overview := self._overview:
            self.load(
                lambda: overview.sessions_on(moved.day),
                lambda found: self._summary.show(moved.day, found),
                "day",
            )

    def on_heatmap_selected(self, selected: Heatmap.Selected) -> None:
        self.post_message(OpenDay(selected.day, self.project_id))
