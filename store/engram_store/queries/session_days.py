"""Each day's work. A session that ran over several local days has a part in each."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping
from datetime import date
from functools import cache, cached_property
from typing import Literal

from msgspec import Struct

from engram_store.model.commits import Commit, PullRequest
from engram_store.model.paths import is_absolute, project_path
from engram_store.model.records import Document, Passage
from engram_store.model.work import MessageSize, WorkSlot
from engram_store.queries.scoped import ScopedMemory
from engram_store.text.statements import gist, is_narration, reads_as_prose

KindOfWork = Literal["development", "research", "operations"]

_REQUESTS = 5
_OPENING = 600  # characters of a message that can matter here
_REPORT = 200  # a message of this length reports or explains something
_OPERATIONS_FILE = re.compile(
    r"(?:^|/)(?:\.github|\.circleci|ansible|deploy|helm|infra|k8s|terraform)/"
    r"|(?:^|/)(?:Dockerfile|Makefile|Procfile|\.env|\.gitignore)[^/]*$"
    r"|\.(?:cfg|conf|ini|lock|nix|service|tf|toml|ya?ml)$"
)
_OPERATIONS_TALK = re.compile(
    r"\b(?:back ?up|commit and|deploy|install|merge conflict|migrate|provision|publish|push|rebase|release"
    r"|restart|roll ?back|upgrade)\b",
    re.IGNORECASE,
)


class MessageGist(Struct, frozen=True):
    text: str
    ref: str


class SessionDay:
    """What one session did on one day."""

    def __init__(self, session: Document, started: float, passages: Mapping[int, Passage]) -> None:
        self.session = session
        self.started = started
        self.date = date.fromtimestamp(started)
        self.prompts: list[MessageSize] = []
        self.replies: list[MessageSize] = []
        self.files: Counter[str] = Counter()  # edits, by path within the project
        self.commands = 0
        self.commits: list[Commit] = []
        self.pull_requests: list[PullRequest] = []
        self._passages = passages

    @property
    def continued(self) -> bool:
        return date.fromtimestamp(self.session.started) < self.date

    @cached_property
    def effort(self) -> int:
        return len(self.prompts) + len(self.replies) + self.files.total() + self.commands

    @cached_property
    def requests(self) -> list[MessageGist]:
        """The first prompt that says something, and the fullest of the others, in their order."""
        asked = list({each.text: each for each in self._gists(self.likely_requests(), 200, 70)}.values())
        full = [each for each in asked if reads_as_prose(each.text)] or asked[:1]
        fullest = sorted(full[1:], key=lambda each: -len(each.text))[: _REQUESTS - 1]
        return full[:1] + [each for each in full[1:] if each in fullest]

    @cached_property
    def first_request(self) -> MessageGist | None:
        """The first of `requests`, without the cost of the others."""
        asked = self._gists(self.likely_requests(), 200, 70)
        return next((each for each in asked if reads_as_prose(each.text)), None) or next(
            iter(self.requests), None
        )

    @cached_property
    def ending(self) -> MessageGist | None:
        """The last reply that reports, rather than announces the next step, as short ones mostly do."""
        gists = self._gists(self.likely_endings(), 320, 160, lead_ins=False)
        return next((each for each in gists if not is_narration(each.text)), None)

    @cached_property
    def work(self) -> KindOfWork:
        upkeep = sum(edits for path, edits in self.files.items() if _OPERATIONS_FILE.search(path))
        if self.files:
            return "operations" if 2 * upkeep > self.files.total() else "development"
        asked = self.first_request.text if self.first_request else ""
        asked_for_it = _OPERATIONS_TALK.search(asked) and "?" not in asked
        return "operations" if self.commits or (self.commands and asked_for_it) else "research"

    def likely_requests(self) -> list[int]:
        """The passage ids of the first two prompts and of the longest others."""
        longest = sorted(self.prompts[2:], key=lambda each: -min(each[1], _REPORT))[: 2 * _REQUESTS]
        return [each[0] for each in self.prompts if each in longest or each in self.prompts[:2]]

    def likely_endings(self) -> list[int]:
        """The passage ids of the last replies, the likeliest first. The very last may be a short answer."""
        last = self.replies[:-4:-1]
        reports = [each for each in reversed(self.replies) if each[1] >= _REPORT][:3]
        return [passage for passage, _ in dict.fromkeys(reports + last)]

    def _gists(self, ids: list[int], limit: int, enough: int, lead_ins: bool = True) -> Iterator[MessageGist]:
        for passage in filter(None, map(self._passages.get, ids)):
            if text := gist(passage.text[:_OPENING], limit, enough, lead_ins):
                yield MessageGist(text, passage.ref)


def session_days(
    memory: ScopedMemory, since: float | None = None, until: float | None = None, most_days: int = 0
) -> list[SessionDay]:
    """In the order they began. `most_days` keeps only the latest days."""
    passages: dict[int, Passage] = {}
    parts = _parts_by_session_and_day(memory, since, until, passages)
    if most_days:
        kept = set(sorted({day for _, day in parts})[-most_days:])
        parts = {key: part for key, part in parts.items() if part.date in kept}
    for session, commit in memory.fact_rows(Commit, since=since, until=until):
        if not commit.amended and (part := parts.get((session.number, date.fromtimestamp(commit.at)))):
            part.commits.append(commit)
    for session, request in memory.fact_rows(PullRequest, since=since, until=until):
        if part := parts.get((session.number, date.fromtimestamp(request.at))):
            part.pull_requests.append(request)
    wanted = (id_ for part in parts.values() for id_ in (*part.likely_requests(), *part.likely_endings()))
    passages.update((each.id, each) for each in memory.library.passages_by_id(wanted))
    return sorted(
        (each for each in parts.values() if each.effort), key=lambda each: (each.started, each.session.id)
    )


def by_project(parts: Iterable[SessionDay]) -> list[list[SessionDay]]:
    """The busiest project first."""
    projects = defaultdict(list)
    for part in parts:
        projects[part.session.project_id].append(part)
    return sorted(projects.values(), key=lambda own: -sum(each.effort for each in own))


def _parts_by_session_and_day(
    memory: ScopedMemory, since: float | None, until: float | None, passages: Mapping[int, Passage]
) -> dict[tuple[int, date], SessionDay]:
    @cache
    def shown_path(path: str, root: str, checkout: str) -> str:
        """Empty for an excluded file, and for one outside the project, such as a plan or a scratch file."""
        relative = project_path(path, (root, checkout))
        return "" if is_absolute(relative) or memory.scope.hides_path(path) else relative

    parts: dict[tuple[int, date], SessionDay] = {}
    for session, slot in memory.fact_rows(WorkSlot, since=since, until=until):
        key = session.number, date.fromtimestamp(slot.at)
        if key not in parts:
            parts[key] = SessionDay(session, slot.at, passages)
        part = parts[key]
        part.prompts += slot.prompts
        part.replies += slot.replies
        part.commands += slot.commands
        for path, edits in slot.edits.items():
            if shown := shown_path(path, session.root, session.checkout):
                part.files[shown] += edits
    return parts
