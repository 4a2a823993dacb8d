"""What sessions left open, and whether later work or the person has closed it since."""

import math
import os
import re
from collections import defaultdict
from collections.abc import Iterator
from functools import cache, cached_property, partial
from pathlib import Path

from msgspec import Struct
from msgspec.structs import replace

from engram_store.decisions.stems import stems
from engram_store.errors import EngramError
from engram_store.library.marks import item_id
from engram_store.model.commits import Commit, OtherCheckout, PullRequest, Push
from engram_store.model.labels import counted
from engram_store.model.periods import DAY_SECONDS
from engram_store.model.records import Document
from engram_store.model.work import PLAN_PREFIX, FinishedWork, ItemKind, LeftOpen
from engram_store.queries.scoped import ScopedMemory

_FIRST_WINDOW = 14 * DAY_SECONDS
_GUESS_LIFETIME = 90 * DAY_SECONDS  # of a commit that looks unpushed, where git cannot tell
_SHARE = 0.7  # of an item's words that the work must have, to have finished it
_ENOUGH_WORDS = 7  # however long the item is
_SHORTEST_SUBJECT = 3  # words, for work to finish a longer item that has them all
_GIT_CHORE = re.compile(
    r"(?:(?:decide|confirm) whether to (?:also )?)?(?:open (?:an?|the) (?:PR|pull request)\b"
    r"|(?:stage|commit|(?:force-)?push|merge)"
    r"(?:\Z|,| and | it\b|[\w ]{0,30} (?:branch|changes?|commits?|PR)\b))",
    re.IGNORECASE,
)
_RETRY = re.compile(r"re-?(?:run|test)\b", re.IGNORECASE)

_Commits = list[tuple[Document, Commit]]


class Closure(Struct, frozen=True):
    """Why an item is no longer open. With no session, the person closed it."""

    at: float
    session: Document | None = None
    ref: str = ""


class OpenItem(Struct, frozen=True):
    id: str
    kind: ItemKind
    text: str
    session: Document
    at: float
    ref: str
    closure: Closure | None = None
    short_text: str = ""  # of unpushed commits: `text` without the last commit's subject


class _Work(Struct, frozen=True, dict=True):
    session: Document
    at: float
    ref: str
    text: str  # a commit's subject, or else stems
    is_commit: bool = False

    @cached_property
    def words(self) -> frozenset[str]:
        """Most work is never compared with an item."""
        return frozenset(stems(self.text) if self.is_commit else self.text.split())


def work_items(memory: ScopedMemory, since: float | None = None) -> Iterator[OpenItem]:
    """Open and closed items, the latest session's first. History is read only as far back as is consumed."""
    latest = next(memory.library.newest("session"), None)
    if not latest:
        return
    history = _History(memory)
    seen = set()
    closed = memory.library.closed_items()
    floor = since or 0
    until, start, span = None, latest.ended, _FIRST_WINDOW
    while until is None or until > floor:
        start, span = max(start - span, floor), span * 2
        for item in history.extend(start, until):
            if (wording := (item.session.project_id, item.text.casefold())) not in seen:
                seen.add(wording)
                closure = Closure(closed[item.id]) if item.id in closed else history.closure(item)
                yield replace(item, closure=closure)
        until = start


