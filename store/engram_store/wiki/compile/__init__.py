"""Compile memory into a folder of Markdown: an Obsidian vault, or an Open Knowledge Format bundle."""

from pathlib import Path

from msgspec import Struct

from engram_store.errors import EngramError
from engram_store.library.wiki_folders import Format, WikiFolder, remember, wiki_folders
from engram_store.memory import Memory
from engram_store.wiki.compile.concept_page import concept_page
from engram_store.wiki.compile.day_page import day_page
from engram_store.wiki.compile.index_pages import INDEX, index_pages, project_page, projects_in
from engram_store.wiki.compile.site import Page, Site
from engram_store.wiki.compile.vault import Changes, Vault
from engram_store.wiki.service import Contents


class Compiled(Struct, frozen=True):
    index: Path
    days: int
    concepts: int
    changes: Changes
    before: WikiFolder | None  # how the folder was last compiled


def compile_wiki(memory: Memory, folder: Path, format: Format = "obsidian", project_id: str = "") -> Compiled:
    folder = folder.expanduser().resolve()
    for path in (folder, folder / "days", folder / "concepts", folder / "projects"):
        if path.exists() and not path.is_dir():
            raise EngramError(f"{path} is a file, and the wiki needs a folder there. Name another folder.")
    with memory.home.lock("wiki"):
        contents = memory.wiki.contents(memory.scope(project_id=project_id))
        vault = Vault(memory.home, folder)
        known = (each for each in wiki_folders(memory.home) if each.path == str(folder) and vault.has_pages)
        before = next(known, None)
        index, *pages = _pages(Site(format, vault.is_free), contents)
        folder.mkdir(parents=True, exist_ok=True)
        # First, so that even a wiki that was cut short is cleared when something is forgotten.
        remember(memory.home, WikiFolder(str(folder), format, project_id, index.path))
        changes = vault.update([index, *pages])
    return Compiled(folder / index.path, len(contents.days), len(contents.concepts), changes, before)


def refresh_wikis(memory: Memory) -> list[str]:
    """Compile again every wiki that is still there. Returns a warning for each that could not be reached."""
    problems = []
    for wiki in reversed(wiki_folders(memory.home)):
        try:
            if Vault(memory.home, Path(wiki.path)).has_pages:
                compile_wiki(memory, Path(wiki.path), wiki.format, wiki.project_id)
            elif not Path(wiki.path).parent.is_dir():
                problems.append(
                    f"The wiki in {wiki.path} is out of reach. If you still have it, compile it again."
                )
        except (EngramError, OSError) as error:
            problems.append(f"The wiki in {wiki.path} was not refreshed, so compile it again: {error}")
    return problems


def _pages(site: Site, contents: Contents) -> list[Page]:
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
