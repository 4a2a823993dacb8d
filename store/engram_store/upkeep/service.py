"""The upkeep operations that the fronts call. Each takes the write lock that it needs."""

from collections.abc import Callable
from pathlib import Path
from typing import BinaryIO

from msgspec.structs import replace

from engram_store.archive import Archive
from engram_store.errors import EngramError, NotFoundError
from engram_store.graph import Graph
from engram_store.ingest.discover import in_agent_folder
from engram_store.ingest.redact_stored import redact_stored
from engram_store.ingest.report import OnProgress, Progress, Report, quietly
from engram_store.ingest.run import Ingest
from engram_store.library.documents import Library
from engram_store.library.pins import Pin
from engram_store.model.paths import typed_path
from engram_store.model.records import Document, Project
from engram_store.model.settings import Settings
from engram_store.upkeep.backups import take_backup
from engram_store.upkeep.deletions import HeldBack, apply_deletions
from engram_store.upkeep.export import write_export
from engram_store.upkeep.forgetting import forget_documents, forget_project
from engram_store.upkeep.health import Check, checks, find_damage
from engram_store.upkeep.importing import Import
from engram_store.upkeep.projects import ProjectEditor
from engram_store.upkeep.purge import wiki_problems
from engram_store.upkeep.repair import Repaired, repair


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
        self.projects = ProjectEditor(archive, library, ingest, settings)

    def forget(self, documents: list[Document], progress: OnProgress = quietly) -> list[Pin]:
        """Erase them so that they come back neither from their files, nor through a fork or an import.

        A note's pins are removed, and returned.
        """
        with self._ingest.writing(progress):
            return forget_documents(
                self._archive, self._archive.documents.numbered(each.number for each in documents)
            )

    def forget_project(self, project: Project, progress: OnProgress = quietly) -> list[Pin]:
        """No later work in it is read either, until `projects.allow`."""
        with self._ingest.writing(progress):
            return forget_project(self._archive, project)

    def notes_in(self, folder: Path) -> list[Document]:
        """The stored notes in or below it, even those whose file was deleted."""
        folders = [typed_path(folder)]
        entries = [each for each in self._archive.documents.entries("note") if _under(each.path, folders)]
        return [note for each in entries if (note := self._library.get(each.id))]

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
            self._archive.duties.request(("backups",))  # or `repair` would bring the source back
            notes = [each for each in self._archive.documents.entries("note") if not each.removed]
            orphans = [each for each in notes if _under(each.path, [path]) and not _under(each.path, sources)]
            for note in orphans:
                self._archive.documents.save(replace(note, removed=True))
        return len(orphans)

    def reindex(self, progress: OnProgress = quietly) -> int:
        """Derive everything again from the archive alone. Returns the number of new redactions."""
        with self._ingest.writing(progress), self._archive.writing():
            redactions = redact_stored(self._archive, self._settings().redaction.patterns)
            self._archive.database.reset_derived()
            self._archive.duties.request(("archive",))
        return redactions

    def export(self, stream: BinaryIO) -> dict[str, int]:
        """Returns how many lines of each type were written."""
        with self._archive.snapshot():
            return write_export(self._archive, stream)

    def is_empty(self) -> bool:
        return self._archive.is_empty()

    def import_from(self, stream: BinaryIO, progress: OnProgress = quietly) -> tuple[Report, HeldBack]:
        """Merge an export. Deletions that would erase something are returned, for `apply_deletions`.

        Importing sessions is consent to read them.
        """
        with self._ingest.writing(progress):
            merging = Import(self._archive, self._settings())
            report, held_back = merging.run(stream)
            if merging.holds_sessions:
                report.switched_on = self._ingest.consent()
        if merging.fault:
            raise EngramError(f"{merging.fault} {report.consent_notice}".strip())
        return report, held_back

    def apply_deletions(self, held_back: HeldBack, progress: OnProgress = quietly) -> None:
        with self._ingest.writing(progress):
            apply_deletions(self._archive, held_back)

    def back_up(self, progress: OnProgress = quietly) -> Path:
        """Take a backup now, even if `backup.keep` is 0."""
        if self._archive.is_empty():
            raise EngramError("There is nothing to back up yet. Run `engram ingest` first.")
        with self._archive.home.lock("ingest", on_wait=lambda: progress(Progress("waiting"))):
            return take_backup(self._archive, max(self._settings().backup.keep, 1))

    def find_damage(self) -> str:
        """What is wrong with the archive, or "" if nothing is."""
        return find_damage(self._archive)

    def repair(self, progress: OnProgress = quietly) -> Repaired:
        """Open the `Memory` with `catch_up=False`, so that it does not touch the damaged file first."""
        return repair(self._archive, self._ingest, self._settings(), progress)

    def finish_purge(self) -> None:
        """Carry out the duties that an interrupted command left."""
        if self._archive.duties.pending():
            self._ingest.catch_up()

    def wiki_problems(self) -> list[str]:
        """A line for each wiki that may still hold deleted text, because it could not be refreshed."""
        return wiki_problems(self._archive)

    def checks(self) -> list[Check]:
        return checks(self._archive, self._graph, self._settings())


def _under(path: str, folders: list[Path]) -> bool:
    return any(Path(path).is_relative_to(folder) for folder in folders)
