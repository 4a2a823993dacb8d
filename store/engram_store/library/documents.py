"""Browse what is stored: projects, documents, their events and versions, and what a ref points at."""

import posixpath
import threading
from collections.abc import Collection, Iterable, Iterator, Mapping
from functools import lru_cache
from pathlib import Path

from msgspec import Struct

from engram_store.archive import Archive
from engram_store.errors import EngramError, NotFoundError
from engram_store.library.catalog import Catalog, ScopedCatalog
from engram_store.model.events import by_model, event_text
from engram_store.model.ids import by_id_prefix
from engram_store.model.paths import is_catch_all, is_unicode, is_within, portable, typed_path
from engram_store.model.records import (
    Document,
    DocumentKind,
    Event,
    Listing,
    NoteVersion,
    Passage,
    Project,
    Scope,
    Trace,
    Usage,
)
from engram_store.model.refs import TITLE_ANCHOR, Ref
from engram_store.model.work import ClosedItem

LATEST = 200
_MOST_SCOPES = 8


class Citation(Struct, frozen=True):
    """What a ref points at: `text`, which lies in `event` for a session and in `version` for a note."""

    ref: Ref
    document: Document
    text: str
    event: Event | None = None
    version: NoteVersion | None = None


class Library:
    """Needs only the archive, and sees every change as soon as it is committed."""

    def __init__(self, archive: Archive) -> None:
        self._archive = archive
        self._cached = Catalog(archive.documents, "")
        self._scoped = lru_cache(_MOST_SCOPES)(ScopedCatalog)
        self._renewing = threading.Lock()

    def within(self, scope: Scope) -> "Library":
        """A library in which the documents outside the scope do not exist."""
        return self if scope == Scope() else _ScopedLibrary(self, scope)

    @property
    def state(self) -> str:
        """Changes with every write to the archive."""
        return self._archive.state

    def by_number(self) -> dict[int, Document]:
        """Every document but the deleted notes, newest first. Shared, so do not modify it."""
        return self._catalog().by_number

    def listings(self) -> Mapping[int, Listing]:
        """Like `by_number`, for a caller that needs no titles or summaries. It loads much sooner."""
        return self._catalog().listings

    def holds(self, kind: DocumentKind) -> bool:
        return any(each.kind == kind for each in self.listings().values())

    def documents(self, kind: DocumentKind, project_id: str = "") -> list[Document]:
        """Newest first."""
        return [
            each
            for each in self.by_number().values()
            if each.kind == kind and project_id in ("", each.project_id)
        ]

    def numbered(self, numbers: Collection[int]) -> dict[int, Document]:
        """These of `by_number`, in this order, without loading the others."""
        return {each.number: each for each in self._catalog().numbered(numbers) if not each.removed}

    def newest(self, kind: DocumentKind) -> Iterator[Document]:
        """Like `documents`, but loaded in growing pages, only as far as the caller reads."""
        seen: set[int] = set()
        count = LATEST
        while page := set(self._archive.documents.latest(count)) - seen:
            ordered = sorted(self.numbered(page).values(), key=lambda each: (-each.ended, each.id))
            yield from (each for each in ordered if each.kind == kind)
            seen |= page
            count = 3 * len(seen)

    def last_edits(self) -> dict[str, float]:
        """By project id: when its last session with edits began."""
        return self._archive.documents.last_edits()

    def get(self, document_id: str) -> Document | None:
        """Also a deleted note."""
        entry = self._archive.documents.entry(document_id) if is_unicode(document_id) else None
        return next(iter(self._catalog().numbered([entry.number])), None) if entry else None

    def find(self, name: str) -> Document:
        """The document with this id, unique start of an id, ref or path."""
        if ref := Ref.parse(name):
            return self.cite(ref).document
        if document := self.get(name):
            return document
        documents = {each.id: each for each in self._catalog().all()}
        path = str(typed_path(name)) if name else None
        matches = [each for each in documents.values() if each.path == path]
        if len(matches) > 1:
            examples = ", ".join(each.id for each in matches[:3])
            raise EngramError(f"{name!r} holds {len(matches)} documents, such as {examples}. Give one's id.")
        return matches[0] if matches else by_id_prefix(name, documents, "document", "engram search")

    def cite(self, ref: Ref) -> Citation:
        """An event is found by its key, so a ref holds even if a fork's records have changed owner."""
        if found := self._archive.events.find(ref.anchor):
            number, event = found
            if (document := self.numbered([number]).get(number)) and self._shows_event(document, event):
                return Citation(ref, document, event_text(event)[ref.start : ref.end], event=event)
        if citation := self._cite_version(ref):
            return citation
        if document := self.get(ref.document):
            for passage in self.passages(document):
                if passage.ref.startswith(f"{document.id}@{ref.anchor}:"):
                    return Citation(
                        ref,
                        document,
                        document.title if ref.anchor == TITLE_ANCHOR else passage.text[ref.start : ref.end],
                    )
        raise NotFoundError(f"Nothing is stored at {ref}. It may have been forgotten.")

    def _cite_version(self, ref: Ref) -> Citation | None:
        """An import can file a note's versions under another id."""
        notes = [self.get(ref.document)]
        if notes == [None]:
            merged = self._archive.documents.numbered(self._archive.notes.merged_from(ref.document))
            notes = [self.get(entry.id) for entry in merged]
        for note in filter(None, notes):
            versions = self.versions(note)
            if note.id != ref.document:
                versions = [each for each in versions if ref.document in each.anchors]
            if version := ref.version_among(versions):
                return Citation(ref, note, version.text[ref.start : ref.end], version=version)
        return None

    def events(self, session: Document) -> list[Event]:
        """In order, with those of subagents woven in. What a fork copied is with the session it came from."""
        return [event for _, event in self._archive.events.of(session.number)]

    def inherited_events(self, session: Document) -> list[Event]:
        """What a fork copied from the sessions before it, in order."""
        inherited = self._archive.events.inherited(session.number)
        visible = self.numbered({owner for owner, _ in inherited})
        return [
            each for owner, each in inherited if owner in visible and self._shows_event(visible[owner], each)
        ]

    def shows_file(self, session: Document, path: str) -> bool:
        """Whether a session's work on this file may be shown. False for an excluded file in a scope."""
        return True

    def _shows_event(self, session: Document, event: Event) -> bool:
        return True

    def versions(self, note: Document) -> list[NoteVersion]:
        """Oldest first."""
        return self._archive.notes.versions(note.number)

    def passages(self, document: Document) -> list[Passage]:
        return self._archive.passages.of(document.number)

    def passages_by_id(self, ids: Iterable[int]) -> list[Passage]:
        return self._archive.passages.get(ids)

    def traces(self, numbers: Iterable[int]) -> dict[int, Trace]:
        return dict(self._archive.digests.traces(numbers))

    def files(self, numbers: Iterable[int]) -> dict[int, list[str]]:
        """The paths that each of these documents edited or read. Check them with `shows_file`."""
        return self._archive.digests.files(numbers)

    def sessions_touching(self, path_part: str) -> list[Document]:
        """Those that edited or read a file whose path holds this text."""
        documents = self.numbered(self._archive.digests.touching(path_part)).values()
        return [each for each in documents if each.kind == "session"]

    def tokens(self, documents: Iterable[Listing]) -> list[Usage]:
        """A total for each model, the most output first."""
        by_document = self._archive.digests.tokens()
        totals = by_model(usage for document in documents for usage in by_document.get(document.number, ()))
        return sorted(totals, key=lambda usage: -usage.output)

    def closed_items(self) -> dict[str, float]:
        """When the person closed each item with `engram todo done`, by its id."""
        return {each.key: each.at for each in self._archive.authored.all(ClosedItem)}

    def projects(self) -> list[Project]:
        """The one last worked on comes first."""
        return list(self._catalog().projects)

    def project_at(self, folder: Path | str) -> Project | None:
        """The project that holds this folder, also if it is a worktree or a clone that was never ingested."""
        from engram_store.git.repository import locate

        place = locate(str(folder))
        projects = {project.id: project for project in self.projects()}
        known = self._archive.places.in_use()
        best: tuple[int, str] = (0, "")
        for number, member in self._archive.places.memberships().items():
            other = known.get(number)
            if other and (place.root == other.root or (place.remote and place.remote == other.remote)):
                best = max(best, (len(place.root) + (place.remote == other.remote), member.id))
            elif (
                not place.repository and is_within(place.root, member.root) and not is_catch_all(member.root)
            ):
                best = max(best, (len(member.root), member.id))
        return projects.get(best[1])

    def project(self, name: str) -> Project:
        """By its name, its id, or a path within it."""
        projects, wanted = self.projects(), name.casefold()
        matches = [
            each
            for each in projects
            if wanted in (each.name.casefold(), each.id) or portable(name) in each.roots
        ]
        matches = matches or [each for each in projects if each.short_name.casefold() == wanted]
        if len(matches) > 1:
            raise EngramError(
                f"{name!r} could be {' or '.join(each.name for each in matches)}. Give a full name or a path."
            )
        path = typed_path(name)
        is_path = name.startswith("~") or Path(name).is_absolute() or path.is_dir()
        if not matches and is_path and (found := self.project_at(path)):
            return found
        if not matches:
            raise NotFoundError(f"There is no project {name!r}. `engram projects list` shows them.")
        return matches[0]

    def _catalog(self) -> Catalog:
        state = self.state
        with self._renewing:
            if self._cached.state != state:
                self._cached = Catalog(self._archive.documents, state)
                self._scoped.cache_clear()
            return self._cached


