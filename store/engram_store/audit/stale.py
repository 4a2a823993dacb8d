"""The `stale` rule: notes that name a deleted file, or that a later decision contradicts."""

import os
import re
from collections import defaultdict
from collections.abc import Iterator
from functools import cached_property
from pathlib import Path

from msgspec import Struct
from msgspec.structs import replace

from engram_store.audit.folder import Folder
from engram_store.audit.page import Page
from engram_store.audit.report import AuditFinding
from engram_store.audit.superseded import Reversals
from engram_store.decisions.service import Decisions
from engram_store.git.repository import repository_at
from engram_store.ingest.walk import walk
from engram_store.library.documents import Library
from engram_store.model.paths import ends_with
from engram_store.model.records import Document, Project, Scope
from engram_store.recall.search import Search

_FILE_NAME = re.compile(
    r"(?<![\w./~*<>{}$:@-])(?:\./)?((?:[\w.-]++/)*+[\w-][\w.-]{0,100}\.[a-zA-Z]\w{0,5})\b(?![/(])"
)
_TELLS_OF_THE_PAST = re.compile(
    r"\b(?:deleted|dropped|formerly|gone|moved|no longer|previously|removed|renamed|replaced|superseded)\b",
    re.IGNORECASE,
)
_GONE_CONFIDENCE = 0.9  # the file may be on another branch


class WorkHistory(Struct, frozen=True):
    """The parts of memory that notes are compared with."""

    library: Library
    search: Search
    decisions: Decisions


def stale(folder: Folder, history: WorkHistory) -> Iterator[AuditFinding]:
    for project, pages in _pages_by_project(folder, history.library).items():
        files = _ProjectFiles(history, project, folder.root)
        reversals = Reversals(history.decisions.find(Scope(project_id=project.id)))
        for page in pages:
            yield from reversals.findings(page)
            yield from _gone_files(page, files)


def _pages_by_project(folder: Folder, library: Library) -> dict[Project, list[Page]]:
    """An ingested note knows its project even when it lies outside it, as auto memory does."""
    projects = {project.id: project for project in library.projects() if project.sessions}
    if not projects:
        return {}
    ingested = {note.path: projects.get(note.project_id) for note in library.documents("note")}
    by_folder = {
        each: library.project_at(each) for each in {page.path.parent for page in folder.pages.values()}
    }
    pages = defaultdict(list)
    for path, page in folder.pages.items():
        if not page.is_record and (project := ingested.get(path) or by_folder[page.path.parent]):
            pages[project].append(page)
    return pages


def _gone_files(page: Page, files: "_ProjectFiles") -> Iterator[AuditFinding]:
    for name, line in _named_files(page).items():
        if session := files.last_user_if_gone(name):
            message = f"Names {name}, which is no longer in {session.project}"
            finding = page.finding(
                "stale", line, message, "Name the file that took its place, or drop the fact.", name
            )
            evidence = f"Last used in “{session.title}” (session {session.id})"
            yield replace(finding, other_evidence=evidence, confidence=_GONE_CONFIDENCE)


def _named_files(page: Page) -> dict[str, int]:
    """The first line that names each file. Blocks of code hold examples, and links have their own rule."""
    names: dict[str, int] = {}
    linked = {link.target.removeprefix("./") for link in page.outline.links}
    for match in _FILE_NAME.finditer(page.text, page.front_matter.end):
        line = page.line_at(match.start())
        if (
            page.has_prose(line)
            and match[1] not in linked
            and not _TELLS_OF_THE_PAST.search(page.quote(line))
        ):
            names.setdefault(match[1], line)
    return names


def _checkout(project: Project, audited: Path) -> Path | None:
    """The working tree that holds the audited folder, else the project's latest on this machine."""
    place = repository_at(audited)
    if place and place.root in project.roots:
        return Path(place.checkout)
    return next((Path(root) for root in project.roots if os.access(root, os.F_OK)), None)


class _ProjectFiles:
    def __init__(self, history: WorkHistory, project: Project, audited: Path) -> None:
        self._history = history
        self._scope = Scope(frozenset({"session"}), project.id)
        self._root = _checkout(project, audited)
        self._used: dict[str, set[str]] = {}

    def last_user_if_gone(self, name: str) -> Document | None:
        """Only a file that a session really used counts, so examples and plans are never reported."""
        root = self._root
        if root is None or any(ends_with(path, name) for path in self._present.get(Path(name).name, ())):
            return None
        for hit in self._history.search(f"file:{name}", 0, self._scope).hits:
            if paths := [path for path in self._files_of(hit.document) if ends_with(path, name)]:
                return None if any(os.access(root / path, os.F_OK) for path in paths) else hit.document
        return None

    def _files_of(self, session: Document) -> set[str]:
        if session.id not in self._used:
            actions = (event.action for event in self._history.library.events(session) if event.action)
            targets = (
                each.target for each in actions if each.kind in ("edit", "read") and each.outcome == "ok"
            )
            paths = (session.path_in_project(target) for target in targets)
            self._used[session.id] = {path for path in paths if not Path(path).is_absolute()}
        return self._used[session.id]

    @cached_property
    def _present(self) -> dict[str, list[str]]:
        by_name = defaultdict(list)
        for path in walk(self._root, lambda _: True, lambda *_: None) if self._root else ():
            by_name[path.name].append(path.as_posix())
        return by_name
