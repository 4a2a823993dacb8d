"""The overview's lists: projects, recent sessions, hotspots and tokens."""

from __future__ import annotations

import re
from collections.abc import Callable
from typing import TYPE_CHECKING

from textual.content import Content

from engram_store.records import Project, Usage
from engram_tui.navigation import OpenFile, OpenModel, OpenTab
from engram_tui.shapes import counted, sparkline
from engram_tui.widgets.documents import DocumentList, Entry
from engram_tui.widgets.pane import Pane
from engram_tui.widgets.rows import Rows
from engram_tui.widgets.text import MUTED, fit, line, short_count, short_date, spread, tail

if TYPE_CHECKING:
    from engram_store.insights.overview import Hotspot, Overview

_MOST_ROWS = 100
_ROOMY = 44
_TALL = 16
_LOWERED = str.maketrans("▃▄▅▆▇█", "▂▃▄▄▅▆")  # so that the bars of two rows never touch


class ProjectsPane(Pane):
    """The project in view follows the cursor."""

    def __init__(self) -> None:
        self._rows = Rows(_project_row, lambda project: project.id)
        super().__init__(self._rows, title="Projects")

    def reload(self) -> None:
        self.load(self._projects, self._show)

    def _projects(self) -> list[Project]:
        library = self.memory.library
        return [Project("", "All projects", (), len(library.documents("session"))), *library.projects()]

    def _show(self, rows: list[Project]) -> None:
        with self._rows.prevent(Rows.Highlighted):
            self._rows.show(rows)
            self._rows.move_to(next((i for i, each in enumerate(rows) if each.id == self.project_id), 0))

    def on_rows_highlighted(self) -> None:
        if (project := self._rows.current) and project.id != self.project_id:
            self.shell.choose_project(project if project.id else None)

    def on_rows_selected(self) -> None:
        self.post_message(OpenTab("sessions"))


def _project_row(project: Project, width: int) -> Content:
    last = f"{short_date(project.ended):>9}" if project.ended and width >= _ROOMY else ""
    figures = Content.assemble((last, "$foreground 45%"), (f"{project.sessions:>{6 if last else 1},}", MUTED))
    return spread(line(project.name, "" if project.id else "bold"), figures, width)


class RecentPane(Pane):
    def __init__(self) -> None:
        self.sessions = DocumentList()
        super().__init__(self.sessions, title="Recent")
        self._shown_project = ""

    def reload(self) -> None:
        project_id = self.project_id
        self.load(
            lambda: [
                Entry(each) for each in self.memory.library.documents("session", project_id)[:_MOST_ROWS]
            ],
            self._show,
        )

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
        super().__init__(self._rows)
        self.retitle("Hotspots", "edits by week")
        self._shown_project = ""

    def reload(self, overview: Callable[[], Overview]) -> None:
        self.load(lambda: overview().hotspots(_MOST_ROWS // 2), self._show)

    def _show(self, hotspots: list[Hotspot]) -> None:
        self._rows.show(hotspots, keep_cursor=self._shown_project == self.project_id)
        self._shown_project = self.project_id
        if not hotspots:
            self.empty("No edits yet", "Files that an agent edits appear here.")

    def on_rows_selected(self, selected: Rows.Selected) -> None:
        self.post_message(OpenFile(selected.item.path, selected.item.project_id))


def _hotspot_row(spot: Hotspot, width: int) -> Content:
    weekly = spot.weekly
    if width < _ROOMY:
        weekly = [sum(weekly[week : week + 2]) for week in range(0, len(weekly), 2)]
    bars = zip(sparkline(weekly).translate(_LOWERED), weekly, strict=True)
    figures = Content.assemble(
        *((bar, "$secondary" if edits else "$foreground 15%") for bar, edits in bars),
        (f"{short_count(spot.edits):>5}", MUTED),
    )
    path = line(tail(spot.path, width - figures.cell_length - 1))
    return spread(path.stylize("$foreground 50%", 0, path.plain.rfind("/") + 1), figures, width)


def _model_name(usage: Usage) -> str:
    return re.sub(r"^claude-|-20\d{6}$", "", usage.model) or "unknown"


class TokensPane(Pane):
    def __init__(self) -> None:
        self._rows: Rows[Usage] = Rows(self._row, lambda usage: usage.model)
        super().__init__(self._rows, title="Output tokens")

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
        name_width = min(max(len(_model_name(each)) for each in self._rows.items), width // 2)
        room = width - name_width - 6
        length = max(1, round(room * usage.output / self._rows.items[0].output))
        name = fit(line(_model_name(usage)), name_width)
        bar = Content.styled("━" * length, "$primary")
        return spread(name + " " + bar, line(short_count(usage.output), MUTED), width)
