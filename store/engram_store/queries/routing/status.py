"""Where the work was left off, and what is still open."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import islice

from engram_store.model.labels import day
from engram_store.model.periods import DAY_SECONDS
from engram_store.model.records import Document
from engram_store.queries.open_items import OpenItem, work_items
from engram_store.queries.routing.draft import AnswerDraft, Routed, empty_answer, quote, scope_phrase, title
from engram_store.queries.routing.request import HistoryRequest
from engram_store.queries.routing.subject import Subject
from engram_store.queries.routing.work import days_of_work
from engram_store.queries.scoped import ScopedMemory
from engram_store.text.statements import gist

_RECAP_LENGTH = 400
_MOST_ITEMS, _FEW_ITEMS = 10, 3
_ITEM_LENGTH = 160
_LATELY = 14 * DAY_SECONDS
_SESSIONS_TRIED = 3
_LAST_STATEMENTS = 4


def status(request: HistoryRequest, memory: ScopedMemory) -> Routed | None:
    return _of_subject(request, memory) if request.subject else _left_off(request, memory)


def still_open(request: HistoryRequest, memory: ScopedMemory) -> Routed | None:
    items: Iterator[OpenItem] = _open_items(memory, request.bounds[0])
    items = (each for each in items if request.admits(each.session, each.at))
    about = request.topic and f" about “{quote(request.topic, 80)}”"
    if request.subject:
        items = _on_subject(Subject(request, memory), items)
    elif request.says("unpushed|push(?:ed)?"):
        items = (each for each in items if each.kind == "unpushed")
        about = " and unpushed"
    shown = list(islice(items, _MOST_ITEMS + 1))
    where = scope_phrase(request, memory)
    if not shown:
        return None if request.subject else empty_answer(f"Nothing is recorded as left open{about}{where}.")
    draft = AnswerDraft(memory, "the open items")
    draft.add(f"Still open{about}{where}, the newest first:")
    _add_items(draft, shown[:_MOST_ITEMS])
    if shown[_MOST_ITEMS:]:
        draft.add("There are older ones: `engram todo` lists them, and `engram todo done` closes one.")
    return draft.done()


def _open_items(memory: ScopedMemory, since: float | None = None) -> Iterator[OpenItem]:
    return (each for each in work_items(memory, since) if not each.closure)


def _on_subject(subject: Subject, items: Iterable[OpenItem]) -> Iterator[OpenItem]:
    """Those that name it, and all that a session devoted to it left."""
    return (
        each
        for each in items
        if each.session in subject.devoted or subject.covers(f"{each.text} {each.session.title}")
    )


def _add_items(draft: AnswerDraft, items: Sequence[OpenItem]) -> None:
    is_mixed = len({each.session.project_short_name for each in items}) > 1
    for item in items:
        where = f"{day(item.at)}, {quote(item.session.project, 60)}" if is_mixed else day(item.at)
        draft.add("-", quote(item.text, _ITEM_LENGTH), f"({where})", draft.cite_ref(item.ref))


def _add_still_open(draft: AnswerDraft, items: Iterable[OpenItem]) -> None:
    if shown := list(islice(items, _FEW_ITEMS)):
        draft.add()
        draft.add("Still open:")
        _add_items(draft, shown)


def _left_off(request: HistoryRequest, memory: ScopedMemory) -> Routed | None:
    sessions = [each.session for each in memory.latest.left_off()]
    if request.agent:
        sessions = [each for each in memory.library.documents("session") if request.admits(each)][:1]
    elif sessions and not any(each.edits or each.prompts > 1 for each in sessions):
        sessions += [each for each in memory.library.documents("session") if each.edits][:1]
    if not sessions:
        return None
    draft = AnswerDraft(memory, "the latest session")
    _add_ending(draft, memory, f"You left off{scope_phrase(request, memory)}", sessions[0])
    for earlier in sessions[1:]:
        draft.add()
        _add_ending(draft, memory, "The last real work was", earlier)
    _add_still_open(draft, _open_items(memory, sessions[-1].started - _LATELY))
    return draft.done()


def _of_subject(request: HistoryRequest, memory: ScopedMemory) -> Routed | None:
    subject = Subject(request, memory)
    for latest in (subject.worked_on or subject.substantial)[:_SESSIONS_TRIED]:
        if said := [each for each in subject.statements(latest) if each.is_close]:
            last = max(said[::-1][:_LAST_STATEMENTS], key=lambda each: each.worth)
            draft = AnswerDraft(memory, "the latest session that deals with it")
            draft.add(
                f"The latest work on {subject.name} was on {day(last.passage.at)},",
                f"in {title(latest.session)}:",
            )
            draft.add(last.text, draft.cite(latest.session, last.passage))
            for _, commit in subject.commits[-1:]:
                named = f"The last commit that names it, on {day(commit.at)}:"
                draft.add(named, quote(commit.subject, 120), draft.cite_ref(commit.ref))
            _add_still_open(
                draft, _on_subject(subject, _open_items(memory, subject.sessions[-1].session.started))
            )
            return draft.done(is_whole=False)
    return None


def _add_ending(draft: AnswerDraft, memory: ScopedMemory, opening: str, session: Document) -> None:
    project = "" if memory.scope.project_id else session.project
    place = ", ".join(filter(None, (project, session.branch and f"branch {session.branch}")))
    heading = f"{opening} on {day(session.ended)} with {title(session)}"
    draft.add(heading, place and f"({quote(place, 120)})", draft.cite_session(session))
    for part in days_of_work(HistoryRequest(""), memory.narrowed(document=session), most_days=1):
        for prompt in memory.library.passages_by_id(passage for passage, _ in part.prompts[-1:]):
            if session.prompts > 1:
                draft.add("You last asked:", quote(gist(prompt.text, 160), 160), draft.cite(session, prompt))
        if part.ending:
            draft.add("It ended:", quote(part.ending.text, _RECAP_LENGTH), draft.cite_ref(part.ending.ref))
