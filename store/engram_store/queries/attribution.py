"""Which sessions are behind a git commit or a line. Hashes change, so subjects and lines count too."""

import re
from collections.abc import Iterator
from functools import cache
from itertools import takewhile
from pathlib import Path
from typing import Literal

from msgspec import Struct

from engram_store.git.history import BlamedLine, GitCommit
from engram_store.git.repository import repository_at
from engram_store.model.commits import SHORT_HASH, Commit, EditedLines, PullRequest
from engram_store.model.paths import base_name, ends_with
from engram_store.model.periods import DAY_SECONDS
from engram_store.model.records import Document
from engram_store.queries.scoped import ScopedMemory
from engram_store.text.fingerprints import fingerprints, unpacked

# The session's command printed the hash; made a commit of that subject at that time; opened its pull request.
CommitLink = Literal["", "hash", "subject", "pull request"]

_OLDEST_EDIT = 90 * DAY_SECONDS  # before the commit
_CLOCK_SKEW = 120
_SLOWEST_COMMIT = 3600  # a command can wait for permission, or run the tests first
_TELLING_SUBJECT = 20  # characters; a shorter one, such as "wip", counts only within the project
_TELLING_LINES = 3
_LEAST_SHARE = 0.25  # of a commit's lines, unless the session wrote `_MANY_LINES`
_MANY_LINES = 10
_PULL_REQUEST = re.compile(r"\(#(\d+)\)$|^Merge pull request #(\d+)")


class _FileLines(Struct, frozen=True):
    """The fingerprints of one file of a commit."""

    added: set[int]
    removed: set[int]
    kept: set[int]


class MatchedEdit(Struct, frozen=True):
    session: Document
    row: EditedLines
    path: str  # in the commit
    added: set[int]  # the fingerprints that it shares with the commit
    removed: set[int]


class Attribution(Struct):
    session: Document
    link: CommitLink = ""
    ref: str = ""  # of the command that `link` rests on
    edits: list[MatchedEdit] = []  # the one that wrote most comes first
    lines: int = 0  # of the commit's changed lines, those that the session wrote last
    share: float = 0.0


def commits_named(memory: ScopedMemory, name: str) -> list[tuple[Document, Commit]]:
    """Those whose hash a session printed, even if the repository no longer has them."""
    rows = memory.fact_rows(Commit, name[:SHORT_HASH]) if len(name) >= SHORT_HASH else []
    return [(session, row) for session, row in rows if row.has_hash(name)]


