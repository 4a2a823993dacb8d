"""The `broken-link` rule: links to files and headings that do not exist."""

import os
import re
from collections.abc import Iterator
from functools import cached_property
from pathlib import Path
from urllib.parse import quote, unquote

from rapidfuzz import fuzz, process

from engram_store.audit.folder import Folder
from engram_store.audit.page import Page
from engram_store.audit.report import AuditFinding
from engram_store.ingest.walk import walk
from engram_store.model.records import Link
from engram_store.sources.notes.files import is_markdown
from engram_store.sources.notes.link_syntax import is_external
from engram_store.sources.notes.links import LinkResolver
from engram_store.text.plain import fold

_LIKE_ENOUGH = 80
_PLACEHOLDER = re.compile(r"\{\{|\{%|<%|\$\{|^\$|^\.\.\.$|^\w+@\w|^(?:sms|tel):")
_QUERY_OR_LINE = re.compile(r"\?.*|(?::\d+){1,2}$")
_ANCHOR = re.compile(
    r"""\b(?:id|name)=["']([^"'\n]++)|\{#([\w-]++)\}|(?<!\S)(\^[\w-]++)[ \t]*+$""", re.MULTILINE
)
_BUILT_IN_ANCHOR = re.compile(r"top|readme|L\d+(?:-L\d+)?|", re.IGNORECASE)
_REPEAT_NUMBER = re.compile(r"[-_]\d+$")
_PUNCTUATION = re.compile(r"[\W_]+")


def broken_links(folder: Folder) -> Iterator[AuditFinding]:
    checker = _Checker(folder)
    for page in folder.pages.values():
        for link in page.outline.links:
            if is_external(link) or _PLACEHOLDER.search(link.target):
                continue
            if fault := checker.fault(page, link):
                yield page.finding("broken-link", link.line, *fault, about=f"{link.target}#{link.heading}")


class _Checker:
    def __init__(self, folder: Folder) -> None:
        self._folder = folder
        self._vault = _enclosing(folder.root, ".obsidian")
        self._is_logseq = bool(_enclosing(folder.root, "logseq/config.edn"))
        self._top = self._vault or _enclosing(folder.root, ".git") or folder.root
        self._anchors: dict[Page, set[str]] = {}

    def fault(self, page: Page, link: Link) -> tuple[str, str] | None:
        """What is wrong with the link, and how to mend it."""
        found = self._folder.resolve(page, link)
        if found and self._is_plain_path(link) and not _leads_to(_target_path(page.path.parent, link), found):
            found = None
        if found is None:
            if self._leads_elsewhere(page, link):
                return None
            return f"“{link.target}” does not exist", self._file_fix(page, link)
        target = self._folder.pages.get(found)
        if target is None or self._has_heading(target, link.heading):
            return None
        if link.heading.startswith("^"):
            return (
                f"{target.name} has no block “{link.heading}”",
                f"End a paragraph there with {link.heading}.",
            )
        return f"{target.name} has no heading “{link.heading}”", _heading_fix(target, link)

    def _is_plain_path(self, link: Link) -> bool:
        """Only Obsidian looks for a Markdown link's file in other folders."""
        return bool(link.target) and not (link.wiki or self._vault or link.target.startswith("/"))

    def _leads_elsewhere(self, page: Page, link: Link) -> bool:
        """To a folder, an ignored file, a file outside the audited folder, or a page of a web site."""
        if (link.wiki or self._vault) and self._whole_vault.resolve(str(page.path), link):
            return True
        if link.wiki:  # Logseq links to a page by its title or alias too
            return self._is_logseq and fold(link.target) in self._by_alias
        target = _target_path(page.path.parent, link)
        if link.target.startswith("/"):
            from_top = self._top / target.relative_to(target.anchor)
            return not is_markdown(target.name) or _exists(target) or _exists(from_top)
        is_route = not target.suffix and not target.is_relative_to(self._top)  # such as ../../issues
        return (
            is_route or _exists(target) or (target.suffix == ".html" and _exists(target.with_suffix(".md")))
        )

    def _has_heading(self, page: Page, written: str) -> bool:
        if _BUILT_IN_ANCHOR.fullmatch(written):
            return True
        if page not in self._anchors:
            stated = ("".join(groups) for groups in _ANCHOR.findall(page.text))
            self._anchors[page] = {
                *map(_anchor_key, stated),
                *(_anchor_key(heading.text) for heading in page.headings),
            }
        anchors, heading = self._anchors[page], unquote(written)
        forms = (heading, _REPEAT_NUMBER.sub("", heading), heading.rpartition("#")[2])
        return any(_anchor_key(form) in anchors for form in forms)

    def _file_fix(self, page: Page, link: Link) -> str:
        named = self._by_alias.get(fold(link.target)) if link.wiki else None
        if named and fold(named.path.stem) != fold(link.target):
            return f"An alias is not a link target: write [[{named.path.stem}|{link.target}]]."
        wanted = _file_key(Path(unquote(link.target)))
        match = process.extractOne(wanted, self._file_keys, scorer=fuzz.ratio, score_cutoff=_LIKE_ENOUGH)
        if not match:
            return "Create the file, or remove the link."
        path = self._folder.files[match[2]]
        if link.wiki:
            return f"Did you mean [[{path.name.removesuffix('.md')}]]?"
        return f"Did you mean {quote(Path(os.path.relpath(path, page.path.parent)).as_posix())}?"

    @cached_property
    def _whole_vault(self) -> LinkResolver:
        files = walk(self._vault or self._folder.root, lambda _: True, lambda *_: None, gitignore=False)
        return LinkResolver(map(str, files))

    @cached_property
    def _by_alias(self) -> dict[str, Page]:
        pages = self._folder.pages.values()
        return {fold(name): page for page in pages for name in (page.outline.title, *page.outline.aliases)}

    @cached_property
    def _file_keys(self) -> list[str]:
        return [_file_key(path) for path in self._folder.files]


def _heading_fix(target: Page, link: Link) -> str:
    headings = [heading.text for heading in target.headings]
    match = process.extractOne(link.heading, headings, processor=_anchor_key, score_cutoff=_LIKE_ENOUGH)
    if not match:
        return "Add the heading, or link to the whole file."
    slug = re.sub(r"[^\w -]", "", match[0].lower()).replace(" ", "-")
    return f"Did you mean #{match[0] if link.wiki else slug}?"


def _target_path(folder: Path, link: Link) -> Path:
    written = unquote(_QUERY_OR_LINE.sub("", link.target)).replace("\\", "/")
    return Path(os.path.normpath(Path.home() / written[2:] if written.startswith("~/") else folder / written))


def _leads_to(target: Path, found: str) -> bool:
    """`found` may add an extension, or a folder's index page."""
    return fold(found).startswith(fold(str(target)))


def _exists(path: Path) -> bool:
    return "\0" not in str(path) and os.access(path, os.F_OK)


def _enclosing(folder: Path, marker: str) -> Path | None:
    return next((each for each in (folder, *folder.parents) if _exists(each / marker)), None)


def _file_key(path: Path) -> str:
    return fold(path.stem if is_markdown(path.name) else path.name)


def _anchor_key(heading: str) -> str:
    """Renderers differ in the punctuation that they keep in an anchor, so none is compared."""
    return _PUNCTUATION.sub("", fold(heading))
