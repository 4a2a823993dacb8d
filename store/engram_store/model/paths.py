"""Paths as transcripts record them, which may come from any system."""

import posixpath
import re
from collections.abc import Iterable
from contextlib import suppress
from functools import lru_cache
from pathlib import Path

WINDOWS_PATH = re.compile(r"[A-Za-z]:[\\/]|\\\\")
_WORKTREE = re.compile(r"(?:/\.claude/|/\.|(?<=[^/])[-._])worktrees/[^/]+")
_CATCH_ALL = re.compile(r"(?:[A-Z]:)?/?(?:root|tmp|(?:Users|home)(?:/[^/]+)?)?")


@lru_cache(1 << 12)
def portable(path: str) -> str:
    """One spelling for a path: forward slashes, no dots, a capital drive letter."""
    if WINDOWS_PATH.match(path):
        path = path.removeprefix("\\\\?\\").replace("\\", "/")
        path = path[0].upper() + path[1:]
    return posixpath.normpath(path) if path else ""


def base_name(path: str) -> str:
    return path.replace("\\", "/").rstrip("/").rpartition("/")[2] or path


def is_within(path: str, folder: str) -> bool:
    """Both are portable paths. Windows paths compare without case."""
    if folder[1:2] == ":":
        path, folder = path.lower(), folder.lower()
    return bool(folder) and (path == folder or path.startswith(folder.rstrip("/") + "/"))


def is_catch_all(folder: str) -> bool:
    """A home folder or the like: to lie within it does not make two folders one project."""
    return bool(_CATCH_ALL.fullmatch(folder)) or folder == Path.home().as_posix()


def split_worktree(path: str) -> tuple[str, str] | None:
    """The main checkout and the working tree, where a path's name shows that it lies in a worktree."""
    match = _WORKTREE.search(path)
    return (path[: match.start()], path[: match.end()]) if match else None


def project_path(path: str, checkouts: Iterable[str]) -> str:
    """A file's path within its project, the same in every worktree; absolute if it lies outside."""
    path = portable(path)
    worktree = split_worktree(path)
    for checkout in checkouts:
        if worktree and worktree[0] == checkout:
            checkout = worktree[1]
        if path != checkout and is_within(path, checkout):
            return path[len(checkout) :].lstrip("/")
    return path


def typed_path(name: Path | str) -> Path:
    """The path that a person means. What cannot be expanded or resolved stands as it is."""
    path = Path(name)
    with suppress(RuntimeError):
        path = path.expanduser()
    with suppress(OSError, RuntimeError, ValueError):
        path = path.resolve()
    return path


def is_unicode(path: Path | str) -> bool:
    """A name in a legacy encoding holds stand-ins for its bytes, which can be neither stored nor printed."""
    name = str(path)
    return name.isascii() or not re.search("[\ud800-\udfff]", name)
