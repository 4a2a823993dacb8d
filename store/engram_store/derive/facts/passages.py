"""The passages of each document, and the text index over them."""

from collections.abc import Iterator, Sequence

from msgspec import Struct

from engram_store.archive import Archive
from engram_store.archive.passages import IndexedPassage, indexed
from engram_store.derive.fact import ALL_KINDS, Context, Derived, Fact, ParsedNote, SavedChat, SessionEvent
from engram_store.model.records import Passage
from engram_store.model.refs import Lane, event_of, first_id


class RemovedPassage(Struct):
    id: int


class PassagesFact(Fact[IndexedPassage | RemovedPassage]):
    """Only a passage that differs from the stored one is written, so the others keep their embeddings.

    A document's title passage belongs to its digest.
    """

    name = "passages"
    version = 1  # other facts hold passage ids: raise all versions when the text is cut differently
    kinds = ALL_KINDS
    saves_early = True

    def __init__(self) -> None:
        self._ids: list[int] = []  # of the passages read, less those that can no longer change

    def read_events(self, events: Sequence[SessionEvent], context: Context) -> list[IndexedPassage]:
        if context.next_event:
            self._ids = [each for each in self._ids if event_of(each) >= context.next_event]
        return self._changed([passage for each in events for passage in each.passages], context)

    def finish_session(self, context: Context) -> list[RemovedPassage]:
        return self._removed(context)

    def read_note(self, note: ParsedNote, context: Context) -> Iterator[IndexedPassage | RemovedPassage]:
        yield from self._changed(note.passages, context)
        yield from self._removed(context)

    def read_chat(self, chat: SavedChat, context: Context) -> Iterator[IndexedPassage | RemovedPassage]:
        yield from self._changed(chat.passages, context)
        yield from self._removed(context)

    def _changed(self, passages: list[Passage], context: Context) -> list[IndexedPassage]:
        self._ids += [passage.id for passage in passages]
        return list(map(indexed, context.archive.passages.differing(passages)))

    def _removed(self, context: Context) -> list[RemovedPassage]:
        stored: set[int] = set()
        for lane in (Lane.PROSE, Lane.TOOL):
            start = first_id(context.entry.number, lane)
            end = first_id(context.entry.number, lane + 1) - 1
            stored |= context.archive.passages.ids_between(start | context.next_event, end)
        return list(map(RemovedPassage, stored.difference(self._ids)))

    @classmethod
    def save(cls, archive: Archive, derived: Sequence[Derived[IndexedPassage | RemovedPassage]]) -> None:
        rows = [row for each in derived for row in each.rows]
        archive.passages.remove(row.id for row in rows if isinstance(row, RemovedPassage))
        archive.passages.put(row for row in rows if isinstance(row, IndexedPassage))

    @classmethod
    def prepare_version(cls, archive: Archive) -> None:
        archive.passages.rebuild_index()
