"""A file's history across sessions: what was asked, and what changed."""

from collections import defaultdict
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from msgspec import Struct

from engram_store.errors import EngramError
from engram_store.git.repository import locate
from engram_store.graph import Graph, dashboard, explore
from engram_store.graph.dashboard import Selection
from engram_store.library.documents import Library
from engram_store.model.paths import base_name, ends_with, portable, project_path
from engram_store.model.records import Document, Event
from engram_store.model.refs import Ref, document_of


class ProjectFile(Struct, frozen=True, order=True):
    project_id: str
    path: str  # within the project; absolute if it lies outside


class SessionEdits(Struct, frozen=True):
    """One session's work on a file."""

    session: Document
    passages: list[int]  # of its edits, oldest first
    times: list[float]


class PromptEdits(Struct, frozen=True):
    """The edits that one prompt led to. A fork's first edits can have none."""

    prompt: Event | None
    edits: list[Event]

    @property
    def added(self) -> int:
        return sum(edit.action.added for edit in self.edits if edit.action)

    @property
    def removed(self) -> int:
        return sum(edit.action.removed for edit in self.edits if edit.action)


class Files:
    def __init__(self, graph: Graph, library: Library, selection: Callable[[], Selection]) -> None:
        self._graph = graph
        self._library = library
        self._selection = selection

    def find(self, name: str, folder: Path) -> list[ProjectFile]:
        """By an absolute path, one relative to `folder` or to the project, or a tail that only one file has.

        There is more than one only if sessions of several projects edited the same file.
        """
        tail = portable(name.replace("\\", "/"))
        if not tail or "\0" in tail:
            return []
        rows = dashboard.files_ending(self._graph, self._selection(), base_name(tail))
        files = sorted(ProjectFile(*row) for row in rows)
        return files and (self._at(files, tail, folder) or self._ending(files, tail, folder))

    def named(self, tail: str) -> list[ProjectFile]:
        """Every file whose path is this one; if there is none, every file whose path ends so."""
        rows = dashboard.files_ending(self._graph, self._selection(), base_name(tail))
        files = sorted(ProjectFile(*row) for row in rows if ends_with(row[1], tail))
        return [file for file in files if file.path == tail] or files

    def edited(self) -> list[ProjectFile]:
        """The most edited first."""
        return [ProjectFile(*row[:2]) for row in dashboard.most_edited(self._graph, self._selection(), 0)]

    def history(self, *files: ProjectFile) -> list[SessionEdits]:
        """The latest first. An edit that failed or was refused changed nothing, and is left out."""
        edits: dict[int, list[tuple[float, int]]] = defaultdict(list)
        catalog = self._library.by_number()
        for file in files:
            for passage, at in explore.edits_of(self._graph, file.project_id, file.path):
                session = catalog.get(document_of(passage))
                if session and self._library.shows_file(session, file.path):
                    edits[session.number].append((at, passage))
        history = [_session_edits(catalog[number], sorted(each)) for number, each in edits.items()]
        return sorted(history, key=lambda each: (-each.times[-1], each.session.id))

    def by_prompt(self, work: SessionEdits) -> list[PromptEdits]:
        """A session's edits, grouped by the prompt that led to them, in order."""
        refs = (Ref.parse(passage.ref) for passage in self._library.passages_by_id(work.passages))
        keys = {ref.anchor for ref in refs if ref}
        changes = [PromptEdits(None, [])]
        for event in self._library.events(work.session):
            if event.kind == "prompt" and not event.thread:
                changes.append(PromptEdits(event, []))
            elif event.key in keys:
                changes[-1].edits.append(event)
        return [change for change in changes if change.edits]

    def _at(self, files: list[ProjectFile], name: str, folder: Path) -> list[ProjectFile]:
        """The files that `name` is the path of, in any checkout of their project."""
        checkouts: dict[str, set[str]] = defaultdict(set)
        for session in self._library.documents("session"):
            checkouts[session.project_id] |= {session.root, session.checkout}
        paths = {name if name[1:3] == ":/" else portable(str(folder / name))}
        with suppress(OSError, RuntimeError):  # a path that cannot be resolved may still be stored
            local = (folder / Path(name).expanduser()).resolve()
            paths.add(portable(str(local)))
            if local.parent.is_dir() and (project := self._library.project_at(local.parent)):
                checkouts[project.id].add(locate(str(local.parent)).checkout)
        return [
            file
            for file in files
            if any(
                file.path in (path, project_path(path, [checkout]))
                for path in paths
                for checkout in checkouts[file.project_id]
            )
        ]

    def _ending(self, files: list[ProjectFile], tail: str, folder: Path) -> list[ProjectFile]:
        """The file whose path ends with `tail`. Prefers the project in `folder`, then a whole path."""
        here = self._library.project_at(folder)
        files = [file for file in files if ends_with(file.path, tail)]
        files = [file for file in files if here and file.project_id == here.id] or files
        files = [file for file in files if file.path == tail] or files
        if len(files) > 1:
            names = {project.id: project.name for project in self._library.projects()}
            examples = ", ".join(f"{file.path} in {names.get(file.project_id)}" for file in files[:3])
            raise EngramError(
                f"{tail!r} fits {len(files)} files, such as {examples}. Give more of the path, or --project."
            )
        return files


def _session_edits(session: Document, edits: list[tuple[float, int]]) -> SessionEdits:
    return SessionEdits(session, [passage for _, passage in edits], [at for at, _ in edits])
