"""The projects and paths that the settings exclude, and the stored things that they cover."""

import os
import re
import sys
import unicodedata
from collections.abc import Iterable
from fnmatch import fnmatchcase
from pathlib import Path
from typing import Self

from msgspec import Struct

from engram_store.model.paths import base_name, is_within, portable
from engram_store.patterns import regex

_IGNORES_CASE = sys.platform in ("darwin", "win32")
_WILDCARD = re.compile(r"[*?\[]")
_VARIABLE = regex(r"\$(\w+)|\$\{(\w+)\}|%(\w+)%")


class Exclusions(Struct, frozen=True):
    """The `exclude` settings. Entries and paths are compared as written and with their links resolved."""

    projects: frozenset[str] = frozenset()
    paths: frozenset[str] = frozenset()

    @classmethod
    def of(cls, projects: Iterable[str], paths: Iterable[str]) -> Self:
        return cls(
            frozenset(each.lower() for entry in projects for each in _entry_spellings(entry)),
            frozenset(each for entry in paths for each in _entry_spellings(entry)),
        )

    def __bool__(self) -> bool:
        return bool(self.projects or self.paths)

    def covers_path(self, path: Path | str) -> bool:
        """By `exclude.paths`. An entry that is not absolute matches at any depth."""
        return bool(self.paths and path) and any(map(self.matches_path, _spellings(str(path))))

    def covers_project(self, root: str, *names: str) -> bool:
        """By `exclude.projects`: a name of the project, its folder's name, or a path at or above its root."""
        return bool(self.projects) and (
            any(_comparable(name).lower() in self.projects for name in names)
            or any(map(self.matches_root, _spellings(root)))
        )

    def matches_path(self, spelling: str) -> bool:
        return any(
            is_within(spelling, entry)
            or fnmatchcase(f"{spelling}/", f"{entry}/*")
            or fnmatchcase(f"{spelling}/", f"*/{entry}/*")
            for entry in self.paths
        )

    def matches_root(self, spelling: str) -> bool:
        folder = spelling.lower()
        return any(base_name(folder) == entry or is_within(folder, entry) for entry in self.projects)


class Hidden(Struct, frozen=True, cache_hash=True):
    """What is stored but excluded."""

    exclusions: Exclusions = Exclusions()
    documents: frozenset[str] = frozenset()  # ids
    projects: frozenset[str] = frozenset()  # ids
    roots: frozenset[str] = frozenset()  # of the projects that `exclude.projects` covers
    # Excluded files that the summaries of other sessions name: a session's id, and a file's name.
    named_files: frozenset[tuple[str, str]] = frozenset()
    # The commands and other calls of those sessions that name an excluded path.
    call_ids: frozenset[int] = frozenset()
    call_keys: frozenset[str] = frozenset()
    callers: frozenset[int] = frozenset()  # the sessions' numbers

    def covers_path(self, path: Path | str) -> bool:
        """Whether a file or folder is excluded itself, or lies in an excluded project."""
        return bool(self.exclusions and path) and any(
            self.exclusions.matches_path(spelling)
            or self.exclusions.matches_root(spelling)
            or any(is_within(spelling, _comparable(root)) for root in self.roots)
            for spelling in _spellings(str(path))
        )

    def file_names(self, document_id: str) -> list[str]:
        """The longest first, since one can be part of another."""
        names = (name for session, name in self.named_files if session == document_id)
        return sorted(names, key=len, reverse=True)


def with_variables_expanded(entry: str) -> str:
    """`$NAME`, `${NAME}` and `%NAME%`. One that is unset or empty stays, as `$RECYCLE.BIN` must."""
    return _VARIABLE.sub(lambda found: os.environ.get(found[found.lastindex or 0]) or found[0], entry)


def _entry_spellings(entry: str) -> set[str]:
    """Links are resolved in the folders before the first wildcard."""
    entry = with_variables_expanded(entry).strip()
    entry = portable(str(Path.home()) + entry[1:] if entry[:2] in ("~", "~/", "~\\") else entry)
    wildcard = _WILDCARD.search(entry)
    end = max(entry.rfind("/", 0, wildcard.start()), 0) if wildcard else len(entry)
    resolved = {folder + _comparable(entry[end:]) for folder in _spellings(entry[:end])}
    return (resolved | _spellings(entry)) - {""}


def _spellings(path: str) -> set[str]:
    """A path as written, and with its links resolved."""
    on_disk = Path(path).is_absolute() and "\0" not in path
    return {_comparable(path), _comparable(os.path.realpath(path) if on_disk else path)}


def _comparable(path: str) -> str:
    path = unicodedata.normalize("NFC", portable(path))
    return path.lower() if _IGNORES_CASE else path
