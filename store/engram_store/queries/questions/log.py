"""engram log"""

import math
from collections import defaultdict
from collections.abc import Iterator
from datetime import date
from itertools import groupby
from typing import Annotated, Any

from msgspec import Struct

from engram_store.errors import EngramError
from engram_store.model.labels import counted, day, iso
from engram_store.model.periods import midnight, parse_bounds
from engram_store.model.work import WorkSlot
from engram_store.queries.query import About, InProject, Query, Since, Until
from engram_store.queries.rendering import Remark, Row, Styled, line
from engram_store.queries.scoped import ScopedMemory
from engram_store.queries.session_days import MessageGist, SessionDay, by_project, session_days
from engram_store.sources.agents import short_id
from engram_store.text.plain import one_line

_MOST_COMMITS = 5
_LINE_LENGTH = 200


class WorkLog(Struct, frozen=True):
    days: list[SessionDay]  # in the order they began
    has_sessions: bool = True  # in any period


class ShowLog(Query[WorkLog], frozen=True):
    """Show the work of a day or period, by project: what was asked, how it ended, commits and pull requests.

    With no period, it shows the last day of work before today, and today: a stand-up.
    """

    command = "log"
    browses = True

    period: Annotated[
        str, About("Such as yesterday, 'last week', 2026-05 or 7d.", "[PERIOD]", longest=100)
    ] = ""
    since: Since = ""
    until: Until = ""
    project: InProject = None
    limit: Annotated[
        int, About("At most this many days, the latest; 0 means all.", least=0, most=1 << 30)
    ] = 0

    def run(self, memory: ScopedMemory) -> WorkLog:
        memory = memory.narrowed(self.project)
        if self.period and (self.since or self.until):
            raise EngramError("Give a period, or --since and --until, but not both.")
        since, until = parse_bounds(self.period or self.since, self.period or self.until)
        if since is not None and since == until:  # an age such as 7d reaches up to now
            until = None
        if since is None and self.limit:
            since = _start_of_last_days(memory, self.limit, until or math.inf)
        elif since is None and until is None:
            since = _start_of_last_days(memory, 1, midnight(date.today()))
        days = session_days(memory, since, until, self.limit)
        return WorkLog(days, bool(days or memory.library.holds("session")))

    def as_json(self, result: WorkLog) -> dict[str, Any]:
        days = groupby(result.days, lambda part: part.date)
        return {"days": [{"date": when, "sessions": list(map(_part_json, parts))} for when, parts in days]}

    def as_text(self, result: WorkLog, width: int) -> Iterator[Row]:
        """Plain Markdown lists, which paste into a chat or a ticket."""
        for index, (when, parts) in enumerate(groupby(result.days, lambda part: part.date)):
            if index:
                yield line()
            yield line(Styled(f"{when:%A} {when}", "bold"))
            for in_project in by_project(parts):
                yield line(Styled(in_project[0].session.project or "No project", "green"))
                yield from _project_lines(in_project)
        if not result.has_sessions:
            yield Remark("No sessions yet. `engram ingest` reads them.")
        elif not result.days:
            yield Remark("No work is recorded then. `engram log --limit 3` shows the last three days.")


def _start_of_last_days(memory: ScopedMemory, count: int, before: float) -> float:
    """The midnight at which the last `count` days with work begin."""
    starts: list[date] = []
    for session in memory.library.newest("session"):
        if len(starts) >= count and session.ended < midnight(starts[-count]):
            break
        if session.messages and 0 < session.started < before:
            starts = sorted({*starts, date.fromtimestamp(session.started)})
    if not starts:
        return 0
    # A session can go on for days, so the days on which sessions began only bound the search.
    earliest = starts[-count:][0]
    slots = memory.fact_rows(WorkSlot, since=midnight(earliest), until=before)
    first = sorted({earliest, *(date.fromtimestamp(slot.at) for _, slot in slots)})[-count:][0]
    return midnight(first)


def _project_lines(parts: list[SessionDay]) -> Iterator[Row]:
    """Folds sessions of one prompt that asked the same and changed nothing, such as automated reviews."""
    runs: dict[tuple[str, str], list[SessionDay]] = defaultdict(list)
    for part in parts:
        stands_alone = part.files or part.commits or part.pull_requests or len(part.prompts) > 1
        asked = part.first_request.text if part.first_request else part.session.title
        runs[asked, part.session.id if stands_alone else ""].append(part)
    for repeated in runs.values():
        yield from _session_lines(repeated[-1], len(repeated))


def _session_lines(part: SessionDay, times: int) -> Iterator[Row]:
    session, asked = part.session, part.first_request
    notes = [
        short_id(session),
        f"continued from {day(session.started)}" if part.continued else "",
        f"the last of {times} runs" if times > 1 else "",
    ]
    yield line("-", session.title.rstrip("."), Styled(f"({', '.join(filter(None, notes))})", "dim"))
    if asked and not asked.text.startswith(session.title.rstrip(".…")):
        yield _detail("Asked", asked.text, asked.ref)
    if part.ending:
        yield _detail("Ended", part.ending.text, part.ending.ref)
    for commit in part.commits[:_MOST_COMMITS]:
        yield _detail(f"Commit {commit.key}".strip(), commit.subject or f"on {commit.branch}")
    if (more := len(part.commits) - _MOST_COMMITS) > 0:
        yield line("  -", Styled(f"and {counted(more, 'more commit')}", "dim"))
    for request in part.pull_requests:
        yield _detail("Pull request", f"{request.url} {request.title}")


def _detail(label: str, text: str, ref: str = "") -> Row:
    return line("  -", Styled(f"{label}:", "dim"), one_line(text, _LINE_LENGTH), ref=ref)


def _part_json(part: SessionDay) -> dict[str, Any]:
    session = part.session
    return {
        "id": session.id,
        "title": session.title,
        "project": session.project,
        "agent": session.agent,
        "started": iso(part.started),
        "continued": part.continued,
        "asked": [_gist_json(each) for each in part.requests],
        "ending": _gist_json(part.ending) if part.ending else None,
        "files": [path for path, _ in part.files.most_common()],
        "commits": [
            {"hash": each.hash, "subject": each.subject, "branch": each.branch, "ref": each.ref}
            for each in part.commits
        ],
        "pull_requests": [{"url": each.url, "title": each.title} for each in part.pull_requests],
    }


def _gist_json(message: MessageGist) -> dict[str, str]:
    return {"text": message.text, "ref": message.ref}
