"""The documents at one state of the archive, read only as far as they are asked for."""

import threading
from collections import defaultdict
from collections.abc import Collection, Mapping
from functools import cached_property

from engram_store.archive.documents import Documents
from engram_store.model.records import Document, Listing, Project, Scope


class Catalog:
    """What it returns is shared, so do not modify it. All but `numbered` have the newest first."""

    def __init__(self, documents: Documents, state: str) -> None:
        self.state = state
        self._documents = documents
        self._loading = threading.Lock()  # a screen's panes all ask at once, and one load serves them
        self._read: dict[int, Document] = {}
        self._all: list[Document] | None = None

    def numbered(self, numbers: Collection[int]) -> list[Document]:
        """Deleted notes included."""
        if missing := [each for each in numbers if each not in self._read]:
            self._read.update({each.number: each for each in self._documents.catalog(missing)})
        return [self._read[each] for each in numbers if each in self._read]

    def all(self) -> list[Document]:
        """Deleted notes included."""
        with self._loading:
            if self._all is None:
                documents = self._documents.catalog()
                self._read.update({each.number: each for each in documents})
                self._all = documents
            return self._all

    @cached_property
    def by_number(self) -> dict[int, Document]:
        return {each.number: each for each in self.all() if not each.removed}

    @cached_property
    def listings(self) -> Mapping[int, Listing]:
        if self._all is not None:
            return self.by_number
        return {each.number: each for each in self._documents.listings() if not each.removed}

    @cached_property
    def projects(self) -> list[Project]:
        members: dict[str, list[Listing]] = defaultdict(list)
        for each in sorted(self.listings.values(), key=lambda each: each.kind != "session"):
            if each.project_id:
                members[each.project_id].append(each)
        return list(map(_project, members.values()))


class ScopedCatalog(Catalog):
    def __init__(self, whole: Catalog, scope: Scope) -> None:
        super().__init__(whole._documents, whole.state)
        self._whole = whole
        self._scope = scope

    def numbered(self, numbers: Collection[int]) -> list[Document]:
        return self._shown(self._whole.numbered(numbers))

    def all(self) -> list[Document]:
        return self._shown(self._whole.all())

    @cached_property
    def listings(self) -> Mapping[int, Listing]:
        return {number: each for number, each in self._whole.listings.items() if self._scope.admits(each)}

    def _shown(self, documents: list[Document]) -> list[Document]:
        return [self._scope.shown(each) for each in documents if self._scope.admits(each)]


def _project(documents: list[Listing]) -> Project:
    latest, kinds = documents[0], [document.kind for document in documents]
    roots = tuple(dict.fromkeys(document.root for document in documents))
    return Project(
        latest.project_id,
        latest.project,
        roots,
        kinds.count("session"),
        kinds.count("note"),
        latest.ended,
        latest.project_short_name,
    )
