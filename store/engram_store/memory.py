"""Memory, the one entry point to the store. Each part is imported when it is first asked for."""

from __future__ import annotations

from contextlib import suppress
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Self

from engram_store.archive import Archive
from engram_store.home import BusyError, Home
from engram_store.library.documents import Library
from engram_store.library.hidden import HiddenFinder
from engram_store.model.exclusions import Exclusions, Hidden
from engram_store.model.records import DocumentKind, Scope
from engram_store.model.settings import Settings, load_exclusions, load_settings
from engram_store.queries.scoped import Parts, ScopedMemory
from engram_store.text.checksum import checksum

if TYPE_CHECKING:
    from engram_store.audit import Auditor
    from engram_store.chat.log import Chats
    from engram_store.chat.service import ChatService
    from engram_store.decisions.service import Decisions
    from engram_store.graph import Graph
    from engram_store.ingest.run import Ingest
    from engram_store.ingest.saved_notes import SavedNotes
    from engram_store.library.authored import AuthoredRecords
    from engram_store.library.marks import Marks
    from engram_store.library.pins import Pins
    from engram_store.library.terms import Terms
    from engram_store.recall.recall import Recall
    from engram_store.recall.search import Search
    from engram_store.recall.semantic import Semantic
    from engram_store.redact.redactor import Redactor
    from engram_store.upkeep.service import Upkeep
    from engram_store.wiki.compile.compiler import WikiCompiler
    from engram_store.wiki.service import Wiki


