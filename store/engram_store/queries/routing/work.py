"""What was done in a period, where the work stands, and what was decided."""

from collections import defaultdict
from itertools import groupby

from msgspec.structs import replace

from engram_store.decisions.describe import decision_line
from engram_store.model.labels import counted, day, listed
from engram_store.model.periods import Period
from engram_store.queries.questions.log import ShowLog
from engram_store.queries.routing.draft import AnswerDraft, Routed, empty_answer, quote, scope_phrase, title
from engram_store.queries.routing.evolution import evolution
from engram_store.queries.routing.request import STAND_UP, HistoryRequest
from engram_store.queries.scoped import ScopedMemory
from engram_store.queries.session_days import SessionDay, session_days

_MOST_NOTES = 8
_RECENT_DAYS = 3
_MOST_SESSIONS = 14
_ROOM = 1400  # characters, shared among the sessions of an answer
_LEAST_ROOM, _MOST_ROOM = 90, 400  # for what follows a title
_MOST_PULL_REQUESTS = 4
_MOST_DECISIONS = 8


def days_of_work(request: HistoryRequest, memory: ScopedMemory, most_days: int = 0) -> list[SessionDay]:
    return [each for each in session_days(memory, *request.bounds, most_days) if request.admits(each.session)]


def work_done(request: HistoryRequest, memory: ScopedMemory) -> Routed | None:
    if request.subject:
        return evolution(request, memory) if request.period else None
    if memory.scope.document_id and not request.period:
        return None  # the gist of one session is recall's to give
    is_stand_up = bool(STAND_UP.search(request.text))
    wants_all = request.unit == "session" and not request.says(r"recent\w*|late\w+")
    has_start = request.period and request.period.start
    parts = days_of_work(request, memory, 0 if has_start or wants_all else _RECENT_DAYS)
    if is_stand_up and not (request.period and parts):
        parts = ShowLog().run(memory).days
    if not parts:
        return _no_work(request, memory)
    if is_stand_up or not has_start:
        request = replace(request, period=Period.of_days(parts[0].date, parts[-1].date))
    return _digest(request, memory, parts)


def whole_story(request: HistoryRequest, memory: ScopedMemory) -> Routed | None:
    """How a subject evolved; with none, how the project did."""
    if request.subject:
        return evolution(request, memory)
    parts = days_of_work(request, memory) if request.project else []
    return _digest(request, memory, parts) if parts else None


