"""The edits, reads and commands that touch excluded files, in sessions that are themselves in scope."""

import posixpath
from collections.abc import Iterable
from functools import lru_cache

from engram_store.archive import Archive
from engram_store.archive.postings import Postings
from engram_store.model.exclusions import Hidden
from engram_store.model.paths import portable
from engram_store.model.records import Document
from engram_store.model.refs import PIECE_BITS, Lane, event_of, lane_of


def with_hidden_files(archive: Archive, documents: Iterable[Document], hidden: Hidden) -> set[int]:
    """The numbers of the documents that may have hidden passages. It reads none of them."""
    files = archive.digests.files()
    return {
        each.number
        for each in documents
        if each.number in hidden.callers
        or (
            each.kind == "session"
            and any(_is_hidden(hidden, _folder(each), path) for path in files.get(each.number, ()))
        )
    }


def hidden_passages(archive: Archive, document: Document, hidden: Hidden) -> list[int]:
    """Their ids. Only the first piece of an action names its file."""
    if not hidden.exclusions or document.kind != "session":
        return []
    pieces = Postings(archive.database).file_actions(document.number)
    actions = {
        passage >> PIECE_BITS
        for passage, path in pieces
        if path and _is_hidden(hidden, _folder(document), path)
    }
    passages = [passage for passage, _ in pieces if passage >> PIECE_BITS in actions]
    if document.number in hidden.callers:
        ids = archive.passages.ids_of(document.number)
        passages += [each for each in ids if lane_of(each) == Lane.TOOL and event_of(each) in hidden.call_ids]
    return passages


def _folder(session: Document) -> str:
    return session.checkout or session.cwd


@lru_cache(1 << 15)
def _is_hidden(hidden: Hidden, folder: str, path: str) -> bool:
    """Cached, since it resolves links on disk."""
    return hidden.covers_path(posixpath.join(folder, portable(path)))
