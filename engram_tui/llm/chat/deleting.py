"""Delete what was said to the chat, from the archive and from the wikis that quote it."""

from engram_store.memory import Memory


def delete_from_chats(memory: Memory, key: str) -> list[str]:
    """A recollection, or a conversation with all of its own. Returns a warning for each wiki out of reach."""
    memory.chats.discard(key) if "." in key else memory.chats.delete(key)
    return memory.upkeep.wiki_problems()
