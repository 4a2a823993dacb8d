"""How many, and which most: sessions, days, files, projects, agents, tokens and cost."""

from collections import Counter, defaultdict
from collections.abc import Callable
from datetime import date

from engram_store.model.labels import counted, day, listed
from engram_store.model.periods import monday_of
from engram_store.model.records import SLOT_SECONDS, Document
from engram_store.model.refs import Lane
from engram_store.model.work import WorkSlot
from engram_store.queries.routing.draft import (
    AnswerDraft,
    Routed,
    code,
    empty_answer,
    quote,
    scope_phrase,
    title,
)
from engram_store.queries.routing.request import HistoryRequest
from engram_store.queries.routing.subject import Subject
from engram_store.queries.scoped import ScopedMemory
from engram_store.sources.agents import agent_named

_MOST_LISTED = 8
_TOP = 5
_GROUPS: dict[str, Callable[[Document, date], str]] = {
    "project": lambda session, _: session.project or "No project",
    "agent": lambda session, _: agent_named(session.agent).label,
    "session": lambda session, _: session.id,
    "day": lambda _, when: f"{when:%A} {when}",
    "week": lambda _, when: f"Week of {monday_of(when)}",
    "month": lambda _, when: f"{when:%B %Y}",
}

Slots = list[tuple[Document, WorkSlot]]


def count(request: HistoryRequest, memory: ScopedMemory) -> Routed | None:
    if request.subject:
        return _count_on_subject(request, memory)
    if request.unit not in ("", "session", "day", "project", "prompt", "edit", "hour"):
        return None
    slots, where = _slots(request, memory), scope_phrase(request, memory)
    sessions = [each for each in memory.library.documents("session") if request.admits(each)]
    if request.period:
        sessions = list(dict.fromkeys(session for session, _ in reversed(slots)))
    if not sessions:
        return empty_answer(f"There were no sessions{where}.")
    figures = {
        "session": counted(len(sessions), "session"),
        "day": counted(len({day(slot.at) for _, slot in slots}), "active day"),
        "project": counted(len({each.project_id for each in sessions}), "project"),
        "prompt": counted(sum(len(slot.prompts) for _, slot in slots), "prompt"),
        "edit": counted(sum(sum(slot.edits.values()) for _, slot in slots), "edit"),
        "hour": f"about {_hours(slots)} of activity",
    }
    asked = figures.pop(request.unit or "session")
    draft = AnswerDraft(memory, "the list of sessions")
    draft.add(f"{asked[0].upper()}{asked[1:]}{where}, with {listed(list(figures.values()))}.")
    if len(projects := Counter(each.project or "No project" for each in sessions)) > 1:
        named = (f"{quote(name, 60)} {number:,}" for name, number in projects.most_common(_MOST_LISTED))
        draft.add("Sessions by project:", ", ".join(named) + (", …" if len(projects) > _MOST_LISTED else "."))
    _add_sessions(draft, sorted(sessions, key=lambda each: -each.started), _TOP)
    return draft.done()


def _count_on_subject(request: HistoryRequest, memory: ScopedMemory) -> Routed | None:
    subject, where = Subject(request, memory), scope_phrase(request, memory)
    if subject.edits and not request.says(r"mention\w*|c[ao]mes? up"):
        draft = AnswerDraft(memory, "the file's history")
        edits = sum(len(each.times) for each in subject.edits)
        draft.add(
            f"{counted(len(subject.edits), 'session')} made {counted(edits, 'edit')}",
            f"to {code(request.topic)}{where}.",
        )
        _add_sessions(draft, [each.session for each in subject.edits], _MOST_LISTED)
        return draft.done()
    found = subject.sessions
    if not found:
        return None
    draft = AnswerDraft(memory, "the sessions that mention it")
    days = {day(each.session.started) for each in found}
    in_tools = sum(not each.in_lane(Lane.PROSE) for each in found)
    span = f"on {min(days)}" if len(days) == 1 else f"on {len(days)} days from {min(days)} to {max(days)}"
    draft.add(f"{subject.name} came up in {counted(len(found), 'session')}{where}, {span}.")
    if in_tools:
        draft.add(f"In {in_tools} of them it is only in a command, a file or an output.")
    if request.unit == "hour":
        sessions = {each.session for each in subject.substantial}
        hours = _hours([row for row in _slots(request, memory) if row[0] in sessions])
        draft.add(
            f"The {counted(len(sessions), 'session')} that dealt with it had about {hours} of activity."
        )
    if len(found) > _MOST_LISTED:
        draft.add("Those with most on it:")
    most = sorted(found, key=lambda each: -each.weight)[:_MOST_LISTED]
    for each in sorted(most, key=lambda each: each.session.started):
        for passage in subject.passages(each)[:1]:
            draft.add(f"- {day(passage.at)}:", title(each.session), draft.cite(each.session, passage))
    return draft.done()


def _add_sessions(draft: AnswerDraft, sessions: list[Document], most: int) -> None:
    if len(sessions) > most:
        draft.add("The latest:")
    for session in sessions[:most]:
        draft.add(f"- {day(session.started)}:", title(session), draft.cite_session(session))


def ranking(request: HistoryRequest, memory: ScopedMemory) -> Routed | None:
    """By the number of sessions, unless the question asks about time."""
    unit = request.unit or "day"
    if unit not in _GROUPS or not (slots := _slots(request, memory)):
        return None
    groups: dict[str, Slots] = defaultdict(list)
    for session, slot in slots:
        groups[_GROUPS[unit](session, date.fromtimestamp(slot.at))].append((session, slot))
    measures = {
        "active time": Counter({name: len(_quarters(own)) for name, own in groups.items()}),
        "sessions": Counter({name: len({session for session, _ in own}) for name, own in groups.items()}),
    }
    by_time = unit == "session" or request.says("time|hours?|long(?:est)?")
    measure, other = ("active time", "sessions") if by_time else ("sessions", "active time")
    draft, sizes = AnswerDraft(memory, "the work log"), measures[measure]
    draft.add(f"{unit.title()}s{scope_phrase(request, memory)}, by {measure}:")
    ranked = sorted(groups, key=lambda name: (sizes[name], measures[other][name]), reverse=True)
    for name in ranked[: _MOST_LISTED if unit == "project" else _TOP]:
        sessions = Counter(session for session, _ in groups[name])
        [(longest, _)], hours = sessions.most_common(1), _hours(groups[name])
        if unit == "session":
            text = f"{day(longest.started)}: {title(longest)}, about {hours}"
        else:
            text = f"{quote(name, 60)}: {counted(len(sessions), 'session')}, about {hours}."
            text += f" The longest: {title(longest)}"
        draft.add("-", text, draft.cite_session(longest))
    [(leader, _)] = measures[other].most_common(1)
    if unit != "session" and sizes[leader] < max(sizes.values()):
        draft.add(f"By {other}, the first is {quote(leader, 60)}.")
    return draft.done()


def _slots(request: HistoryRequest, memory: ScopedMemory) -> Slots:
    return [row for row in memory.fact_rows(WorkSlot, None, *request.bounds) if request.admits(row[0])]


def _quarters(slots: Slots) -> set[float]:
    return {slot.at // SLOT_SECONDS for _, slot in slots}


def _hours(slots: Slots) -> str:
    """Counts each quarter hour in which something happened, once however many sessions ran."""
    minutes = len(_quarters(slots)) * SLOT_SECONDS // 60
    return f"{minutes} minutes" if minutes < 90 else f"{round(minutes / 60):,} hours"