class _ScopedLibrary(Library):
    def __init__(self, whole: Library, scope: Scope) -> None:
        super().__init__(whole._archive)
        self._whole = whole
        self._scope = scope

    def _catalog(self) -> Catalog:
        return self._whole._scoped(self._whole._catalog(), self._scope)

    def last_edits(self) -> dict[str, float]:
        documents = sorted(self.listings().values(), key=lambda each: each.started)
        return {each.project_id: each.started for each in documents if each.edits}

    def shows_file(self, session: Document, path: str) -> bool:
        return not self._scope.hides_path(posixpath.join(session.checkout or session.cwd, portable(path)))

    def events(self, session: Document) -> list[Event]:
        return [event for event in super().events(session) if self._shows_event(session, event)]

    def passages(self, document: Document) -> list[Passage]:
        passages = super().passages(document)
        if not (self._scope.hidden.exclusions and document.kind == "session"):
            return passages
        hidden = {event.key for event in super().events(document) if not self._shows_event(document, event)}
        return [each for each in passages if (ref := Ref.parse(each.ref)) and ref.anchor not in hidden]

    def _shows_event(self, session: Document, event: Event) -> bool:
        action, hidden = event.action, self._scope.hidden
        if not (hidden.exclusions and action):
            return True
        if action.kind in ("edit", "read"):
            return self.shows_file(session, action.target)
        from engram_store.library.hidden_calls import names_hidden_path

        # Not by `hidden.call_keys`, which lacks the events that are stored but not yet indexed.
        return not names_hidden_path(action, session.cwd or session.checkout, hidden)
