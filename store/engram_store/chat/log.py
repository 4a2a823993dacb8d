"""Save, list and delete conversations and their recollections."""

import os
import time
from collections.abc import Callable, Iterable
from contextlib import AbstractContextManager

from msgspec import Struct
from msgspec.structs import replace

from engram_store.archive import Archive
from engram_store.errors import NotFoundError
from engram_store.library.authored import AuthoredRecords
from engram_store.model.chats import Conversation, Recollection, Reply, Turn, conversation_of
from engram_store.model.ids import by_id_prefix
from engram_store.model.records import Place
from engram_store.text.plain import one_line

_TITLE_LENGTH = 70


class Exchange(Struct, frozen=True):
    """There is no reply if it was interrupted, or drew on something since forgotten."""

    turn: Turn
    reply: Reply | None = None


class Chats:
    """Saving a turn needs only the archive. A change to recollections waits its turn with ingests."""

    def __init__(
        self,
        archive: Archive,
        authored: AuthoredRecords,
        deriving: Callable[[], AbstractContextManager[None]],
    ) -> None:
        self._archive = archive
        self._authored = authored
        self._deriving = deriving

    def conversations(self) -> list[Conversation]:
        """The one last spoken in comes first."""
        return sorted(self._authored.all(Conversation), key=lambda each: -each.ended)

    def find(self, name: str) -> Conversation:
        """By its id or the start of it; "last" is the latest."""
        known = self.conversations()
        if name == "last" and known:
            return known[0]
        return by_id_prefix(name, {each.key: each for each in known}, "conversation", "engram chats")

    def exchanges(self, chat_id: str) -> list[Exchange]:
        replies = {reply.key: reply for reply in self._authored.all(Reply, chat_id)}
        turns = sorted(self._authored.all(Turn, chat_id), key=lambda turn: turn.key)
        return [Exchange(turn, replies.get(turn.key)) for turn in turns]

    def say(self, chat_id: str, text: str, told: str = "", project_id: str = "") -> Turn:
        """Add the person's message, to a new conversation if there is none with this id."""
        now = time.time()
        with self._authored.writing():
            conversation = self._authored.get(Conversation, chat_id) or self._new_conversation(
                now, project_id
            )
            chat_id = conversation.key
            position = len(self._authored.all(Turn, chat_id))
            # Two machines can continue one conversation, and their turns must not replace each other.
            key = f"{chat_id}.{position:05}-{os.urandom(2).hex()}"
            turn = self._authored.put(Turn(key=key, sources=(chat_id,), at=now, text=text, told=told))
            title = conversation.title or one_line(turn.text, _TITLE_LENGTH)
            self._authored.put(replace(conversation, title=title, ended=now))
        return turn

    def answer(self, reply: Reply) -> Reply:
        """Not kept if its turn was deleted, or a source forgotten, while it was being written."""
        with self._authored.writing():
            tombstones = self._archive.tombstones.load()
            forgotten = any(tombstones.holds("document", source) for source in reply.sources)
            if forgotten or not self._authored.get(Turn, reply.key):
                return reply
            return self._authored.put(
                replace(reply, sources=tuple(sorted({conversation_of(reply), *reply.sources})))
            )

    def delete(self, chat_id: str) -> None:
        """The conversation and all that was remembered from it."""
        with self._deriving(), self._authored.writing():
            for kind in (Recollection, Reply, Turn, Conversation):
                for record in self._authored.all(kind):
                    if chat_id in record.sources:
                        self._authored.remove(kind, record.key)

    def recollections(self, chat_id: str = "") -> list[Recollection]:
        """Newest first."""
        return sorted(self._authored.all(Recollection, chat_id), key=lambda each: (-each.at, each.key))

    def discard(self, key: str) -> None:
        """Delete a recollection. Its turns stay in the conversation, and are not consolidated again."""
        if not self._authored.get(Recollection, key):
            raise NotFoundError(f"There is no recollection {key!r}. `engram chats recollections` lists them.")
        with self._deriving():
            self._authored.remove(Recollection, key)

    def working_memory(self) -> list[Exchange]:
        """What is yet to be consolidated, from every conversation, oldest first."""
        turns = (turn for turn in self._authored.all(Turn) if not turn.consolidated)
        exchanges = (Exchange(turn, self._authored.get(Reply, turn.key)) for turn in turns)
        return [each for each in exchanges if each.reply or each.turn.told]

    def consolidate(
        self, exchanges: Iterable[Exchange], fresh: Iterable[Recollection], replaced: Iterable[Recollection]
    ) -> None:
        """All or nothing: nothing if another process has changed what the recollections were made from."""
        exchanges = list(exchanges)
        replaced = list(replaced)
        get = self._authored.get
        with self._deriving(), self._authored.writing():
            now = [(get(Turn, each.turn.key), get(Reply, each.turn.key)) for each in exchanges]
            if now != [(each.turn, each.reply) for each in exchanges]:
                return
            if [get(Recollection, each.key) for each in replaced] != replaced:
                return
            for old in replaced:
                self._authored.remove(Recollection, old.key, purge=())
            for record in (*fresh, *(replace(each.turn, consolidated=True) for each in exchanges)):
                self._authored.put(record)

    def _new_conversation(self, now: float, project_id: str) -> Conversation:
        key = f"chat-{os.urandom(5).hex()}"
        place = self._place(project_id)
        return Conversation(key=key, sources=(key,), title="", started=now, ended=now, place=place)

    def _place(self, project_id: str) -> Place | None:
        places = self._archive.places.in_use()
        members = self._archive.places.memberships()
        own = (number for number, member in members.items() if member.id == project_id)
        return next((places[number] for number in own if number in places), None)