def _digest(request: HistoryRequest, memory: ScopedMemory, parts: list[SessionDay]) -> Routed:
    """One line a session. The fewer they are, the more is told of each."""
    runs: dict[tuple[str, str], list[SessionDay]] = defaultdict(list)
    for part in parts:
        runs[part.session.project_id, part.session.title].append(part)
    shown = sorted(runs.values(), key=_significance, reverse=True)[:_MOST_SESSIONS]
    projects = list(dict.fromkeys(own[0].session.project for own in shown))
    draft = AnswerDraft(memory, "the work log")
    draft.add(_totals(request, memory, parts))
    shown.sort(key=lambda own: (projects.index(own[0].session.project), own[0].started))
    is_one_day = parts[0].date == parts[-1].date
    for project, in_project in groupby(shown, lambda own: own[0].session.project):
        draft.add()
        if len(projects) > 1:
            draft.add(f"{quote(project or 'No project', 60)}:")
        for own in in_project:
            _add_session(draft, own, "" if is_one_day else f"{own[0].date}:", _ROOM // len(shown))
    shown_ids = {part.session.id for own in shown for part in own}
    draft.add_rest(len({part.session.id for part in parts} - shown_ids), "engram log")
    return draft.done()


def _significance(parts: list[SessionDay]) -> float:
    """Work that changed something outweighs reviews and questions, however long those were."""
    changes = sum(part.files.total() + 5 * len(part.commits) + 10 * len(part.pull_requests) for part in parts)
    return changes + max(part.effort for part in parts) / 20


def _totals(request: HistoryRequest, memory: ScopedMemory, parts: list[SessionDay]) -> str:
    days = {part.date for part in parts}
    projects = {part.session.project for part in parts}
    sessions = counted(len({part.session.id for part in parts}), "session")
    where = scope_phrase(request, memory)
    if (
        len(projects) == 1
        and not (memory.scope.project_id or request.project)
        and (project := projects.pop())
    ):
        where = f" in {quote(project, 60)}{where}"
    figures = (
        (len(days) if len(days) > 1 else 0, "active day"),
        (sum(len(part.commits) for part in parts), "commit"),
        (len({each.url for part in parts for each in part.pull_requests}), "pull request"),
    )
    others = [counted(count, noun) for count, noun in figures if count]
    return f"{sessions}{where}, with {listed(others)}." if others else f"{sessions}{where}."


def _add_session(draft: AnswerDraft, parts: list[SessionDay], date: str, room: int) -> None:
    """`parts` are the days of one session, or the runs of one that is repeated, such as a review.

    Commits tell best what was done, so their subjects get the room before the last reply does.
    """
    first, last = parts[0], parts[-1]
    numbers = list(dict.fromkeys(f"#{each.key}" for part in parts for each in part.pull_requests))
    commits = [each for part in parts for each in part.commits]
    runs = len({part.session.id for part in parts})
    notes = [
        f"{runs} runs" if runs > 1 else "",
        counted(len(commits), "commit") if commits else "",
        f"PR {', '.join(numbers[:_MOST_PULL_REQUESTS])}" if numbers else "",
    ]
    name = title(first.session)
    if first.continued and first.first_request:
        name += f", continued: {quote(first.first_request.text, 110)}"
    if any(notes):
        name += f" ({'; '.join(filter(None, notes))})"
    room = min(max(room - len(name), _LEAST_ROOM), _MOST_ROOM)
    details: list[str] = []
    for commit in {each.subject: each for each in commits if each.subject}.values():
        if details and len(commit.subject) > room:
            break
        if first.session.title.rstrip("…").lower() in commit.subject.lower():
            continue
        details.append(f"{quote(commit.subject, _LEAST_ROOM)} {draft.cite_ref(commit.ref)}")
        room -= len(commit.subject)
    if last.ending and room >= _LEAST_ROOM:
        details.append(
            f"{'ended: ' if details else ''}{quote(last.ending.text, room)} {draft.cite_ref(last.ending.ref)}"
        )
    if details:
        draft.add("-", date, f"{name}:", "; ".join(details))
    elif commits and commits[0].subject:
        draft.add("-", date, name, draft.cite_ref(commits[0].ref))
    elif first.first_request:
        draft.add("-", date, name, draft.cite_ref(first.first_request.ref))
    else:
        draft.add("-", date, name, draft.cite_session(first.session))


def _no_work(request: HistoryRequest, memory: ScopedMemory) -> Routed | None:
    period = request.period
    if period is None:
        return None
    text = f"There were no sessions{scope_phrase(request, memory)}."
    sessions = [each for each in memory.library.documents("session") if request.agent in ("", each.agent)]
    if before := [each.ended for each in sessions if 0 < each.ended < period.start]:
        text += f" The last one before was on {day(max(before))}."
    if after := [each.started for each in sessions if each.started >= period.end]:
        text += f" The next was on {day(min(after))}."
    notes = [each for each in memory.library.documents("note") if period.holds(each.ended)]
    if not notes:
        return empty_answer(text)
    draft = AnswerDraft(memory, "the notes of that time")
    draft.add(text, f"{counted(len(notes), 'note')} changed then:")
    for note in notes[:_MOST_NOTES]:
        draft.add(f"- {day(note.ended)}:", title(note), draft.cite_session(note))
    return draft.done()


def decided(request: HistoryRequest, memory: ScopedMemory) -> Routed | None:
    found = []
    for decision in memory.decisions():
        document = memory.library.get(decision.document)
        if document and document.kind == "session" and request.admits(document, decision.at):
            found.append(decision)
    if not found:
        return None
    draft = AnswerDraft(memory, "a recorded decision")
    draft.add(f"{counted(len(found), 'decision')}{scope_phrase(request, memory)}, your own first:")
    for decision in sorted(found, key=lambda each: not each.is_the_persons)[:_MOST_DECISIONS]:
        outdated = "(later superseded)" if decision.status == "superseded" else ""
        text = quote(decision_line(decision), 220)
        draft.add(f"- {day(decision.at)}:", text, outdated, draft.cite_ref(decision.ref))
    draft.add_rest(len(found) - _MOST_DECISIONS, "engram decisions")
    return draft.done()
