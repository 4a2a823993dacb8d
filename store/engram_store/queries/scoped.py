"""What a query reads from: memory cut down to one scope. Each part is imported when it is first used."""

from __future__ import annotations

from collections.abc import Callable, Collection
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Protocol

from msgspec import Struct
from msgspec.structs import replace

from engram_store.archive import Archive
from engram_store.library.documents import Library
from engram_store.model.records import Document, DocumentKind, Scope

if TYPE_CHECKING:
    from engram_store.archive.facts import RowType
    from engram_store.decisions.service import Decisions
    from engram_store.graph import Graph
    from engram_store.graph.dashboard import Selection
    from engram_store.library.authored import AuthoredRecords
    from engram_store.model.decisions import Decision, Episode, RelevantDecisions
    from engram_store.model.settings import PriceSettings, Settings
    from engram_store.queries.entities import Entities
    from engram_store.queries.files import Files
    from engram_store.queries.latest import Latest
    from engram_store.queries.mentions import Mentions
    from engram_store.queries.overview import Overview
    from engram_store.queries.related import Relations
    from engram_store.recall.recall import Recall
    from engram_store.recall.results import Recalled
    from engram_store.recall.search import Order, Results, Search


class Definition(Protocol):
    """What the wiki, which lies above the queries, has written on an entity."""

    author: str

    @property
    def plain_definition(self) -> str: ...


class Parts(Struct, frozen=True):
    """The unscoped parts of the store. Those that are costly to import come as functions."""

    archive: Archive
    library: Library
    authored: Callable[[], AuthoredRecords]
    graph: Callable[[], Graph]
    search: Callable[[], Search]
    recall: Callable[[], Recall]
    decisions: Callable[[], Decisions]
    definition: Callable[[str, Scope], Definition | None]
    update_facts: Callable[[], None]
    settings: Callable[[], Settings]


class ScopedMemory:
    """Nothing outside the scope can be reached from here, so a query need not check consent or exclusions.

    Cheap to make. Make one for each request, so that it follows the settings.
    """

    def __init__(self, parts: Parts, scope: Scope, folder: Path | None = None) -> None:
        self._parts = parts
        self._folder = folder
        self.scope = scope
        self.library = parts.library.within(scope)

    @property
    def folder(self) -> Path:
        """The asker's working directory, against which relative paths are resolved."""
        return self._folder or Path.cwd()

    @property
    def hides_sessions(self) -> bool:
        return "session" not in self.scope.kinds

    @property
    def end_of_history(self) -> float:
        """When the latest session of any scope ended, so that a thing has one age in all of them."""
        return next((each.ended for each in self._parts.library.newest("session")), 0)

    @property
    def project_roots(self) -> set[tuple[str, str]]:
        """Each project's id with each of its roots. No document is read, so some may have none in scope."""
        members = self._parts.archive.places.memberships().values()
        return {(each.id, each.root) for each in members if self.scope.admits_project(each.id)}

    @property
    def price_overrides(self) -> dict[str, PriceSettings]:
        return self._parts.settings().prices

    def narrowed(
        self, project: str | None = None, kind: DocumentKind | None = None, document: Document | None = None
    ) -> ScopedMemory:
        """To a project (by name, id or path), a kind or one document. It can never widen the scope."""
        scope = self.scope
        if project:
            # A project keeps its name when only its sessions are hidden.
            library = self._parts.library.within(replace(scope, kinds=Scope().kinds))
            scope = replace(scope, project_id=library.project(project).id)
        if kind:
            scope = replace(scope, kinds=scope.kinds & {kind})
        if document:
            is_listed = document in self.library.numbered([document.number]).values()
            scope = replace(
                scope, document_id=document.id if is_listed else self.library.find(document.id).id
            )
        return ScopedMemory(self._parts, scope, self._folder)

    def among(self, project_ids: set[str]) -> ScopedMemory:
        """Without the sessions of any other project."""
        if len(project_ids) == 1:
            return self.narrowed(min(project_ids))
        hidden = self.scope.hidden
        others = {each.project_id for each in self.library.listings().values() if each.kind == "session"}
        others -= project_ids
        scope = replace(self.scope, hidden=replace(hidden, projects=hidden.projects | others))
        return ScopedMemory(self._parts, scope, self._folder)

    def search(self, text: str, limit: int, order: Order = "relevance", messages: bool = False) -> Results:
        return self._parts.search()(text, limit, self.scope, order, messages)

    def recall(self, question: str, limit: int) -> Recalled:
        return self._parts.recall()(question, self.scope, limit)

    def decisions(self, about: str = "", since: float = 0, dismissed: bool = False) -> list[Decision]:
        """Newest first."""
        return self._parts.decisions().find(self.scope, about, since, dismissed=dismissed)

    def standing_decisions(self, since: float = 0) -> list[Decision]:
        return self._parts.decisions().standing(self.scope, since)

    def episode(self, decision_id: str) -> Episode:
        decisions = self._parts.decisions()
        return decisions.episode(decisions.get(decision_id, self.scope), self.scope)

    def decision_context(self, text: str, budget: int, limit: int) -> RelevantDecisions:
        return self._parts.decisions().context(text, self.scope, budget, limit)

    def definition(self, entity_key: str) -> Definition | None:
        return self._parts.definition(entity_key, self.scope)

    def fact_rows(
        self,
        row_type: type[RowType],
        key: str | list[str] | None = None,
        since: float | None = None,
        until: float | None = None,
        documents: list[Document] | None = None,
        project_ids: Collection[str] | None = None,
    ) -> list[tuple[Document, RowType]]:
        """Oldest first, each with its document. A fact that is new or has changed is derived first."""
        self._parts.update_facts()
        numbers = None if documents is None else {each.number for each in documents}
        if numbers is None and self.scope.document_id:
            numbers = {each.number for each in [self.library.get(self.scope.document_id)] if each}
        if project_ids is None and self.scope.project_id:
            project_ids = self.scope.project_id, ""
        rows = self._parts.archive.facts.rows(row_type, numbers, key, since, until, project_ids)
        if calls := self.scope.hidden.call_keys:
            rows = [(number, row) for number, row in rows if row.event_key not in calls]
        visible = self.library.numbered({number for number, _ in rows})
        return [(visible[number], row) for number, row in rows if number in visible]

    @cached_property
    def overview(self) -> Overview:
        from engram_store.queries.overview import Overview

        return Overview(self._parts.graph(), self.library, self._selection)

    @cached_property
    def entities(self) -> Entities:
        from engram_store.queries.entities import Entities

        return Entities(self._parts.graph(), self.library, self._parts.authored(), self._selection)

    @cached_property
    def files(self) -> Files:
        from engram_store.queries.files import Files

        return Files(self._parts.graph(), self.library, self._selection)

    @cached_property
    def relations(self) -> Relations:
        from engram_store.queries.related import Relations

        return Relations(self._parts.graph(), self.library)

    @cached_property
    def latest(self) -> Latest:
        from engram_store.queries.latest import Latest

        return Latest(self._parts.archive, self.library)

    @cached_property
    def mentions(self) -> Mentions:
        from engram_store.queries.mentions import Mentions

        return Mentions(self._parts.archive, self.library, self.scope)

    def _selection(self) -> Selection:
        """The scope in the graph's terms."""
        from engram_store.graph.dashboard import Selection

        library = self._parts.library
        visible = library.within(replace(self.scope, project_id=None))
        hidden = () if visible is library else library.listings().keys() - visible.listings()
        return Selection(self.scope.project_id or "", tuple(sorted(hidden)))
