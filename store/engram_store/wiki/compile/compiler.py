"""Compile one wiki, or bring all the wikis on this machine up to date."""

import os
import shlex
from collections.abc import Callable
from pathlib import Path

from msgspec import Struct
from msgspec.structs import replace

from engram_store.errors import EngramError, NotFoundError
from engram_store.home import Home
from engram_store.library.documents import Library
from engram_store.library.wiki_folders import (
    WikiFolder,
    WikiFormat,
    register_wiki,
    unregister_wiki,
    wiki_folders,
)
from engram_store.model.paths import typed_path
from engram_store.model.records import Project, Scope
from engram_store.wiki.compile.concept_page import concept_page
from engram_store.wiki.compile.day_page import day_page
from engram_store.wiki.compile.index_pages import INDEX, index_pages, project_page, projects_in
from engram_store.wiki.compile.site import Site, WikiPage
from engram_store.wiki.compile.vault import Vault, VaultChanges, WikiOptions
from engram_store.wiki.service import Wiki, WikiContents


class Compiled(Struct, frozen=True):
    index: Path
    days: int
    concepts: int
    changes: VaultChanges


class WikiCompiler:
    def __init__(self, home: Home, library: Library, wiki: Wiki, scope_of: Callable[[str], Scope]) -> None:
        """`scope_of` takes a project's id, or "" for all projects."""
        self._home = home
        self._library = library
        self._wiki = wiki
        self._scope_of = scope_of

    def compile(
        self, folder: Path, format: WikiFormat | None = None, project_id: str | None = None
    ) -> Compiled:
        """An option that is None stays as the wiki has it. A `project_id` of "" means all projects."""
        folder = folder.expanduser().resolve()
        for path in (folder, folder / "days", folder / "concepts", folder / "projects"):
            if path.exists() and not path.is_dir():
                raise EngramError(
                    f"{path} is a file, and the wiki needs a folder there. Name another folder."
                )
        with self._home.lock("wiki"):
            vault = Vault(self._home, folder)
            wiki = self._as_last_compiled(vault)
            moved_from = self._former_folder(wiki) if vault.has_pages else ""
            if project_id is not None:
                wiki = replace(wiki, project_id=project_id, project_root="")
            if wiki.project_id and not self._project_of(wiki):
                raise EngramError(
                    f"The wiki in {folder} is for a project that is not in memory. "
                    "Give --project or --all-projects to replace it."
                )
            compiled = self._write(vault, replace(wiki, format=format or wiki.format))
            if moved_from:
                unregister_wiki(self._home, moved_from)
            return compiled

    def drop(self, folder: Path) -> None:
        """Stop keeping track of a wiki. Its files are untouched."""
        path = str(typed_path(folder))
        with self._home.lock("wiki"):
            if all(each.path != path for each in wiki_folders(self._home)):
                raise NotFoundError(f"No wiki is known in {path}. Give the folder that it was compiled in.")
            unregister_wiki(self._home, path)

    def refresh(self, wiki: WikiFolder) -> str:
        """Compile a wiki again, if it is still there. Returns what went wrong, or "" if nothing did."""
        try:
            with self._home.lock("wiki"):
                self._refresh(Path(wiki.path))
        except (EngramError, OSError) as error:
            return f"The wiki in {wiki.path} was not refreshed: {error}"
        return ""

    def _refresh(self, folder: Path) -> None:
        if not folder.parent.is_dir():
            raise EngramError(f"{folder.parent} is missing, or its disk is not mounted.")
        vault = Vault(self._home, folder)
        vault.remove_partial_files()
        if not vault.has_pages:
            raise EngramError(
                "it is no longer there. If you moved it, run `engram compile` on its new folder; "
                f"if you deleted it, `engram compile --drop {shlex.quote(str(folder))}`."
            )
        self._write(vault, self._as_last_compiled(vault))

    def _former_folder(self, wiki: WikiFolder) -> str:
        """Where a wiki in a new folder lay before: known only if just one like it has gone."""
        known = wiki_folders(self._home)
        alike = [
            each.path for each in known if (each.format, each.project_id) == (wiki.format, wiki.project_id)
        ]
        gone = [path for path in alike if not os.access(path, os.F_OK)]
        return gone[0] if len(gone) == 1 and all(each.path != wiki.path for each in known) else ""

    def _as_last_compiled(self, vault: Vault) -> WikiFolder:
        """The options saved in the folder come first, since they follow a wiki that is moved or copied."""
        new = WikiFolder(str(vault.folder))
        known = next((each for each in wiki_folders(self._home) if each.path == new.path), new)
        if options := vault.saved_options():
            root = known.project_root if known.project_id == options.project_id else ""
            return WikiFolder(new.path, options.format, options.project_id, project_root=root)
        return known if vault.has_pages else new

    def _project_of(self, wiki: WikiFolder) -> Project | None:
        """A project's id changes when it is merged or gains a remote, so its root is tried too."""
        projects = self._library.projects()
        by_id = [each for each in projects if each.id == wiki.project_id]
        by_root = [each for each in projects if wiki.project_root in each.roots]
        return next(iter(by_id + by_root), None)

    def _write(self, vault: Vault, wiki: WikiFolder) -> Compiled:
        if project := self._project_of(wiki):
            wiki = replace(wiki, project_id=project.id, project_root=project.roots[0])
        contents = self._wiki.contents(self._scope_of(wiki.project_id))
        site = Site(wiki.format, vault.is_free, contents.first_source)
        index, *pages = _pages(site, contents)
        # Registered before any page is written, so that `forget` also clears an interrupted compile.
        register_wiki(self._home, replace(wiki, index=index.path))
        vault.save_options(WikiOptions(wiki.format, wiki.project_id))
        changes = vault.update([index, *pages])
        return Compiled(vault.folder / index.path, len(contents.days), len(contents.concepts), changes)


def _pages(site: Site, contents: WikiContents) -> list[WikiPage]:
    """The index comes first. Every page has its place before any links to it."""
    days, projects = contents.days, projects_in(contents)
    site.place(INDEX, "", INDEX)
    for day in days:
        site.place(day.date, "days/", str(day.date))
    for concept in sorted(contents.concepts, key=lambda each: each.key):
        site.place(concept, "concepts/", concept.name)
    for project in sorted(projects, key=lambda each: each.id):
        site.place(project.id, "projects/", project.name)
    return [
        *index_pages(site, contents, projects),
        *(day_page(site, *each) for each in zip(days, [None, *days], [*days[1:], None], strict=False)),
        *(concept_page(site, contents, each) for each in contents.concepts),
        *(project_page(site, contents, each) for each in projects),
    ]