class Memory:
    """Safe to share between threads, and any number of processes may have one open."""

    def __init__(self, home: Home | None = None, catch_up: bool = True) -> None:
        """After an upgrade, `catch_up` waits until all is derived again, which a hook has no time for."""
        self.home = home or Home.locate()
        self._archive = Archive(self.home)
        self.library = Library(self._archive)
        self._hidden = HiddenFinder(self._archive)
        self._may_wait = catch_up
        if catch_up and (self._archive.is_outdated() or self._archive.needs_redaction()):
            self.ingest.catch_up()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def close(self) -> None:
        for part in ("recall", "chat"):  # they hold mapped files, which Windows would refuse to delete
            vars(self).pop(part, None)
        if "_graph" in vars(self):
            self._graph.close()
        self._archive.close()

    @property
    def settings(self) -> Settings:
        """Read afresh each time, so that a running process obeys a switch at once."""
        return load_settings(self.home.config)

    @property
    def is_outdated(self) -> bool:
        """Whether history is incomplete after an upgrade. Only ever true without `catch_up`."""
        return self._archive.is_outdated()

    @property
    def state(self) -> str:
        """Changes whenever the archive's content does, and again when the graph has followed."""
        return f"{self._archive.state} {self._graph.published_state()}"

    def scope(self, kind: DocumentKind | None = None, project_id: str = "", document_id: str = "") -> Scope:
        """What recall, chat and agents may see. It obeys `sessions.retrieval` and the exclusions."""
        settings = self.settings
        kinds = frozenset({kind}) if kind else Scope().kinds
        if settings.sessions.retrieval is False:
            kinds &= {"note"}  # a chat can repeat what a session said
        hidden = self._hidden.find(Exclusions.of(settings.exclude.projects, settings.exclude.paths))
        return Scope(kinds, project_id or None, document_id or None, hidden)

    def hidden_by(self, exclusions: Exclusions) -> Hidden:
        """What these would hide, whatever the settings say."""
        return self._hidden.find(exclusions)

    def within(self, scope: Scope, folder: Path | None = None) -> ScopedMemory:
        """What a query runs on. For recall, the chat or an agent, the scope comes from `scope()`."""
        return ScopedMemory(self._parts, scope, folder)

    def browse(self, project_id: str = "") -> ScopedMemory:
        """For the person's own eyes only: it ignores `sessions.retrieval` and the exclusions."""
        return self.within(Scope(project_id=project_id or None))

    def redactor(self) -> Redactor:
        """With today's rules, the person's own among them."""
        from engram_store.redact.redactor import Redactor

        return Redactor(self.settings.redaction.patterns)

    def redacted_if_due(self, text: str) -> str:
        """For a hook, which has no time to wait until an upgrade's new rules have reached the archive."""
        if not self._archive.needs_redaction():
            return text
        from engram_store.redact.redactor import Redactor

        return Redactor(keep_length=True).redact(text)

    @cached_property
    def search(self) -> Search:
        from engram_store.recall.search import Search

        return Search(self._archive, self.library)

    @cached_property
    def ingest(self) -> Ingest:
        from engram_store.ingest.run import Ingest

        return Ingest(self._archive, self._graph, lambda: self.settings, self._after_write)

    @cached_property
    def authored(self) -> AuthoredRecords:
        from engram_store.library.authored import AuthoredRecords

        return AuthoredRecords(self._archive, lambda: self.redactor().redact, self._catch_up)

    @cached_property
    def recall(self) -> Recall:
        from engram_store.recall.recall import Recall

        return Recall(self._archive, self._graph, self.library, lambda: self.settings)

    @cached_property
    def terms(self) -> Terms:
        from engram_store.library.terms import Terms

        return Terms(self.authored, self.ingest.writing, lambda name: self.browse().entities.get(name))

    @cached_property
    def marks(self) -> Marks:
        from engram_store.library.marks import Marks

        return Marks(self.authored, self.library, self.ingest.writing)

    @cached_property
    def chats(self) -> Chats:
        from engram_store.chat.log import Chats

        return Chats(self._archive, self.authored, lambda: self.ingest.writing(timeout=5))

    @cached_property
    def chat(self) -> ChatService:
        from engram_store.chat.evidence import EvidenceGatherer
        from engram_store.chat.service import ChatService

        gatherer = EvidenceGatherer(self.library, self.recall, self.decisions)
        return ChatService(
            gatherer, self.within, self.chats, lambda: self.settings, lambda: self.redactor().redact
        )

    @cached_property
    def semantic(self) -> Semantic:
        from engram_store.recall.semantic import Semantic

        return Semantic(self._archive, lambda: self.settings)

    @cached_property
    def pins(self) -> Pins:
        from engram_store.library.pins import Pins

        return Pins(self.authored, self.library, self._hidden_from_pins)

    def _hidden_from_pins(self) -> Hidden:
        exclude = load_exclusions(self.home.config)
        return self._hidden.find(Exclusions.of(exclude.projects, exclude.paths))

    @cached_property
    def wiki(self) -> Wiki:
        from engram_store.wiki.service import Wiki

        return Wiki(self._archive, self.library, self.authored, self.decisions, self.within)

    @cached_property
    def wiki_compiler(self) -> WikiCompiler:
        from engram_store.wiki.compile.compiler import WikiCompiler

        return WikiCompiler(
            self.home, self.library, self.wiki, lambda project: self.scope(project_id=project)
        )

    @cached_property
    def audit(self) -> Auditor:
        from engram_store.audit import Auditor
        from engram_store.audit.dismissals import Dismissals
        from engram_store.audit.stale import WorkHistory

        return Auditor(WorkHistory(self.library, self.search, self.decisions), Dismissals(self.authored))

    @cached_property
    def saved_notes(self) -> SavedNotes:
        from engram_store.ingest.saved_notes import SavedNotes

        return SavedNotes(self._archive, self.ingest, lambda: self.settings)

    @cached_property
    def upkeep(self) -> Upkeep:
        from engram_store.upkeep.service import Upkeep

        return Upkeep(self._archive, self._graph, self.library, self.ingest, lambda: self.settings)

    @cached_property
    def decisions(self) -> Decisions:
        from engram_store.decisions.service import Decisions

        return Decisions(
            self._archive,
            self.library,
            self.authored,
            write_lock=lambda: self.ingest.writing(),
            graph=lambda: self._graph,
            semantic=lambda: self.semantic if self.settings.semantic.enabled else None,
        )

    @cached_property
    def _parts(self) -> Parts:
        return Parts(
            self._archive,
            self.library,
            authored=lambda: self.authored,
            graph=lambda: self._graph,
            search=lambda: self.search,
            recall=lambda: self.recall,
            decisions=lambda: self.decisions,
            definition=lambda key, scope: self.wiki.article(key, scope),
            update_facts=self._update_facts,
            settings=lambda: self.settings,
        )

    def _update_facts(self) -> None:
        """Derive the facts that an upgrade added or changed. A hook makes do with the stored rows."""
        if self._may_wait:
            from engram_store.derive.registry import is_current

            if not is_current(self._archive):
                self.ingest.catch_up()

    def _catch_up(self) -> None:
        """Derive and purge what is due, unless another writer holds the lock and so will."""
        with suppress(BusyError), self.ingest.writing(timeout=0):
            pass

    def _after_write(self, may_back_up: bool) -> None:
        from engram_store.upkeep.backups import back_up_if_due

        settings = self.settings
        exclude = settings.exclude
        exclusions = checksum(repr(exclude)) if exclude.projects or exclude.paths else ""
        self._archive.duties.request_on_change("exclusions", exclusions, ("wikis",))
        retrieval = "off" if settings.sessions.retrieval is False else ""
        self._archive.duties.request_on_change("retrieval", retrieval, ("wikis",))
        if self._archive.duties.pending():
            from engram_store.upkeep.purge import purge

            purge(self._archive, self._graph, self.wiki_compiler.refresh)
        if may_back_up:
            back_up_if_due(self._archive, settings.backup.keep)

    @cached_property
    def _graph(self) -> Graph:
        from engram_store.graph import Graph

        return Graph(self._archive)
