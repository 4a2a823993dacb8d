"""A folder of notes as the audit sees it: its pages, its indexes and the links between them."""

import re
from collections.abc import Iterator
from functools import cached_property
from pathlib import Path

from engram_store.audit.page import Page
from engram_store.errors import EngramError, UnreadableError
from engram_store.ingest.gitignore import compile_patterns
from engram_store.ingest.walk import walk
from engram_store.model.audit_settings import AuditSettings
from engram_store.model.records import Link, Skip
from engram_store.sources.notes.files import is_markdown, is_note, read_note
from engram_store.sources.notes.links import LinkResolver

MEMORY_INDEX = "MEMORY.md"

_LABEL = re.compile(
    r"^[*_]{0,2}([\w ]{1,30}?)(?:[*_]{0,2}:|[*_]{2}$).*+(?:\n++[ \t]*+[-*+] .*+)*+", re.MULTILINE
)


class Folder:
    def __init__(self, root: Path, settings: AuditSettings) -> None:
        self.root = root.expanduser().resolve()
        if not self.root.is_dir():
            raise EngramError(f"{root} is not a folder; name the folder that holds the notes")
        self.settings = settings
        self.skipped: list[Skip] = []
        self.files = list(walk(self.root, lambda _: True, self._skip_folder))
        self.pages = {str(page.path): page for page in self._read_pages()}
        self._resolver = LinkResolver(map(str, self.files))

    def resolve(self, page: Page, link: Link) -> str | None:
        found = self._resolver.resolve(str(page.path), link)
        if found is None and link.wiki:
            return self._memories_by_name.get((page.path.parent, link.target))
        return found

    @cached_property
    def links(self) -> dict[Page, list[Page]]:
        """The other pages that each page links to."""
        return {page: self._linked_from(page) for page in self.pages.values()}

    @cached_property
    def indexes(self) -> list[Page]:
        names = {name.lower() for name in self.settings.index_names}
        return [page for page in self.pages.values() if page.path.name.lower() in names]

    def is_index(self, page: Page) -> bool:
        return page in self._indexes_by_folder.get(page.path.parent, ())

    def index_over(self, page: Page) -> Page | None:
        """The nearest index in the page's folder or above it."""
        above = (self._indexes_by_folder.get(folder) for folder in page.path.parents)
        return next((indexes[0] for indexes in above if indexes), None)

    def related_lines(self, page: Page) -> range:
        """The lines of the page's Related section, heading or label first; empty if it has none."""
        names = tuple(name.lower() for name in self.settings.related_headings)
        for number, heading in enumerate(page.headings):
            if _names_section(heading.text, names):
                after = (later for later in page.headings[number + 1 :] if later.level <= heading.level)
                end = next((page.line_at(later.start) for later in after), len(page.lines) + 1)
                return range(page.line_at(heading.start), end)
        return _labelled_lines(page, names)

    def _read_pages(self) -> Iterator[Page]:
        excluded = compile_patterns(self.settings.exclude) if self.settings.exclude else None
        for path in self.files:
            name = path.relative_to(self.root).as_posix()
            if not (is_markdown(name) and is_note(path)) or (excluded and excluded.match_file(name)):
                continue
            try:
                yield Page(path, name, read_note(path))
            except UnreadableError as error:
                self.skipped.append(Skip(str(path), None, str(error)))

    def _skip_folder(self, folder: Path, error: OSError) -> None:
        self.skipped.append(Skip(str(folder), None, f"cannot be listed: {error.strerror}"))

    def _linked_from(self, page: Page) -> list[Page]:
        targets = dict.fromkeys(self.pages.get(self.resolve(page, link) or "") for link in page.outline.links)
        return [target for target in targets if target and target is not page]

    @cached_property
    def _indexes_by_folder(self) -> dict[Path, list[Page]]:
        by_folder: dict[Path, list[Page]] = {}
        for index in self.indexes:
            by_folder.setdefault(index.path.parent, []).append(index)
        return by_folder

    @cached_property
    def _memories_by_name(self) -> dict[tuple[Path, str], str]:
        """Claude's memory files link to each other by the `name` in their front matter."""
        return {
            (page.path.parent, page.front_matter.first("name")): path for path, page in self.pages.items()
        }


def _labelled_lines(page: Page, names: tuple[str, ...]) -> range:
    """A line such as "**Related:**" opens a section too, which runs as far as its list does."""
    for label in _LABEL.finditer(page.prose, page.front_matter.end):
        if _names_section(label[1], names):
            return range(page.line_at(label.start()), page.line_at(label.end() - 1) + 1)
    return range(0)


def _names_section(heading: str, names: tuple[str, ...]) -> bool:
    """So "Related", "🔗 Related notes" and "See also:" do, but not "Related work on parsers"."""
    words = " ".join("".join(c if c.isalpha() else " " for c in heading.lower()).split())
    return words in names or words.rpartition(" ")[0] in names
