"""The passages that one scope may see, as arrays. The rest of recall names a passage by its index here."""

from collections.abc import Iterable

import numpy as np
from numpy.typing import NDArray

from engram_store.archive.postings import ROLE_BITS, ROLES
from engram_store.library.documents import Library
from engram_store.model.records import Document, Listing
from engram_store.model.refs import LANE_SHIFT, Lane
from engram_store.recall.arrays import Flags, Floats, Integers, locate, ranges
from engram_store.text.plain import fold

Sizes = NDArray[np.uint16]

_CONVERSATION = 5  # prompts
_LARGEST_SIZE = (1 << 16) - 1  # characters


class Corpus:
    """Passages stand in the order of their ids: by document, then title, prose and tool traffic."""

    def __init__(
        self,
        library: Library,
        documents: list[Listing],
        is_published: Flags,
        counts: Integers,
        ids: Integers,
        shapes: Integers,
    ) -> None:
        """`counts` has the number of each document's passages, and `shapes` is as in `Postings.outline`."""
        self._library = library
        self.documents = documents
        self.numbers = np.array([document.number for document in documents], np.int64)
        self.is_published = is_published  # for each document: whether the graph has just these passages of it
        self.ids = ids
        self.roles = shapes.astype(np.int8) & (1 << ROLE_BITS) - 1
        self.sizes: Sizes = (shapes >> ROLE_BITS).clip(max=_LARGEST_SIZE).astype(np.uint16)
        self.counts = counts
        self.starts = np.cumsum(self.counts) - self.counts
        self.owners = np.repeat(np.arange(len(documents), dtype=np.int32), self.counts)
        self.is_note = np.array([document.kind == "note" for document in documents], bool)
        self.is_chat = np.array([document.kind == "chat" for document in documents], bool)
        # Talk is a session with no tool calls, which would stand last. A conversation is long talk.
        ends_in_prose = (ids[self.starts + counts - 1] >> LANE_SHIFT & 3) != Lane.TOOL
        self.is_talk = ends_in_prose & ~self.is_note & ~self.is_chat
        is_long = np.array([document.prompts >= _CONVERSATION for document in documents], bool)
        self.is_conversation = self.is_talk & is_long
        self.own_answers = np.flatnonzero(self.roles == ROLES.index("own answer"))
        in_chats = ranges(self.starts[self.is_chat], counts[self.is_chat])
        self.saved_facts = in_chats[self.has_role("person", in_chats)]
        # A note or chat of no project belongs to every project.
        self.is_shared = np.array([not each.project and each.kind != "session" for each in documents], bool)
        keys = {name: _project_key(name) for name in {document.project_short_name for document in documents}}
        self.project_numbers = {key: number for number, key in enumerate(sorted(set(keys.values())))}
        self.projects = np.array(
            [self.project_numbers[keys[each.project_short_name]] for each in documents], np.int64
        )

    def __len__(self) -> int:
        return len(self.ids)

    def indices(self, ids: Iterable[int]) -> Integers:
        """Without the passages that are out of scope."""
        return locate(self.ids, np.fromiter(ids, np.int64))[0]

    def has_role(self, role: str, indices: Integers) -> Flags:
        wanted: Flags = self.roles[indices] == ROLES.index(role)
        return wanted

    def document_at(self, position: int) -> Document:
        number = int(self.numbers[self.owners[position]])
        return self._library.numbered([number])[number]

    def span(self, owner: int) -> slice:
        """The indices of a document's passages."""
        return slice(self.starts[owner], self.starts[owner] + self.counts[owner])

    def openings(self, owners: Integers) -> Integers:
        """Each document's first passage after its title."""
        starts = self.starts[owners]
        return np.where(self.has_role("title", starts) & (self.counts[owners] > 1), starts + 1, starts)

    def best(self, scores: Floats) -> Floats:
        """For each document, the highest score among its passages."""
        return np.maximum.reduceat(scores, self.starts)

    def total(self, values: Floats) -> Floats:
        """For each document, the sum over its passages."""
        return np.add.reduceat(values, self.starts)

    def total_at(self, indices: Integers, values: Floats) -> Floats:
        """Like `total`, of values for these passages alone. The indices ascend."""
        starts = np.searchsorted(indices, self.starts.astype(indices.dtype))
        has_any = np.diff(starts, append=len(indices)) > 0
        totals = np.zeros(len(starts), np.float32)
        totals[has_any] = np.add.reduceat(values, starts[has_any])
        return totals


def role_weights(weights: dict[str, float]) -> Floats:
    """A table to look `Corpus.roles` up in. A role that is not named weighs 1."""
    return np.array([weights.get(role, 1.0) for role in ROLES], np.float32)


def _project_key(short_name: str) -> str:
    """Clones such as "git-sync" and "gitsync" are one project to someone who asks."""
    return "".join(filter(str.isalnum, fold(short_name)))
