"""The entities that each document mentions."""

from __future__ import annotations

from collections.abc import Sequence
from functools import partial
from typing import TYPE_CHECKING, Any

from engram_store.archive import Archive
from engram_store.derive.fact import ALL_KINDS, Context, Derived, Fact, ParsedNote, SavedChat, SessionEvent
from engram_store.derive.passages import title_passage
from engram_store.derive.titles import GivenTitle
from engram_store.model.records import MentionChanges, Passage

if TYPE_CHECKING:
    from engram_store.derive.entities.finder import Occurrences


class MentionsFact(Fact[MentionChanges]):
    """On resuming, what the state had collected moves to the archive, so the state stays small."""

    name = "mentions"
    version = 1
    kinds = ALL_KINDS

    def __init__(self) -> None:
        from engram_store.derive.entities.finder import MentionFinder

        self._finder = MentionFinder()
        self._title = GivenTitle()
        self._has_passages = False
        self._settled: Occurrences | None = None  # None unless it has resumed

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"_settled": None}

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state)
        self._settled = self._finder.hand_over()

    def read_events(self, events: Sequence[SessionEvent], context: Context) -> list[MentionChanges]:
        for each in events:
            self._title.add(each.event)
        passages = [passage for each in events for passage in each.passages]
        self._has_passages |= bool(passages)
        self._finder.add([each for each in passages if each.origin != "tool"], context.vocabulary)
        return []

    def finish_session(self, context: Context) -> list[MentionChanges]:
        """A title that was not given only repeats a prompt, and does not count."""
        entry, titles = context.entry, []
        if self._has_passages and (text := self._title.text()):
            titles = [title_passage(entry.number, entry.id, "assistant", 0.0, text)]
        if self._settled is None:
            return self._whole(titles, context)
        from engram_store.derive.entities.resuming import updated

        self._finder.add(titles, context.vocabulary)
        stored = partial(context.archive.mentions.occurrences, entry.number)
        return [updated(self._finder, self._settled, stored, context.vocabulary)]

    def read_note(self, note: ParsedNote, context: Context) -> list[MentionChanges]:
        return self._whole(note.passages, context)

    def read_chat(self, chat: SavedChat, context: Context) -> list[MentionChanges]:
        return self._whole(chat.passages, context)

    def _whole(self, last_passages: list[Passage], context: Context) -> list[MentionChanges]:
        self._finder.add(last_passages, context.vocabulary)
        return [MentionChanges(self._finder.mentions(context.vocabulary))]

    @classmethod
    def save(cls, archive: Archive, derived: Sequence[Derived[MentionChanges]]) -> None:
        for each in derived:
            [changes] = each.rows
            archive.mentions.replace(each.entry.number, changes.keys, changes.mentions)
            archive.mentions.save_occurrences(each.entry.number, changes.occurrences)
