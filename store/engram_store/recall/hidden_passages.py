"""The edits and reads of excluded files, in sessions that are themselves in scope."""

import posixpath
from functools import lru_cache

from engram_store.archive import Archive
from engram_store.archive.postings import Postings
from engram_store.model.exclusions import Hidden
from engram_store.model.paths import portable
from engram_store.model.records import Document
from engram_store.model.refs import PIECE_BITS


def hidden_passages(archive: Archive, document: Document, hidden: Hidden) -> list[int]:
    """Their ids. Only the first piece of an action names its file."""
    if not hidden.exclusions or document.kind != "session":
        return []
    pieces = Postings(archive.database).file_actions(document.number)
    actions = {
        passage >> PIECE_BITS
        for passage, path in pieces
        if path and _is_hidden(hidden, posixpath.join(document.checkout or document.cwd, portable(path)))
    }
    return [passage for passage, _ in pieces if passage >> PIECE_BITS in actions]


@lru_cache(4096)
def _is_hidden(hidden: Hidden, path: str) -> bool:
    """Cached, since it resolves links on disk."""
    return hidden.covers_path(path)
