"""What the work is about: overall, and lately."""

from __future__ import annotations

import time
from collections.abc import Sequence
from datetime import date
from typing import TYPE_CHECKING

from textual.content import Content

from engram_store.model.labels import counted
from engram_store.model.periods import DAY_SECONDS
from engram_store.model.records import Document
from engram_store.queries.cloud import is_subject
from engram_store.queries.folding import minor_kind
from engram_tui.widgets.cloud import Cloud, Periods
from engram_tui.widgets.pane import Pane
from engram_tui.widgets.text import MUTED, day_and_month, line

if TYPE_CHECKING:
    from engram_store.queries.cloud import EntityStats
    from engram_store.queries.overview import Overview

    Group = tuple[Content, Sequence[EntityStats]]

_CANDIDATES, _SHOWN = 40, 16
_RECURRING = 3  # mentions; with fewer, a name only came up in passing
_PERIODS = {"24 hours": DAY_SECONDS, "week": 7 * DAY_SECONDS}


class EntitiesPane(Pane):
    def __init__(self) -> None:
        self._cloud = Cloud()
        super().__init__(self._cloud, title="Entities")

    def reload(self, overview: Overview) -> None:
        self.load(lambda: overview.entities(60), self._show)

    def _show(self, entities: list[EntityStats]) -> None:
        self._cloud.show(entities)
        if not entities:
            self.empty("No entities yet", "Names that recur appear here.")


class FocusPane(Pane):
    def __init__(self) -> None:
        self._periods = Periods()
        super().__init__(self._periods, title="In focus")

    def reload(self, overview: Overview) -> None:
        library, project_id = self.memory.library, self.project_id
        self.load(lambda: _lately(overview, library.documents("session", project_id)), self._show)

    def _show(self, groups: list[Group]) -> None:
        self._periods.show(groups)
        if not groups:
            self.empty("No sessions yet", "`engram ingest` reads them.")


def _lately(overview: Overview, sessions: list[Document]) -> list[Group]:
    """After a week's pause the periods end with the last session, as the heatmap does."""
    sessions = [each for each in sessions if not minor_kind(each)] or sessions
    if not sessions:
        return []
    paused = time.time() - sessions[0].ended > _PERIODS["week"]
    end = sessions[0].ended if paused else time.time()
    groups = list["Group"]()
    last = date.fromtimestamp(end)
    for name, length in _PERIODS.items():
        heading = f"{name.capitalize()} to {day_and_month(last)}" if paused else f"Last {name}"
        active = [session for session in sessions if session.ended >= end - length]
        edits = sum(session.edits for session in active)
        figures = counted(len(active), "session") + (
            f" · {counted(edits, 'edit')}" if edits and not paused else ""
        )
        named = overview.entities(_CANDIDATES, end - length, end) if active else []
        entities = [each for each in named if is_subject(each) and each.mentions >= _RECURRING]
        entities = entities[:_SHOWN] or named[:1]
        groups.append((line(heading, "bold") + "  " + line(figures, MUTED), entities))
    return groups
