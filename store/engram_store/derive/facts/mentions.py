"""The entities that each document mentions."""

from collections.abc import Sequence

from engram_store.archive import Archive
from engram_store.derive.fact import ALL_KINDS, Context, Derived, Fact, ParsedNote, SavedChat, SessionEvent
from engram_store.derive.passages import title_passage
from engram_store.derive.titles import GivenTitle
from engram_store.model.records import Mention


class MentionsFact(Fact[Mention]):
    name = "mentions"
    version = 1
    kinds = ALL_KINDS

    def __init__(self) -> None:
        from engram_store.derive.entities.finder import MentionFinder

        self._finder = MentionFinder()
        self._title = GivenTitle()
        self._has_passages = False

    def read_events(self, events: Sequence[SessionEvent], context: Context) -> list[Mention]:
        for each in events:
            self._title.add(each.event)
        passages = [passage for each in events for passage in each.passages]
        self._has_passages |= bool(passages)
        self._finder.add([each for each in passages if each.origin != "tool"], context.vocabulary)
        return []

    def finish_session(self, context: Context) -> list[Mention]:
        """A title that was not given only repeats a prompt, and does not count."""
        if self._has_passages and (text := self._title.text()):
            title = title_passage(context.entry.number, context.entry.id, "assistant", 0.0, text)
            self._finder.add([title], context.vocabulary)
        return self._finder.mentions(context.vocabulary)

    def read_note(self, note: ParsedNote, context: Context) -> list[Mention]:
        self._finder.add(note.passages, context.vocabulary)
        return self._finder.mentions(context.vocabulary)

    def read_chat(self, chat: SavedChat, context: Context) -> list[Mention]:
        self._finder.add(chat.passages, context.vocabulary)
        return self._finder.mentions(context.vocabulary)

    @classmethod
    def save(cls, archive: Archive, derived: Sequence[Derived[Mention]]) -> None:
        for each in derived:
            archive.digests.save_mentions(each.entry.number, each.rows)
