"""What a fact is: one thing derived from each document, with its own rows, version and resumable state."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING, Any, ClassVar, Generic, TypeVar

from msgspec import Struct

from engram_store.archive import Archive
from engram_store.archive.documents import Entry
from engram_store.model.chats import Conversation, Recollection
from engram_store.model.records import DocumentKind, Event, NoteVersion, Outline, Passage

if TYPE_CHECKING:
    from engram_store.derive.entities.vocabulary import Vocabulary

Row = TypeVar("Row")


class Context(Struct, frozen=True):
    """The document that is being derived, and what a fact may look up."""

    entry: Entry
    archive: Archive
    vocabulary: Vocabulary
    next_event: int = 0  # for a fact that resumes: events with a lower id are as it last read them


class SessionEvent(Struct, gc=False):
    """An event with the passages cut from it, whose `ref` cites it. Usage and titles have none."""

    id: int
    event: Event
    passages: list[Passage]


class ParsedNote(Struct, frozen=True):
    """A note's current version. A deleted note has no passages."""

    version: NoteVersion
    outline: Outline
    at: float
    passages: list[Passage]


class SavedChat(Struct, frozen=True):
    """A conversation's recollections, oldest first, with a passage for each. A deleted one has none."""

    conversation: Conversation | None
    recollections: list[Recollection]
    passages: list[Passage]


class Derived(Struct, Generic[Row]):
    """A fact's rows for one document. They follow the first `kept` that are stored, and replace the rest."""

    entry: Entry
    kept: int
    rows: list[Row]


class Fact(Generic[Row]):
    """Each document gets an instance of its own. Override the methods that apply; all return rows.

    The instance's attributes are its state. That is pickled between appends to a session, so it should be
    small, and may hold only plain data and engram's own records. A row must not change once it is returned.
    """

    name: ClassVar[str]
    version: ClassVar[int]  # raise it with any change to the rows, the state, or how they are made
    kinds: ClassVar[frozenset[DocumentKind]] = frozenset({"session"})
    saves_early: ClassVar[bool] = False  # whether `save` may be given a huge session's rows in parts

    def read_events(self, events: Sequence[SessionEvent], context: Context) -> Iterable[Row]:
        """The next of a session's own events, in order. Each comes once, but a title may come again."""
        return ()

    def finish_session(self, context: Context) -> Iterable[Row]:
        """The rows that depend on the whole session so far. An append replaces them."""
        return ()

    def read_note(self, note: ParsedNote, context: Context) -> Iterable[Row]:
        return ()

    def read_chat(self, chat: SavedChat, context: Context) -> Iterable[Row]:
        return ()

    @classmethod
    def save(cls, archive: Archive, derived: Sequence[Derived[Any]]) -> None:
        """Runs inside a transaction. Only a fact whose rows are not `FactRow`s overrides this."""
        archive.facts.replace_rows(cls.name, [(each.entry.number, each.kept, each.rows) for each in derived])

    @classmethod
    def prepare_version(cls, archive: Archive) -> None:
        """Runs once, inside a transaction, before a new version of the fact is derived."""


ALL_KINDS: frozenset[DocumentKind] = frozenset({"session", "note", "chat"})
