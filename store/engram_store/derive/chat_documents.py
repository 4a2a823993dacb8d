"""Which conversations are documents of the archive."""

from collections import defaultdict

from engram_store.archive import Archive
from engram_store.archive.documents import Entry
from engram_store.model.chats import Conversation, Recollection, conversation_of


def sync_chats(archive: Archive) -> None:
    """Keep a document for each conversation with recollections, however these came or went."""
    wanted: defaultdict[str, set[str]] = defaultdict(set)
    for recollection in archive.authored.all(Recollection):
        wanted[conversation_of(recollection)].add(recollection.ref)
    entries = {entry.id: entry for entry in archive.documents.entries("chat")}
    for chat_id in sorted(wanted.keys() | entries.keys()):
        conversation = archive.authored.get(Conversation, chat_id)
        refs = wanted[chat_id] if conversation else set()
        entry = entries.get(chat_id)
        if refs != ({passage.ref for passage in archive.passages.of(entry.number)} if entry else set()):
            place = archive.places.add(conversation.place) if conversation and conversation.place else None
            archive.documents.save(Entry(chat_id, "chat", place=place, removed=not refs))