class _History:
    """The work from some time until now, which grows backwards."""

    def __init__(self, memory: ScopedMemory) -> None:
        self._memory = memory
        self._now = memory.end_of_history
        self._work: dict[str, list[_Work]] = defaultdict(list)  # by project, newest first
        self._work_since: dict[str, float] = {}  # how far back each project's has been read
        self._is_folder = cache(os.path.isdir)
        self._published: dict[tuple[str, str], float] = {}  # the last push, by project and branch
        self._unpushed_in = cache(_unpushed_subjects)
        self._reported: set[tuple[str, str]] = set()  # projects and branches

    def extend(self, since: float, until: float | None) -> list[OpenItem]:
        """Add an earlier span of time, and return its items."""
        rows = partial(self._memory.fact_rows, since=since, until=until)
        commits: _Commits = []
        # Further back only git can say that a commit is unpushed, so it is asked which projects have any.
        projects = self._with_unpushed if until and self._now - until >= _GUESS_LIFETIME else None
        if projects is None or projects:
            commits = [each for each in rows(Commit, project_ids=projects) if not each[1].amended]
            pushes = [(session, row.key, row.at) for session, row in rows(Push, project_ids=projects)]
            pushes += [(session, x.branch, x.at) for session, x in rows(PullRequest, project_ids=projects)]
            for session, branch, at in pushes:
                key = session.project_id, branch
                self._published[key] = max(at, self._published.get(key, 0))
        items = [
            OpenItem(row.key, row.kind, row.text, session, row.at, row.ref) for session, row in rows(LeftOpen)
        ]
        return sorted([*items, *self._unpushed(commits)], key=lambda each: -each.at)

    def closure(self, item: OpenItem) -> Closure | None:
        """The first later work in its project that did what it says."""
        if item.kind == "unpushed":
            return None
        words = frozenset(stems(item.text.removeprefix(PLAN_PREFIX)))
        # Committing, pushing and trying again are mostly done by hand, before the next commit.
        is_housekeeping = _GIT_CHORE.match(item.text) or (
            item.kind == "next step" and _RETRY.match(item.text)
        )
        found = None
        for work in self._work_after(item):
            if work.at <= item.at:
                break
            if (is_housekeeping and work.is_commit) or _finishes(work.words, words):
                found = Closure(work.at, work.session, work.ref)
        return found

    def _work_after(self, item: OpenItem) -> list[_Work]:
        """That of its project, newest first, which is read only as far back as items need it."""
        project_id = item.session.project_id
        if item.at < (until := self._work_since.get(project_id, math.inf)):
            rows = partial(self._memory.fact_rows, since=item.at, until=until, project_ids=[project_id])
            work = [_Work(session, x.at, x.ref, x.stems) for session, x in rows(FinishedWork)]
            commits = [each for each in rows(Commit) if not each[1].amended]
            work += [_Work(session, x.at, x.ref, x.subject, True) for session, x in commits]
            self._work[project_id] += sorted(work, key=lambda each: -each.at)
            self._work_since[project_id] = item.at
        return self._work[project_id]

    def _unpushed(self, commits: _Commits) -> Iterator[OpenItem]:
        """One item for each branch, from the last session that committed to it."""
        branches = defaultdict(list)
        for session, commit in commits:
            key = session.project_id, commit.branch
            if not commit.pushed and key not in self._reported and self._is_unpushed(session, commit):
                branches[key].append((session, commit))
        for key in sorted(branches):
            self._reported.add(key)
            session, last = branches[key][-1]
            where = f" on {last.branch}" if last.branch else ""
            short_text = f"Push {counted(len(branches[key]), 'commit')}{where}"
            text = f"{short_text}: {last.subject or last.key}"
            id_ = item_id(session.id, last.ref)
            yield OpenItem(id_, "unpushed", text, session, last.at, last.ref, short_text=short_text)

    def _is_unpushed(self, session: Document, commit: Commit) -> bool:
        """Asks git, since people also push by hand. If git cannot tell, only the latest work counts."""
        if self._published.get((session.project_id, commit.branch), 0) >= commit.at:
            return False
        folder = commit.folder if self._is_folder(commit.folder) else session.root
        if (subjects := self._unpushed_in(folder)) is not None:
            return commit.subject in subjects
        is_latest = session.ended >= self._last_edits.get(session.project_id, 0)
        is_recent = self._now - commit.at < _GUESS_LIFETIME
        return is_latest and is_recent and commit.branch in ("", session.branch)

    @cached_property
    def _with_unpushed(self) -> set[str]:
        others = {(session.project_id, row.key) for session, row in self._memory.fact_rows(OtherCheckout)}
        folders = self._memory.project_roots | others
        return {project_id for project_id, folder in folders if self._unpushed_in(folder)}

    @cached_property
    def _last_edits(self) -> dict[str, float]:
        return self._memory.library.last_edits()


def _finishes(work: frozenset[str], item: frozenset[str]) -> bool:
    shared = len(work & item)
    needed = max(min(math.ceil(_SHARE * len(item)), _ENOUGH_WORDS), min(len(item), 2), 1)
    return shared >= needed or shared == len(work) >= _SHORTEST_SUBJECT


def _unpushed_subjects(folder: str) -> set[str] | None:
    """None if git cannot tell, as when the folder is gone. Subjects, unlike hashes, survive a rebase."""
    from engram_store.git.history import Checkout

    try:
        return Checkout(Path(folder)).unpushed_subjects() if folder and Path(folder).is_dir() else None
    except EngramError:
        return None
