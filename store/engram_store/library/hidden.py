"""Finds the stored documents and projects that the exclusions cover."""

from collections.abc import Iterator
from functools import cache

from msgspec.structs import replace

from engram_store.archive import Archive
from engram_store.model.chats import Recollection, conversation_of
from engram_store.model.exclusions import Exclusions, Hidden
from engram_store.model.paths import base_name, is_catch_all
from engram_store.model.records import Document, ProjectRule
from engram_store.model.refs import document_of


def excluded_projects(archive: Archive, exclusions: Exclusions) -> set[str]:
    """The ids of those that `exclude.projects` covers, also by a name from before a rename or a merge."""
    if not exclusions.projects:
        return set()
    former = {rule.key: rule.former_names for rule in archive.authored.all(ProjectRule)}
    return {
        each.id
        for each in archive.places.memberships().values()
        if exclusions.covers_project(each.root, each.name, each.short_name, *former.get(each.root, ()))
    }


class HiddenFinder:
    """Keeps its last result until the archive or the exclusions change."""

    def __init__(self, archive: Archive) -> None:
        self._archive = archive
        self._cached = "", Hidden()

    def find(self, exclusions: Exclusions) -> Hidden:
        if not exclusions:
            return Hidden()
        state, hidden = self._cached
        if (state, hidden.exclusions) != (current := self._archive.state, exclusions):
            hidden = self._compute(exclusions)
            self._cached = current, hidden
        return hidden

    def _compute(self, exclusions: Exclusions) -> Hidden:
        from engram_store.library.hidden_calls import hidden_calls

        catalog = self._archive.documents.catalog()
        covers_path = cache(exclusions.covers_path)
        members = self._archive.places.memberships().values()
        projects = excluded_projects(self._archive, exclusions)
        roots = {each.root for each in members if each.id in projects and not is_catch_all(each.root)}
        documents = {
            each.id
            for each in catalog
            if each.project_id in projects or any(map(covers_path, (each.path, each.cwd, each.checkout)))
        }
        # A fork with no prompt of its own has its parent's title and summary.
        documents |= {each.id for each in catalog if each.forked_from in documents and not each.prompts}
        documents |= set(self._chats_quoting(documents))
        shown = {each.project_id for each in catalog if each.id not in documents}
        projects |= {each.project_id for each in catalog if each.project_id} - shown
        hidden = Hidden(exclusions, frozenset(documents), frozenset(projects), frozenset(roots))
        sessions = [each for each in catalog if each.kind == "session" and each.id not in documents]
        calls = {event_id: event.key for event_id, event in hidden_calls(self._archive, sessions, hidden)}
        return replace(
            hidden,
            named_files=frozenset(self._named_files(catalog, hidden)),
            call_ids=frozenset(calls),
            call_keys=frozenset(calls.values()),
            callers=frozenset(map(document_of, calls)),
        )

    def _named_files(self, catalog: list[Document], hidden: Hidden) -> Iterator[tuple[str, str]]:
        files = self._archive.digests.files()
        covers_path = cache(hidden.covers_path)
        for session in (each for each in catalog if each.edits and each.id not in hidden.documents):
            for path in files.get(session.number, ()):
                if (name := base_name(path)) in session.summary and covers_path(path):
                    yield session.id, name

    def _chats_quoting(self, documents: set[str]) -> Iterator[str]:
        """A chat can quote a chat, so repeat until no more are found."""
        remaining = self._archive.authored.all(Recollection)
        while documents := {
            conversation_of(each) for each in remaining if not documents.isdisjoint(each.sources)
        }:
            remaining = [each for each in remaining if conversation_of(each) not in documents]
            yield from documents
