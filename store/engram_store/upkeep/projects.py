"""Rename and merge projects, and allow a forgotten one to be read again."""

from collections.abc import Callable
from pathlib import Path

from msgspec.structs import replace

from engram_store.archive import Archive
from engram_store.errors import EngramError, NotFoundError
from engram_store.git.repository import locate
from engram_store.ingest.run import Ingest
from engram_store.library.documents import Library
from engram_store.model.paths import typed_path
from engram_store.model.records import Project, ProjectRule
from engram_store.model.settings import Settings
from engram_store.redact.redactor import Redactor
from engram_store.text.plain import one_line, strip_controls


class ProjectEditor:
    def __init__(
        self, archive: Archive, library: Library, ingest: Ingest, settings: Callable[[], Settings]
    ) -> None:
        self._archive = archive
        self._library = library
        self._ingest = ingest
        self._settings = settings

    def allow(self, folder: Path) -> None:
        """Read new work in all folders of a forgotten project. Its old sessions stay forgotten."""
        place = locate(str(typed_path(folder)))
        with self._ingest.writing(), self._archive.writing():
            if not self._archive.tombstones.remove_project([place.root, place.remote]):
                raise NotFoundError(
                    f"No project at {place.root} was forgotten. Give the folder of one that was."
                )
            self._archive.duties.request(("backups",))  # or `repair` would bring the tombstones back

    def rename(self, project: Project, name: str) -> None:
        name = one_line(Redactor(self._settings().redaction.patterns).redact(strip_controls(name)), 60)
        taken = {each.name.casefold() for each in self._library.projects() if each.id != project.id}
        if not name or name.casefold() in taken:
            raise EngramError(
                f"The name {name!r} is empty or taken. Choose another, or use `engram projects merge`."
            )
        with self._ingest.writing(), self._archive.writing():
            self._change_rules(project, name=name)

    def merge(self, project: Project, into: Project) -> None:
        self.merge_all([project], into)

    def merge_all(self, projects: list[Project], into: Project) -> None:
        if any(project.id == into.id for project in projects):
            raise EngramError(f"Both names mean {into.name}. Name two different projects.")
        with self._ingest.writing(), self._archive.writing():
            self._change_rules(into, name=into.short_name)
            for project in projects:
                self._change_rules(project, name="", merged_into=into.roots[0])

    def _change_rules(self, project: Project, **changes: str) -> None:
        authored = self._archive.authored
        for root in project.roots:
            rule = authored.get(ProjectRule, root) or ProjectRule(key=root, sources=(root,))
            names = {*rule.former_names, project.name, project.short_name}
            authored.put(replace(rule, former_names=tuple(sorted(names)), **changes))
