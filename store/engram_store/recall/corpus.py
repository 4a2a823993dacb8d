"""The passages that one scope may see, as arrays. The rest of recall names a passage by its index here."""

from collections.abc import Iterable

import numpy as np

from engram_store.archive import Archive
from engram_store.archive.postings import ROLE_BITS, ROLES, Postings
from engram_store.model.exclusions import Hidden
from engram_store.model.records import Document
from engram_store.recall.arrays import Floats, Integers, locate
from engram_store.recall.hidden_passages import hidden_passages
from engram_store.text.plain import fold


class Corpus:
    """Passages stand in the order of their ids: by document, then title, prose and tool traffic."""

    def __init__(self, documents: list[Document], outlines: list[Integers]) -> None:
        self.documents = documents
        self.numbers = np.array([document.number for document in documents], np.int64)
        self.ids, shapes = (
            np.concatenate([np.zeros(0, np.int64), *(outline[row] for outline in outlines)]) for row in (0, 1)
        )
        self.sizes = (shapes >> ROLE_BITS).astype(np.float32)
        self.roles = (shapes & (1 << ROLE_BITS) - 1).astype(np.int8)
        self.counts = np.array([outline.shape[1] for outline in outlines], np.int64)
        self.starts = np.cumsum(self.counts) - self.counts
        self.owners = np.repeat(np.arange(len(documents), dtype=np.int32), self.counts)
        self.is_note = np.array([document.kind == "note" for document in documents], bool)
        self.is_chat = np.array([document.kind == "chat" for document in documents], bool)
        self.is_own_answer = self.roles == ROLES.index("own answer")
        self.own_answers = np.flatnonzero(self.is_own_answer)
        self.saved_facts = np.flatnonzero((self.roles == ROLES.index("person")) & self.is_chat[self.owners])
        self.is_title = self.roles == ROLES.index("title")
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

    def document_at(self, position: int) -> Document:
        return self.documents[int(self.owners[position])]

    def span(self, owner: int) -> slice:
        """The indices of a document's passages."""
        return slice(self.starts[owner], self.starts[owner] + self.counts[owner])

    def openings(self, owners: Integers) -> Integers:
        """Each document's first passage after its title."""
        starts = self.starts[owners]
        return np.where(self.is_title[starts] & (self.counts[owners] > 1), starts + 1, starts)

    def best(self, scores: Floats) -> Floats:
        """For each document, the highest score among its passages."""
        return np.maximum.reduceat(scores, self.starts)

    def total(self, values: Floats) -> Floats:
        """For each document, the sum over its passages."""
        return np.add.reduceat(values, self.starts)

    def by_role(self, weights: dict[str, float]) -> Floats:
        table = np.array([weights.get(role, 1.0) for role in ROLES], np.float32)
        by_passage: Floats = table[self.roles]
        return by_passage


def _project_key(short_name: str) -> str:
    """Clones such as "git-sync" and "gitsync" are one project to someone who asks."""
    return "".join(filter(str.isalnum, fold(short_name)))


class Outlines:
    """Reads a document's passages again only when it has changed."""

    def __init__(self, archive: Archive) -> None:
        self._archive = archive
        self._postings = Postings(archive.database)
        self._made_for = "", Hidden()
        self._read: dict[int, tuple[Document, Integers]] = {}

    def corpus(self, documents: Iterable[Document], hidden: Hidden) -> Corpus:
        if self._made_for != (made_for := (self._archive.epoch, hidden)):
            self._made_for, self._read = made_for, {}
        ordered = sorted(documents, key=lambda each: each.number)
        pairs = [(each, self._outline(each, hidden)) for each in ordered]
        filled = [(document, outline) for document, outline in pairs if outline.size]
        return Corpus([document for document, _ in filled], [outline for _, outline in filled])

    def _outline(self, document: Document, hidden: Hidden) -> Integers:
        known = self._read.get(document.number)
        if known is None or known[0] != document:
            outline = np.array(self._postings.outline(document.number), np.int64)
            if excluded := hidden_passages(self._archive, document, hidden):
                outline = outline[:, ~np.isin(outline[0], excluded)]
            known = self._read[document.number] = document, outline
        return known[1]
