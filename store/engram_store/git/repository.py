"""Find the repository that a folder belongs to, by reading four of git's files.

Hooks do this on every prompt, so it neither imports a git library nor needs git to be installed.
"""

import re
from pathlib import Path

from msgspec.structs import replace

from engram_store.model.paths import is_within, portable, split_worktree
from engram_store.model.records import Place
from engram_store.patterns import regex
from engram_store.text.checksum import checksum

_REMOTE = re.compile(r'^\s*\[remote "([^"]+)"\][^\[]*?^\s*url\s*=\s*(\S+)', re.MULTILINE)
_ADDRESS = regex(r"(?:[\w+]+://)?(?:.*@)?([\w.-]+)(?::\d+(?=/))?[:/]+([^?#]+?)(?:\.git)?/*(?:[?#].*)?")


def locate(folder: str, remote: str = "", branch: str = "", worktree: tuple[str, str] = ("", "")) -> Place:
    """The repository on disk; if there is none, what the folder's name and its transcript imply.

    `worktree` is a main checkout and a working tree of it, in which the folder may lie.
    """
    folder = portable(folder)
    if found := repository_at(Path(folder)):
        return replace(found, remote=found.remote or canonical(remote))
    root, checkout = map(portable, worktree)
    if not (root and is_within(folder, checkout)):
        root, checkout = split_worktree(folder, branch) or (folder, folder)
    return Place(root, checkout, canonical(remote), repository=bool(branch or remote) or root != checkout)


def repository_at(folder: Path) -> Place | None:
    if not folder.is_absolute():
        return None
    home = Path.home()
    for checkout in (folder, *folder.parents):
        # Dotfiles kept in git would otherwise make one project of everything under the home folder.
        if checkout == home != folder:
            break
        if git := _git_folder(checkout):
            root = git.parent if git.name == ".git" else checkout
            first_reflog_entry = _first_line(git / "logs" / "HEAD")
            fingerprint = checksum(first_reflog_entry) if first_reflog_entry else ""
            return Place(portable(str(root)), portable(str(checkout)), _remote(git), fingerprint, True)
    return None


def canonical(remote: str) -> str:
    """One form for the ssh and https addresses of a repository, without credentials."""
    address = _ADDRESS.fullmatch(remote[:500]) if not remote.startswith(("/", ".", "file:")) else None
    return f"{address[1]}/{address[2]}".lower() if address and len(address[1]) > 1 else ""


def _git_folder(checkout: Path) -> Path | None:
    """The folder that all worktrees of this checkout share."""
    marker = checkout / ".git"
    try:
        if marker.is_dir():
            return marker
    except (OSError, ValueError):
        return None
    pointer = _first_line(marker)
    if not pointer.startswith("gitdir:"):
        return None
    own = checkout / pointer.removeprefix("gitdir:").strip()
    return Path(portable(str(own / _first_line(own / "commondir"))))


def _remote(git: Path) -> str:
    remotes = dict(_REMOTE.findall(_start_of(git / "config")))
    return canonical(remotes.get("origin") or next(iter(remotes.values()), ""))


def _first_line(path: Path) -> str:
    return _start_of(path).partition("\n")[0].strip()


def _start_of(path: Path) -> str:
    try:
        with path.open(encoding="utf-8", errors="replace") as file:
            return file.read(1 << 14)
    except (OSError, ValueError):
        return ""