class Tracer:
    """Traces the commits of the checkout at `root`."""

    def __init__(self, memory: ScopedMemory, root: Path) -> None:
        self._memory = memory
        self._place = repository_at(root)
        project = memory.library.project_at(root)
        self._project_id = project.id if project else None
        self._name = project.short_name if project else root.name
        self._repository_at = cache(repository_at)

    def commit(self, commit: GitCommit) -> list[Attribution]:
        """Best first: writing the lines counts for more than committing them."""
        found = self._linked(commit)
        changed = _changed_lines(commit)
        total = sum(len(file.added) + len(file.removed) for file in changed.values())
        credited: set[tuple[str, bool, int]] = set()
        for edit in self._edits(commit, changed):
            lines = {(edit.path, True, each) for each in edit.added}
            lines |= {(edit.path, False, each) for each in edit.removed}
            if new := lines - credited:
                credited |= new
                attribution = found.setdefault(edit.session.id, Attribution(edit.session))
                attribution.edits.append(edit)
                attribution.lines += len(new)
                attribution.share = attribution.lines / total
        for each in found.values():
            each.edits.sort(key=lambda edit: -len(edit.added) - len(edit.removed))
        kept = [each for each in found.values() if each.link or self._wrote_enough(each)]
        return sorted(kept, key=lambda each: -each.share - (0.5 if each.link in ("hash", "subject") else 0))

    def line(self, blamed: BlamedLine) -> list[Attribution]:
        """The session whose edit wrote the line; else the one that made this very commit."""
        linked = self._linked(blamed.commit)
        wanted = _nearest_fingerprint(blamed)
        for edit in self._edits(blamed.commit, _changed_lines(blamed.commit)):
            session = edit.session
            attribution = linked.get(session.id) or Attribution(session)
            is_trusted = attribution.link or self._is_own(session) or len(edit.added) >= _TELLING_LINES
            if wanted & edit.added and is_trusted:
                attribution.edits, attribution.lines = [edit], 1
                return [attribution]
        return [each for each in linked.values() if each.link == "hash"]

    def _linked(self, commit: GitCommit) -> dict[str, Attribution]:
        found: dict[str, Attribution] = {}
        for session, link, ref in self._links(commit) if commit.hash else ():
            found.setdefault(session.id, Attribution(session, link, ref))
        return found

    def _links(self, commit: GitCommit) -> Iterator[tuple[Document, CommitLink, str]]:
        rows = self._memory.fact_rows
        for session, made in commits_named(self._memory, commit.hash):
            yield session, "hash", made.ref
        for at in dict.fromkeys((commit.authored, commit.committed)):
            for session, made in reversed(rows(Commit, since=at - _SLOWEST_COMMIT, until=at + _CLOCK_SKEW)):
                is_telling = len(made.subject) >= _TELLING_SUBJECT and not self._is_elsewhere(session)
                if made.subject == commit.subject and (is_telling or self._is_own(session)):
                    yield session, "subject", made.ref
                    break
        if number := _PULL_REQUEST.search(commit.subject):
            for session, opened in rows(PullRequest, number[1] or number[2], until=commit.committed):
                remote = self._place.remote if self._place else ""
                if f"//{remote}/" in opened.url.lower() if remote else self._is_own(session):
                    yield session, "pull request", opened.ref

    def _edits(self, commit: GitCommit, changed: dict[str, _FileLines]) -> list[MatchedEdit]:
        """Those that went into the commit, the likeliest author of a line first."""
        paths: dict[str, list[str]] = {}
        for path in changed:
            paths.setdefault(base_name(path), []).append(path)
        since = commit.authored - _OLDEST_EDIT
        until = max(commit.authored, commit.committed) + _CLOCK_SKEW
        edits = []
        for session, row in self._memory.fact_rows(EditedLines, list(paths), since, until):
            fitting = [each for each in paths[row.key] if ends_with(row.path, each)]
            path = max(fitting, key=len, default="")
            file = changed.get(path)
            if file is None or not _went_into(row, file, commit):
                continue
            if self._memory.library.shows_file(session, row.path) and not self._is_elsewhere(session):
                shared = unpacked(row.added) & file.added, unpacked(row.removed) & file.removed
                edits.append(MatchedEdit(session, row, path, *shared))
        # An edit after the author's time can only have come in by an amend or a squash.
        return sorted(edits, key=lambda edit: (edit.row.at > commit.authored + _CLOCK_SKEW, -edit.row.at))

    def _wrote_enough(self, attribution: Attribution) -> bool:
        if attribution.lines < _TELLING_LINES and not self._is_own(attribution.session):
            return False
        return attribution.share >= _LEAST_SHARE or attribution.lines >= _MANY_LINES

    def _is_own(self, session: Document) -> bool:
        """In this project, or in a deleted clone of the same name."""
        is_namesake = session.project_short_name == self._name and not self._is_elsewhere(session)
        return is_namesake or session.project_id == self._project_id

    def _is_elsewhere(self, session: Document) -> bool:
        """Whether the session is known to have worked in another repository."""
        if session.project_id == self._project_id or self._place is None:
            return False
        other = self._repository_at(Path(session.checkout))
        return other is not None and other.root != self._place.root


def _changed_lines(commit: GitCommit) -> dict[str, _FileLines]:
    """A line that only moved counts as neither added nor removed, unless nothing else changed."""
    changed = {}
    for path, diff in commit.files.items():
        added, removed, kept = (
            fingerprints("\n".join(lines)) for lines in (diff.added.values(), diff.removed, diff.kept)
        )
        moved = added & removed if added != removed else set()
        changed[path] = _FileLines(added - moved, removed - moved, kept | moved)
    return changed


def _went_into(row: EditedLines, file: _FileLines, commit: GitCommit) -> bool:
    """Whether much of the edit is in the commit: any two changes share a `return None` or two."""
    added = unpacked(row.added)
    if not added:
        removed = unpacked(row.removed)
        return 0 < len(removed) <= 3 * len(removed & file.removed)
    if row.at < commit.parent_authored:  # it may be in an earlier commit, whose boilerplate this one repeats
        added -= file.kept
    shared = len(added & file.added)
    return 0 < len(added) <= 3 * shared or shared >= max(_TELLING_LINES, len(file.added) / 2)


def _nearest_fingerprint(blamed: BlamedLine) -> set[int]:
    """A blank line or a closing brace has none of its own, and goes with the lines added around it."""
    diff = blamed.commit.files.get(blamed.path)
    added = diff.added if diff else {}
    above = takewhile(added.__contains__, range(blamed.number, 0, -1))
    below = takewhile(added.__contains__, range(blamed.number, blamed.number + len(added)))
    texts = (blamed.text, *(added[number] for number in (*above, *below)))
    return next(filter(None, map(fingerprints, texts)), set())
