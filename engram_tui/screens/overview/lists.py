"""The overview's lists: projects, recent sessions, hotspots and tokens."""

from __future__ import annotations

import re
from functools import partial
from typing import TYPE_CHECKING

from textual.content import Content

from engram_store.model.labels import counted
from engram_store.model.records import Project, Usage
from engram_tui.ui.navigation import OpenFile, OpenModel, OpenTab
from engram_tui.widgets.documents import DocumentList, Entry
from engram_tui.widgets.pane import Pane
from engram_tui.widgets.rows import Rows
from engram_tui.widgets.sparks import sparks
from engram_tui.widgets.text import FAINT, MUTED, fit, line, short_count, short_date, spread, tail

if TYPE_CHECKING:
    from engram_store.queries.overview import Hotspot, Overview

_MOST_ROWS = 100
_ROOM_FOR_SPARKS, _ROOM_FOR_DATES = 31, 41
_TALL = 16


class ProjectsPane(Pane):
    """The project in view follows the cursor."""

    def __init__(self) -> None:
        self._rows = Rows(self._row, lambda project: project.id)
        super().__init__(self._rows, title="Projects")
        self._weekly: dict[str, list[int]] = {}

    def reload(self) -> None:
        self.load(self._projects, self._show)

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
        return spread(line(project.name, "" if project.id else "bold"), figures, width)


class RecentPane(Pane):
    def __init__(self) -> None:
        self.sessions = DocumentList()
        super().__init__(self.sessions, title="Recent")
        self._shown_project = ""

    def reload(self) -> None:
        self.load(partial(self._latest, self.project_id), self._show)

    def _latest(self, project_id: str) -> list[Entry]:
        library = self.memory.library
        documents = library.documents("session", project_id) or library.documents("note", project_id)
        return [Entry(each) for each in documents[:_MOST_ROWS]]

    def on_resize(self) -> None:
        self.sessions.set_row_height(2 if self.size.height >= _TALL else 1)

    def _show(self, entries: list[Entry]) -> None:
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
    figures = sparks(spot.weekly, "$secondary") + Content.styled(f"{short_count(spot.edits):>4}", MUTED)
    path = line(tail(spot.path, width - figures.cell_length - 1))
    return spread(path.stylize("$foreground 50%", 0, path.plain.rfind("/") + 1), figures, width)


def _model_name(usage: Usage) -> str:
    return re.sub(r"^claude-|-20\d{6}$", "", usage.model) or "unknown"


class TokensPane(Pane):
    def __init__(self) -> None:
        self._rows: Rows[Usage] = Rows(self._row, lambda usage: usage.model)
        super().__init__(self._rows.add_class("-quiet"), title="Output tokens")

    def reload(self) -> None:
        library, project_id = self.memory.library, self.project_id
        self.load(lambda: library.tokens(library.documents("session", project_id)), self._show)

    def _show(self, tokens: list[Usage]) -> None:
        tokens = [usage for usage in tokens if usage.output]
        self._rows.show(tokens)
        written = sum(usage.output for usage in tokens)
        read = sum(usage.input + usage.cache_read + usage.cache_write for usage in tokens)
        totals = f"{counted(len(tokens), 'model')} · {short_count(written)} out · {short_count(read)} in"
        self.retitle("Output tokens", totals if tokens else "")
        if not tokens:
            self.empty("No tokens counted", "Agents' transcripts report them.")

    def on_rows_selected(self, selected: Rows.Selected) -> None:
        self.post_message(OpenModel(selected.item.model, self.project_id))

    def _row(self, usage: Usage, width: int) -> Content:
        name_width = min(max(len(_model_name(each)) for each in self._rows.items), width * 2 // 5)
        room = max(width - name_width - 6, 1)
        length = max(1, round(room * usage.output / self._rows.items[0].output))
        name = fit(line(_model_name(usage)), name_width)
        bar = Content.assemble(("━" * length, "$primary"), ("━" * (room - length), "$foreground 10%"))
        return spread(name + " " + bar, line(short_count(usage.output), MUTED), width)
