"""Ask git about a commit or a line. Only plumbing that writes nothing to the repository is used."""

import os
import re
import subprocess
import time
from pathlib import Path

from msgspec import Struct

from engram_store.errors import EngramError, NotFoundError

_SETTINGS = (
    "-c",
    "core.quotePath=false",
    "-c",
    "core.fsmonitor=false",
    "-c",
    "diff.suppressBlankEmpty=false",
    "--literal-pathspecs",
)
_ENVIRONMENT = {"GIT_OPTIONAL_LOCKS": "0", "GIT_NO_LAZY_FETCH": "1", "LC_ALL": "C"}
_PATCH = ("--patch", "--unified=5000", "--find-renames", "--no-ext-diff", "--no-textconv")
_FOLLOW_MOVES = ("-M100", "-C100")  # of 100 letters or more; at git's default of 20, boilerplate counts
_HUNK = re.compile(r"@@ -\S+ \+(\d+)")


class FileDiff(Struct):
    added: dict[int, str] = {}  # by line number
    removed: list[str] = []
    kept: list[str] = []  # the rest of the file, as far as 5,000 lines from a change


class GitCommit(Struct, frozen=True):
    """With no `hash`, it stands for changes that are not committed yet."""

    hash: str
    subject: str
    author: str
    authored: float  # amend and rebase keep this time
    committed: float
    files: dict[str, FileDiff]
    parent_authored: float = 0


class BlamedLine(Struct, frozen=True):
    """`path` and `number` are as they were in `commit`, which holds the diff of that file alone."""

    commit: GitCommit
    path: str
    number: int
    text: str


class Checkout:
    def __init__(self, root: Path) -> None:
        self.root = root

    @classmethod
    def at(cls, folder: Path) -> "Checkout":
        done = _git(folder, "rev-parse", "--show-toplevel")
        if "dubious ownership" in done.stderr:
            raise EngramError(f"git does not trust {folder}, which another user owns. See safe.directory.")
        if done.returncode:
            raise NotFoundError(f"{folder} is not in a git repository. Name one with --repo.")
        return cls(Path(done.stdout.removesuffix("\n")))

    def commit(self, name: str, path: str = "") -> GitCommit | None:
        """By its hash, or any name that git knows it by. With a path, only that file's diff is read."""
        found = _git(self.root, "rev-parse", "--verify", "--quiet", "--end-of-options", f"{name}^{{commit}}")
        if found.returncode:
            return None
        shown = ("--always", "--root", "--format=%H%x00%s%x00%an%x00%at%x00%ct%x00", *_PATCH)
        output = self._output("diff-tree", *shown, found.stdout.strip(), "--", *filter(None, [path]))
        if not output:
            return None
        full_hash, subject, author, authored, committed, patch = output.split("\0", 5)
        times = int(authored), int(committed)
        return GitCommit(full_hash, subject, author, *times, _files(patch), self._authored(f"{full_hash}^"))

    def blame(self, path: str, number: int) -> BlamedLine:
        """The commit that wrote a line. Changes of spacing, moves and renames are looked through."""
        lines = self._lines(path)
        if not 0 < number <= len(lines):
            raise NotFoundError(f"{path} has no line {number}: it has {len(lines):,}.")
        options = ("--porcelain", "-w", *_FOLLOW_MOVES, "--no-textconv", f"-L{number},{number}")
        done = _git(self.root, "blame", *options, "--", path)
        if done.returncode and not re.search("no such (?:path|ref)", done.stderr):
            raise _failure(done)
        if done.returncode:  # a new file, or a repository with no commit
            whole = FileDiff(dict(enumerate(lines, 1)))
            return BlamedLine(_uncommitted({path: whole}), path, number, lines[number - 1])
        full_hash, number_then, _ = done.stdout.split(" ", 2)
        path_then = _unquoted(done.stdout.partition("\nfilename ")[2].partition("\n")[0])
        if commit := self.commit(full_hash, path_then):
            return BlamedLine(commit, path_then, int(number_then), lines[number - 1])
        changes = _files(self._output("diff-index", *_PATCH, "HEAD", "--", path))
        return BlamedLine(_uncommitted(changes, self._authored("HEAD")), path, number, lines[number - 1])

    def _authored(self, name: str) -> int:
        """0 if there is no such commit."""
        output = _git(self.root, "rev-list", "--max-count=1", "--format=%at", name, "--").stdout
        return int(output.split()[-1]) if output else 0

    def unpushed_subjects(self) -> set[str]:
        """Of the commits on local branches that no remote has. Empty if there is no remote to push to."""
        if not self._output("remote"):
            return set()
        listed = self._output(
            "rev-list", "--format=%s", "--max-count=5000", "--branches", "--not", "--remotes"
        )
        return set(listed.split("\n")[1::2])  # each subject follows a line with its hash

    def _lines(self, path: str) -> list[str]:
        try:
            text = (self.root / path).read_bytes().decode("utf-8", "replace")
        except OSError as error:
            raise NotFoundError(f"{path} cannot be read in {self.root}: {error.strerror}.") from None
        return text.removesuffix("\n").split("\n") if text else []

    def _output(self, *arguments: str) -> str:
        done = _git(self.root, *arguments)
        if done.returncode:
            raise _failure(done)
        return done.stdout


def _git(folder: Path, *arguments: str) -> subprocess.CompletedProcess[str]:
    command = ["git", "-C", str(folder), *_SETTINGS, *arguments]
    try:
        done = subprocess.run(
            command, stdin=subprocess.DEVNULL, capture_output=True, env=os.environ | _ENVIRONMENT, check=False
        )
    except FileNotFoundError:
        raise EngramError("git is not installed, or not on the PATH.") from None
    except (OSError, ValueError) as error:
        raise EngramError(f"git cannot be run with that name: {error}.") from None
    # Decoded here, since text mode would take a lone carriage return for the end of a line.
    output, errors = done.stdout.decode("utf-8", "replace"), done.stderr.decode("utf-8", "replace")
    return subprocess.CompletedProcess(command, done.returncode, output, errors)


def _failure(done: subprocess.CompletedProcess[str]) -> EngramError:
    return EngramError("git failed: " + done.stderr.strip().rpartition("\n")[2])


def _uncommitted(files: dict[str, FileDiff], parent_authored: float = 0) -> GitCommit:
    now = time.time()
    return GitCommit("", "", "", now, now, files, parent_authored)


def _files(patch: str) -> dict[str, FileDiff]:
    """A deleted file goes by its old path, any other by its new one."""
    files: dict[str, FileDiff] = {}
    for section in f"\n{patch}".split("\ndiff --git ")[1:]:
        header, start, hunks = section.partition("\n@@ ")
        if paths := re.findall(r'(?m)^(?:---|\+\+\+) ("?[ab]/.*?)\t?$', header):
            files[_unquoted(paths[-1])[2:]] = _file_diff(start + hunks)
    return files


def _file_diff(hunks: str) -> FileDiff:
    diff, number = FileDiff(), 0
    for line in hunks.split("\n"):
        if line.startswith("+"):
            diff.added[number] = line[1:]
            number += 1
        elif line.startswith("-"):
            diff.removed.append(line[1:])
        elif line.startswith(" "):
            diff.kept.append(line[1:])
            number += 1
        elif hunk := _HUNK.match(line):
            number = int(hunk[1])
    return diff


def _unquoted(path: str) -> str:
    """git quotes a path that holds a quote or a backslash."""
    return re.sub(r"\\(.)", r"\1", path[1:-1]) if path.startswith('"') else path
