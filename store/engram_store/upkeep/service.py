"""Looking after the archive: forgetting, rebuilding, moving it between machines, and checking it."""

from collections.abc import Callable
from pathlib import Path
from typing import BinaryIO

from msgspec.structs import replace

from engram_store.archive import Archive
from engram_store.archive.duties import ALL_COPIES
from engram_store.errors import EngramError, NotFoundError
from engram_store.git.repository import locate
from engram_store.graph import Graph
from engram_store.ingest.discover import in_agent_folder
from engram_store.ingest.report import OnProgress, Report, quietly
from engram_store.ingest.run import Ingest
from engram_store.library.documents import Library
from engram_store.model.paths import typed_path
from engram_store.model.records import Document, Project, ProjectRule
from engram_store.model.settings import Settings
from engram_store.redact.redactor import Redactor
from engram_store.text.plain import one_line, strip_controls
from engram_store.upkeep.export import write_export
from engram_store.upkeep.health import Check, checks
from engram_store.upkeep.importing import Import
from engram_store.upkeep.purge import wiki_problems
from engram_store.upkeep.reindex import redact_again


class Upkeep:
    def __init__(
        self,
        archive: Archive,
        graph: Graph,
        library: Library,
        ingest: Ingest,
        settings: Callable[[], Settings],
    ) -> None:
        self._archive = archive
        self._graph = graph
        self._library = library
        self._ingest = ingest
        self._settings = settings

    def forget(self, documents: list[Document], progress: OnProgress = quietly) -> None:
        """For good: they come back neither from their files, nor through a fork or an import."""
        with self._ingest.writing(progress):
            self._archive.eraser.erase(self._archive.documents.numbered(each.number for each in documents))

    def forget_project(self, project: Project, progress: OnProgress = quietly) -> None:
        """Nothing more of it is read either, until `allow_project`."""
        archive = self._archive
        with self._ingest.writing(progress), archive.writing():
            members = archive.places.memberships()
            places = {n: place for n, place in archive.places.in_use().items() if members[n].id == project.id}
            entries = [entry for entry in archive.documents.entries() if entry.place in places]
            names = {name for place in places.values() for name in (place.root, place.remote) if name}
            archive.tombstones.add("project", names)
            archive.eraser.erase(entries, names)

    def allow_project(self, folder: Path) -> None:
        """Read new work in a project that was forgotten. What was forgotten stays so."""
        place, tombstones = locate(str(typed_path(folder))), self._archive.tombstones
        buried = [name for name in (place.root, place.remote) if tombstones.load().holds("project", name)]
        if not buried:
            raise NotFoundError(f"No project at {place.root} was forgotten. Give the folder of one that was.")
        for name in buried:
            tombstones.remove("project", name)

    def rename_project(self, project: Project, name: str) -> None:
        name = one_line(Redactor(self._settings().redaction.patterns).redact(strip_controls(name)), 60)
        taken = {each.name.casefold() for each in self._library.projects() if each.id != project.id}
        if not name or name.casefold() in taken:
            raise EngramError(
                f"The name {name!r} is empty or taken. Choose another, or use `engram projects merge`."
            )
        self._rule(project.roots, name=name)

    def merge_projects(self, project: Project, into: Project) -> None:
        if project.id == into.id:
            raise EngramError(f"Both names mean {into.name}. Name two different projects.")
        self._rule(into.roots, name=into.name.partition(" (")[0])
        self._rule(project.roots, name="", merged_into=into.roots[0])

    def _rule(self, roots: tuple[str, ...], **changes: str) -> None:
        authored = self._archive.authored
        with self._ingest.writing():
            for root in roots:
                rule = authored.get(ProjectRule, root) or ProjectRule(key=root, sources=(root,))
                authored.put(replace(rule, **changes))

    def remove_source(self, path: Path) -> int:
        """Stop reading a path. Its sessions stay; its notes leave search, and their number is returned."""
        path, sources = typed_path(path), self._ingest.sources()
        if path not in sources and in_agent_folder(path):
            raise EngramError(f"{path} is in an agent's own folder. Add it to exclude.paths to leave it out.")
        if path not in sources:
            raise NotFoundError(f"{path} is not a source that was named. `engram sources list` shows them.")
        sources.remove(path)
        with self._ingest.writing(), self._archive.writing():
            self._archive.cursors.remove_source(path)
            notes = [each for each in self._archive.documents.entries("note") if not each.removed]
            orphans = [each for each in notes if _under(each.path, [path]) and not _under(each.path, sources)]
            for note in orphans:
                self._archive.documents.save(replace(note, removed=True))
        return len(orphans)

    def reindex(self, progress: OnProgress = quietly) -> int:
        """Make all that is derived again, from the archive alone. Returns the number of new redactions."""
        with self._ingest.writing(progress), self._archive.writing():
            redactions = redact_again(self._archive, self._settings())
            self._archive.database.reset_derived()
            self._archive.duties.request(ALL_COPIES if redactions else ("archive",))
        return redactions

    def export(self, stream: BinaryIO) -> dict[str, int]:
        """Returns how many lines of each type were written."""
        with self._archive.snapshot():
            return write_export(self._archive, stream)

    def import_from(self, stream: BinaryIO, progress: OnProgress = quietly) -> Report:
        with self._ingest.writing(progress):
            merging = Import(self._archive, self._settings())
            report = merging.run(stream)
        if merging.fault:
            raise EngramError(merging.fault)
        return report

    def wiki_problems(self) -> list[str]:
        """A line for each wiki that may still hold deleted text, because it could not be refreshed."""
        return wiki_problems(self._archive)

    def checks(self) -> list[Check]:
        return checks(self._archive, self._graph, self._settings())


def _under(path: str, folders: list[Path]) -> bool:
    return any(Path(path).is_relative_to(folder) for folder in folders)
