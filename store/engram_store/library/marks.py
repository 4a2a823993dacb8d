"""The person's own titles and tags, and the open items that they closed."""

import re
import time
from collections import Counter
from collections.abc import Callable, Iterable
from contextlib import AbstractContextManager

from engram_store.errors import EngramError, NotFoundError
from engram_store.library.authored import AuthoredRecords
from engram_store.library.documents import Library
from engram_store.model.records import Document
from engram_store.model.work import ClosedItem, OwnTitle, Tags
from engram_store.text.checksum import checksum
from engram_store.text.plain import strip_controls

LONGEST_TITLE = 200
_TAG = re.compile(r"\w[^\s\"“”,]{0,59}")


def item_id(session_id: str, text: str) -> str:
    """The same after an append, a reindex or an import, so that `ClosedItem` keeps its item."""
    return checksum(f"{session_id} {text}")[:8]


class Marks:
    def __init__(
        self,
        authored: AuthoredRecords,
        library: Library,
        write_lock: Callable[[], AbstractContextManager[object]],
    ) -> None:
        self._authored = authored
        self._library = library
        self._write_lock = write_lock

    def tags(self, document: Document) -> tuple[str, ...]:
        """In alphabetical order."""
        stored = self._authored.get(Tags, document.id)
        return stored.names if stored else ()

    def tag_counts(self) -> Counter[str]:
        """How many documents have each tag."""
        tagged = (each for each in self._authored.all(Tags) if self._library.get(each.key))
        return Counter(name for each in tagged for name in each.names)

    def add_tags(self, document: Document, names: Iterable[str]) -> None:
        added = set(map(self._tag, names))
        with self._authored.writing():
            self._set_tags(document, added.union(self.tags(document)))

    def remove_tags(self, document: Document, names: Iterable[str]) -> None:
        removed = set(map(self._tag, names))
        with self._authored.writing():
            held = set(self.tags(document))
            if missing := removed - held:
                raise NotFoundError(f"It has no tag {min(missing)!r}. `engram tag list ID` shows its tags.")
            self._set_tags(document, held - removed)

    def rename(self, session: Document, title: str) -> None:
        """An empty title gives the session its automatic one again."""
        title = " ".join(strip_controls(title).split())
        if session.kind != "session":
            raise EngramError(f"That is a {session.kind}, and only a session can be renamed.")
        if len(title) > LONGEST_TITLE:
            raise EngramError(f"A title can have at most {LONGEST_TITLE} characters.")
        with self._write_lock():
            if title:
                self._authored.put(OwnTitle(key=session.id, sources=(session.id,), text=title))
            elif self._authored.get(OwnTitle, session.id):
                self._authored.remove(OwnTitle, session.id)

    def close_item(self, item_id: str, session: Document) -> None:
        self._authored.put(ClosedItem(key=item_id, sources=(session.id,), at=time.time()))

    def reopen_item(self, item_id: str) -> None:
        if not self._authored.get(ClosedItem, item_id):
            raise EngramError(
                f"{item_id} was not closed with `engram todo done`, so there is nothing to undo."
            )
        self._authored.remove(ClosedItem, item_id, purge=())

    def _set_tags(self, document: Document, names: set[str]) -> None:
        self._authored.put(Tags(key=document.id, sources=(document.id,), names=tuple(sorted(names))))

    def _tag(self, name: str) -> str:
        tag = name.strip().removeprefix("#")
        if self._authored.redact(tag) != tag:
            raise EngramError("That tag holds a secret or a control character. Choose another.")
        if not _TAG.fullmatch(tag):
            raise EngramError(
                f"{name!r} is not a valid tag. Use one word of up to 60 characters, such as needs-review."
            )
        return tag.casefold()
