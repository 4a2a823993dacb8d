"""Send each request that a question may be making to its route, until one has an answer."""

import re
from collections.abc import Callable, Sequence
from datetime import date

from msgspec.structs import replace

from engram_store.model.records import Project
from engram_store.queries.routing.cues import Intent
from engram_store.queries.routing.draft import Routed, empty_answer
from engram_store.queries.routing.request import HistoryRequest, Interpretation, KnownNames, read_request
from engram_store.queries.scoped import ScopedMemory
from engram_store.sources.agents import agent_named

Route = Callable[
    [HistoryRequest, ScopedMemory], Routed | None
]  # None: the history has nothing on the subject
_NUMBERED_NAME = re.compile(r"\A([A-Za-z]{3,})(-?)(\d{1,4})\Z")


def parse_question(
    question: str, memory: ScopedMemory, earlier: Interpretation | None = None
) -> Interpretation:
    agents = {each.agent for each in memory.library.listings().values()} - {"", "text"}
    names = KnownNames(
        {name for each in memory.library.projects() for name in _names_of(each)},
        {name.lower(): each for each in agents for name in (each, agent_named(each).label)},
    )
    return read_request(question, date.today(), names, earlier)


def route(requests: Sequence[HistoryRequest], memory: ScopedMemory) -> Routed | None:
    """None leaves the question to recall."""
    if not requests or not memory.library.holds("session"):
        return None
    if slip := requests[0].impossible_day:  # with a subject, it may be the date that a bug was about
        return None if requests[0].subject else empty_answer(f"There is no such day as {slip}.")
    routes = _routes()
    for request in dict.fromkeys([*requests, *map(_respelt, requests)]):
        if answer := routes[request.intent](request, _narrowed(request, memory)):
            return answer
    return None


def _respelt(request: HistoryRequest) -> HistoryRequest:
    """With "sha256" for "SHA-256", and the other way round."""

    def other(name: re.Match[str]) -> str:
        return f"{name[1]}{'' if name[2] else '-'}{name[3]}"

    return replace(request, subject=tuple(_NUMBERED_NAME.sub(other, word) for word in request.subject))


def _narrowed(request: HistoryRequest, memory: ScopedMemory) -> ScopedMemory:
    """To every project of that name: they are mostly clones, and the question does not say which."""
    if not request.project:
        return memory
    return memory.among({each.id for each in memory.library.projects() if request.project in _names_of(each)})


def _names_of(project: Project) -> set[str]:
    return {project.name.lower(), project.short_name.lower()} - {""}


def _routes() -> dict[Intent, Route]:
    """Imported here, since most questions are about content and need none."""
    from engram_store.queries.routing import (
        commits,
        files,
        origin,
        recipes,
        spending,
        status,
        tallies,
        timeline,
        work,
    )

    return {
        "origin": origin.origin,
        "usage": spending.usage,
        "count": tallies.count,
        "ranking": tallies.ranking,
        "pull requests": commits.pull_requests,
        "commits": commits.commits,
        "files": files.edited_files,
        "first": timeline.first_time,
        "last": timeline.last_time,
        "open": status.still_open,
        "status": status.status,
        "evolution": work.whole_story,
        "command": recipes.command,
        "fix": recipes.past_fix,
        "latest": commits.latest_commit,
        "decisions": work.decided,
        "work": work.work_done,
    }
