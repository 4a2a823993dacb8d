"""Paths as transcripts record them, which may come from any system."""

import posixpath
import re
from collections.abc import Iterable
from contextlib import suppress
from functools import lru_cache
from pathlib import Path

from engram_store.patterns import regex

WINDOWS_PATH = regex(r"[A-Za-z]:[\\/]|\\\\")
_WORKTREE = regex(r"(?:/\.claude/|/\.|(?<=[^/])[-._])worktrees/[^/]+")
_WINDOWS_DRIVE = regex(r"/(?:mnt|cygdrive)/([a-z])(?=/|$)")  # as WSL and Cygwin mount it
_WSL_SHARE = regex(r"//wsl(?:\$|\.localhost)/[^/]+(?=/)", re.IGNORECASE)  # WSL's files, seen from Windows
_CATCH_ALL = regex(r"(?:[A-Za-z]:)?/?(?:root|tmp|(?:[Uu]sers|home)(?:/[^/]+)?)?")


@lru_cache(1 << 12)
def portable(path: str) -> str:
    """One spelling for a path: forward slashes, no dots, a capital drive letter."""
    if WINDOWS_PATH.match(path):
        path = path.removeprefix("\\\\?\\").replace("\\", "/")
        path = path[0].upper() + path[1:]
    return posixpath.normpath(path) if path else ""


def base_name(path: str) -> str:
    return path.replace("\\", "/").rstrip("/").rpartition("/")[2] or path


@lru_cache(1 << 12)
def comparable(path: str) -> str:
    """A portable path in a form that is the same from Windows and from WSL. Windows ignores case."""
    if share := _WSL_SHARE.match(path):
        path = path[share.end() :]
    if drive := _WINDOWS_DRIVE.match(path):
        path = f"{drive[1]}:{path[drive.end() :]}"
    return path.lower() if path[1:2] == ":" else path


def is_within(path: str, folder: str) -> bool:
    """Both are portable paths."""
    if not path.startswith(folder):
        path, folder = comparable(path), comparable(folder)
    return bool(folder) and (path == folder or path.startswith(folder.rstrip("/") + "/"))


def is_absolute(path: str) -> bool:
    """For a portable path, from any system."""
    return path.startswith("/") or path[1:3] == ":/"


def ends_with(path: str, tail: str) -> bool:
    """By whole names: src/app.py ends with app.py, and src/webapp.py does not."""
    return f"/{path}".endswith(f"/{tail}")


def is_catch_all(folder: str) -> bool:
    """A home folder or the like: to lie within it does not make two folders one project."""
    return (
        bool(_CATCH_ALL.fullmatch(folder) or _CATCH_ALL.fullmatch(comparable(folder)))
        or folder == Path.home().as_posix()
    )


def split_worktree(path: str, branch: str = "") -> tuple[str, str] | None:
    """The main checkout and the working tree, where a path's name shows that it lies in a worktree."""
    match = _WORKTREE.search(path)
    if named := _named_after(path, branch):
        return (path[: match.start()] if match else named[0]), named[1]
    return (path[: match.start()], path[: match.end()]) if match else None


def _named_after(path: str, branch: str) -> tuple[str, str] | None:
    """A worktree with its branch's name: `shop/.worktrees/fix/cart`, `shop/trees/fix`, or `shop-fix-cart`."""
    if not branch:
        return None
    name = "[/+_-]".join(map(re.escape, branch.removeprefix("worktree-").replace("+", "/").split("/")))
    beside = r"|(?<=\w)[-._]" if "/" in branch else ""  # after a plain word, it is more likely a coincidence
    match = re.search(rf"(?:(?:/\.?|[-._])worktrees/|/\.?(?:trees|wt)/{beside}){name}(?=/|$)", path)
    if match is None or is_catch_all(path[: match.start()]):
        return None
    return path[: match.start()], path[: match.end()]


def project_path(path: str, checkouts: Iterable[str]) -> str:
    """A file's path within its project, the same in every worktree; absolute if it lies outside."""
    path = portable(path)
    worktree = split_worktree(path)
    around = [worktree[1] if worktree and worktree[0] == each else each for each in checkouts]
    checkout = max((each for each in around if path != each and is_within(path, each)), key=len, default="")
    if not checkout:
        return path
    start = len(checkout) if path.startswith(checkout) else len(comparable(checkout)) - len(comparable(path))
    return path[start:].lstrip("/")


def typed_path(name: Path | str) -> Path:
    """A path that a person typed, with `~` expanded and links resolved where that is possible."""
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
