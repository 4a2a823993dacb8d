"""The headline counts, in large figures."""

from __future__ import annotations

from typing import TYPE_CHECKING

from textual.app import ComposeResult
from textual.message import Message
from textual.widget import Widget
from textual.widgets import Digits, Label

from engram_tui.ui.navigation import OpenTab
from engram_tui.widgets.panel import Panel

if TYPE_CHECKING:
    from engram_store.queries.overview import Counts, Overview

_TABS = {"sessions": "sessions", "recaps": "sessions", "notes": "notes", "files": "", "entities": "entities"}


class Figure(Widget):
    ALLOW_SELECT = False

    def __init__(self, noun: str) -> None:
        self.noun, self.digits = noun, Digits("")
        super().__init__(self.digits, Label(noun), classes=noun)

    def on_click(self) -> None:
        if tab := _TABS[self.noun]:
            self.post_message(OpenTab(tab))
        else:
            self.screen.query_one("HotspotsPane Rows").focus()


class Headline(Panel):
    counts: Counts | None = None

    class Counted(Message):
        pass

    def compose(self) -> ComposeResult:
        yield from map(Figure, _TABS)

    def reload(self, overview: Overview) -> None:
        self.load(overview.counts, self._show)

    def failed(self, error: Exception) -> None:
        """The panes below read the same graph, and say what is wrong."""
        for figure in self.query_children(Figure):
            figure.digits.update("-")

    def _show(self, counts: Counts) -> None:
        for figure in self.query_children(Figure):
            figure.digits.update(f"{getattr(counts, figure.noun):,}")
        self.counts = counts
        self.post_message(self.Counted())
