"""The decisions found in each document. Linking them across documents comes afterwards."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

from engram_store.archive import Archive
from engram_store.derive.fact import ALL_KINDS, Context, Derived, Fact, ParsedNote, SavedChat, SessionEvent
from engram_store.model.decisions import Finding
from engram_store.model.records import Event

if TYPE_CHECKING:
    from engram_store.decisions.finder import DecisionFinder


class DecisionsFact(Fact[Finding]):
    """The rules are imported on first use: compiling their patterns takes longer than an idle ingest."""

    name = "decisions"
    version = 5
    kinds = ALL_KINDS

    def __init__(self) -> None:
        self._started: DecisionFinder | None = None

    def read_events(self, events: Sequence[SessionEvent], context: Context) -> list[Finding]:
        finder = self._finder(context)
        for each in events:
            finder.add(each.event)
        return []

    def finish_session(self, context: Context) -> list[Finding]:
        return self._finder(context).findings()

    def read_note(self, note: ParsedNote, context: Context) -> list[Finding]:
        from engram_store.decisions.notes import note_decisions

        if context.entry.removed:
            return []
        return note_decisions(context.entry.id, note.version, note.outline, note.at)

    def read_chat(self, chat: SavedChat, context: Context) -> list[Finding]:
        finder = self._finder(context)
        for each in chat.recollections:
            if each.origin == "person":
                finder.add(Event(each.anchor, "prompt", each.at, each.text))
        return finder.findings()

    def _finder(self, context: Context) -> DecisionFinder:
        from engram_store.decisions.finder import DecisionFinder

        self._started = self._started or DecisionFinder(context.entry.id)
        return self._started

    @classmethod
    def save(cls, archive: Archive, derived: Sequence[Derived[Finding]]) -> None:
        for each in derived:
            archive.decisions.save_findings(each.entry.number, each.rows)
