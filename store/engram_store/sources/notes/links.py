"""Which file a link leads to, by Obsidian's, Logseq's and Markdown's rules."""

import posixpath
import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterable, Iterator
from datetime import datetime
from urllib.parse import unquote

from engram_store.model.records import Link
from engram_store.sources.notes.files import MARKDOWN_SUFFIXES
from engram_store.sources.notes.link_syntax import is_external

_ENDINGS = ("", *MARKDOWN_SUFFIXES[:2], ".mdx")
_FOLDER_PAGES = ("/index.md", "/readme.md")


_ORDINAL = re.compile(r"(?<=\d)(?:st|nd|rd|th)\b")
_JOURNAL_TITLES = ("%b %d, %Y", "%B %d, %Y", "%d %b %Y", "%d %B %Y", "%Y-%m-%d", "%Y/%m/%d", "%A, %Y/%m/%d")


def page_name(file_name: str) -> str:
    """The title that a file's name stands for. Logseq writes "/" as "___", and "?" as "%3F"."""
    stem = file_name.rpartition(".")[0].removesuffix(".excalidraw") or file_name
    return unquote(re.sub(r"(?<=[^_])___(?=[^_])", "/", stem))


class LinkResolver:
    """Resolves among a fixed set of paths, from any system, without touching the disk.

    The root of a vault or bundle is not known, so each folder above the linking note may be it.
    """

    def __init__(self, paths: Iterable[str]) -> None:
        self._paths: dict[str, list[str]] = defaultdict(list)
        self._by_name: dict[str, list[str]] = defaultdict(list)
        self._nearest: dict[tuple[str, str], str | None] = {}
        self._by_page: dict[str, list[str]] = defaultdict(list)
        for path in sorted(paths):
            key = _key(path)
            if key.endswith((".md", ".org")):
                self._by_page[_key(page_name(posixpath.basename(key)))].append(key)
            self._paths[key].append(path)
            self._by_name[posixpath.basename(key)].append(key)

    def resolve(self, source_path: str, link: Link) -> str | None:
        """The path as it was given; None for a link to the web or to nothing."""
        if is_external(link):
            return None
        if not link.target:
            return source_path
        folder = posixpath.dirname(_key(source_path))
        for written in _readings(link):
            target = _key(written)
            if key := self._by_place(folder, target, link.wiki) or self._by_ending(folder, target):
                return self._spelt_like(key, written)
        return self._logseq_page(folder, link.target) if link.wiki else None

    def _logseq_page(self, folder: str, title: str) -> str | None:
        """A page is linked by its title and a journal by its day, not by the name of the file."""
        for name in (_key(title), _journal_name(title)):
            if keys := self._by_page.get(name):
                return self._paths[min(keys, key=lambda key: _distance(folder, key))][0]
        return None

    def _by_place(self, folder: str, target: str, wiki: bool) -> str | None:
        for base in _bases(folder, target, wiki):
            place = posixpath.normpath(posixpath.join(base, target.lstrip("/")))
            for ending in _ENDINGS if wiki else (*_ENDINGS, *_FOLDER_PAGES):
                if (key := (place + ending).removeprefix("./")) in self._paths:
                    return key
        return None

    def _by_ending(self, folder: str, target: str) -> str | None:
        if target.startswith(("./", "../", "/")):
            return None
        if (folder, target) not in self._nearest:
            matches = (
                key
                for ending in _ENDINGS
                for key in self._by_name.get(posixpath.basename(target + ending), ())
                if f"/{key}".endswith(f"/{target}{ending}")
            )
            self._nearest[folder, target] = min(matches, key=lambda key: _distance(folder, key), default=None)
        return self._nearest[folder, target]

    def _spelt_like(self, key: str, written: str) -> str:
        """Of files that differ only in case, the one that the link spells."""
        name = posixpath.basename(written)
        return min(self._paths[key], key=lambda path: not posixpath.basename(path).startswith(name))


def _key(path: str) -> str:
    return unicodedata.normalize("NFC", path).replace("\\", "/").replace("\N{NO-BREAK SPACE}", " ").lower()


def _journal_name(title: str) -> str:
    for form in _JOURNAL_TITLES:
        try:
            return datetime.strptime(_ORDINAL.sub("", title), form).strftime("%Y_%m_%d")
        except ValueError:
            continue
    return ""


def _readings(link: Link) -> Iterable[str]:
    if link.wiki:
        return (link.target,)
    return dict.fromkeys((unquote(link.target.partition("?")[0]), link.target))


def _bases(folder: str, target: str, wiki: bool) -> Iterable[str]:
    """The folders that a target may start from, likeliest first."""
    if target.startswith("/"):
        return reversed(list(_upwards(folder)))
    if target.startswith(("./", "../")) or (wiki and "/" not in target):
        return (folder,)
    return _upwards(folder)


def _upwards(folder: str) -> Iterator[str]:
    yield folder
    while (parent := posixpath.dirname(folder)) != folder:
        yield (folder := parent)


def _distance(folder: str, key: str) -> tuple[int, int, str]:
    """Steps up from the folder, then the depth of the file."""
    steps = next((n for n, base in enumerate(_upwards(folder)) if key.startswith(f"{base}/")), len(folder))
    return steps, key.count("/"), key
