"""Lists the wanted files under a folder, skipping hidden folders and what .gitignore names."""

import os
from collections import deque
from collections.abc import Callable, Iterator
from operator import attrgetter
from pathlib import Path

from engram_store.ingest.gitignore import IgnoreRules
from engram_store.sources.agents import project_instructions, project_transcripts

Wanted = Callable[[str, str], bool]  # takes a folder and a file's name

# The hidden folders where agents keep instructions are entered, but only for those.
_INSTRUCTIONS = set(project_instructions())
_INSTRUCTION_FOLDERS = {name.partition("/")[0] for name in _INSTRUCTIONS if name.startswith(".")}
_TRANSCRIPTS = set(project_transcripts())  # read though git ignores them, as their agents ask it to


def walk(
    root: Path,
    wanted: Callable[[Path], bool],
    on_error: Callable[[Path, OSError], None],
    *,
    gitignore: bool = True,
) -> Iterator[Path]:
    """Each real file once, in sorted order. `on_error` is called for each folder that cannot be listed.

    Pass `gitignore=False` for an agent's folder: people keep transcripts out of git, not out of engram.
    """
    names = walk_names(root, lambda folder, name: wanted(Path(folder, name)), on_error, gitignore=gitignore)
    return map(Path, names)


def walk_names(
    root: Path, wanted: Wanted, on_error: Callable[[Path, OSError], None], *, gitignore: bool
) -> list[str]:
    """`walk` with paths as strings, for an ingest: making a `Path` takes longer than a file's `stat`."""
    return _Walk(root, wanted, on_error, gitignore).files()


class _Walk:
    def __init__(
        self,
        root: Path,
        wanted: Wanted,
        on_error: Callable[[Path, OSError], None],
        gitignore: bool,
    ) -> None:
        self._root = root
        self._real_root = Path(os.path.realpath(root))
        self._wanted = wanted
        self._on_error = on_error
        self._gitignore = gitignore
        self._found: dict[str, str] = {}  # by real path
        self._listed: set[str] = set()
        self._folders: deque[tuple[str, str, IgnoreRules]] = deque()
        self._links: deque[tuple[Path, IgnoreRules]] = deque()

    def files(self) -> list[str]:
        rules = IgnoreRules.above(self._root) if self._gitignore else IgnoreRules()
        self._folders.append((str(self._root), str(self._real_root), rules))
        while self._folders or self._links:
            if self._folders:  # links go last, so that a file is listed under its real name if possible
                self._list(*self._folders.popleft())
            else:
                self._follow(*self._links.popleft())
        return sorted(self._found.values(), key=lambda path: path.replace(os.sep, "\0"))  # by folder

    def _list(self, folder: str, real: str, rules: IgnoreRules) -> None:
        if real in self._listed:
            return
        self._listed.add(real)
        entries = self._entries(folder)
        if self._gitignore and any(entry.name == ".gitignore" for entry in entries):
            rules = rules.within(Path(folder))
        for entry in entries:
            name, is_folder = entry.name, _is_folder(entry)
            is_ignored = rules.layers and name not in _TRANSCRIPTS and rules.ignores(entry.path, is_folder)
            if is_ignored or (is_folder and _is_hidden(name)):
                continue
            if entry.is_symlink():
                self._links.append((Path(entry), rules))
            elif is_folder:
                self._folders.append((entry.path, f"{real}{os.sep}{name}", rules))
            elif self._wanted(folder, name):
                self._found.setdefault(entry.path if real == folder else f"{real}{os.sep}{name}", entry.path)

    def _entries(self, folder: str) -> list[os.DirEntry[str]]:
        try:
            with os.scandir(folder) as listing:
                entries = sorted(listing, key=attrgetter("name"))
        except OSError as error:
            self._on_error(Path(folder), error)
            return []
        name = folder.rpartition(os.sep)[2]
        if name in _INSTRUCTION_FOLDERS and folder != str(self._root):
            return [entry for entry in entries if f"{name}/{entry.name}" in _INSTRUCTIONS]
        return entries

    def _follow(self, link: Path, rules: IgnoreRules) -> None:
        real = os.path.realpath(link)
        if not _is_folder(link):
            if self._wanted(str(link.parent), link.name):
                self._found.setdefault(real, str(link))
        elif not self._real_root.is_relative_to(real):  # a link to a folder above leads back here
            self._folders.append((str(link), real, rules))


def _is_folder(entry: os.DirEntry[str] | Path) -> bool:
    try:
        return entry.is_dir()
    except OSError:  # a link to itself, or to a folder without permission
        return False


def _is_hidden(name: str) -> bool:
    return name == "node_modules" or (name.startswith(".") and name not in _INSTRUCTION_FOLDERS)
