"""When a subject first and last came up, was worked on, or was edited."""

from engram_store.model.labels import counted, day
from engram_store.model.refs import Lane
from engram_store.queries.files import SessionEdits
from engram_store.queries.mentions import Mentioning
from engram_store.queries.routing.draft import AnswerDraft, Routed, code, quote, scope_phrase, title
from engram_store.queries.routing.request import HistoryRequest
from engram_store.queries.routing.subject import Subject, SubjectSentence
from engram_store.queries.scoped import ScopedMemory

_SESSIONS_READ = 20
_NEAR_THE_END = 6  # statements
_OVERLAPPING = 2  # sessions are ordered as wholes, and a long one can hold the earliest or latest mention
_SEEN = r"appear\w*|show\w* up|seen?|saw|hit|r[au]n into"
_TALK = rf"mention\w*|c[ao]mes? up|talk\w*|discuss\w*|br(?:ing|ought) up|ask\w*|{_SEEN}"
_SOURCE = "the sessions that mention it"


def first_time(request: HistoryRequest, memory: ScopedMemory) -> Routed | None:
    return _first_or_last_time(request, memory, is_first=True)


def last_time(request: HistoryRequest, memory: ScopedMemory) -> Routed | None:
    return _first_or_last_time(request, memory, is_first=False)


def _first_or_last_time(request: HistoryRequest, memory: ScopedMemory, is_first: bool) -> Routed | None:
    if not request.subject:
        return _first_or_last_session(request, memory, is_first)
    subject = Subject(request, memory)
    if subject.edits and not request.says(_TALK):
        return _first_or_last_edit(request, memory, subject.edits, is_first)
    is_about_talk = request.says(_TALK)
    which = "first" if is_first else "last"
    mention = _first_or_last_sentence(subject, _where_it_counts(request, subject), is_first, is_about_talk)
    work = _first_or_last_sentence(subject, subject.worked_on, is_first)
    mention = mention or _first_or_last_sentence(subject, subject.sessions, is_first, in_passing=True)
    if mention is None:
        return None
    draft = AnswerDraft(memory, _SOURCE)
    where = scope_phrase(request, memory)
    findings = [(f"{subject.name} {which} came up{where}", mention)]
    if work:
        worked = f"The {which} work on {subject.name}{where} was", work
        findings = [*findings, worked] if is_about_talk else [worked, *findings]
    findings = findings[: len({day(each.passage.at) for _, each in findings})]
    commits = subject.commits[:1] if is_first else subject.commits[-1:]
    if work and not is_about_talk and commits and day(commits[0][1].at) == day(work.passage.at):
        session, commit = commits.pop()  # it tells the day's work better than a sentence does
        draft.add(f"{findings.pop(0)[0]} on {day(commit.at)}, in {title(session)}:")
        draft.add("Committed", commit.key, quote(commit.subject, 120), draft.cite_ref(commit.ref))
        draft.add()
    for opening, statement in findings:
        _add_sentence(draft, opening, statement)
    for _, commit in commits:
        named = f"The {which} commit that names it, on {day(commit.at)}:"
        draft.add(named, commit.key, quote(commit.subject, 120), draft.cite_ref(commit.ref))
    return draft.done(is_whole=len(request.subject) <= 2 and not request.says("and"))


def _where_it_counts(request: HistoryRequest, subject: Subject) -> list[Mentioning]:
    """An error shows up in any output, but a word in a file listing was never talked about."""
    if request.says(_SEEN):
        return subject.sessions
    return (
        [each for each in subject.sessions if each.in_lane(Lane.PROSE)]
        if request.says(_TALK)
        else subject.in_main_projects
    )


def _add_sentence(draft: AnswerDraft, opening: str, statement: SubjectSentence) -> None:
    draft.add(f"{opening} on {day(statement.passage.at)}, in {title(statement.session)}:")
    draft.add(statement.text, draft.cite(statement.session, statement.passage))
    draft.add()


def _first_or_last_sentence(
    subject: Subject, sessions: list[Mentioning], is_first: bool, in_passing: bool = False
) -> SubjectSentence | None:
    """The best statement of the first or the last day on which the subject came up.

    Words that only share a message are not the subject. `in_passing` also accepts a log or a command.
    """
    ordered = sorted(sessions, key=lambda each: each.session.started if is_first else -each.session.ended)
    found: list[list[SubjectSentence]] = []
    for mentioning in ordered[:_SESSIONS_READ]:
        own = [
            each for each in subject.statements(mentioning) if each.is_close and (in_passing or each.worth)
        ]
        if own:
            found.append(own)
        if len(found) == _OVERLAPPING:
            break
    statements = sorted(
        (each for own in found for each in own), key=lambda each: each.passage.at, reverse=not is_first
    )
    same_day = [each for each in statements if day(each.passage.at) == day(statements[0].passage.at)]
    return max(same_day[:_NEAR_THE_END], key=lambda each: each.worth, default=None)


def _first_or_last_session(request: HistoryRequest, memory: ScopedMemory, is_first: bool) -> Routed | None:
    sessions = [each for each in memory.library.documents("session") if request.admits(each) and each.started]
    if not sessions:
        return None
    session = min(sessions, key=lambda each: each.started) if is_first else sessions[0]
    draft = AnswerDraft(memory, "the list of sessions")
    where = scope_phrase(request, memory)
    when = f"first session{where} was on {day(session.started)}"
    if not is_first:
        when = f"last session{where} ended on {day(session.ended)}"
    draft.add(f"The {when}: {title(session)}", draft.cite_session(session))
    return draft.done()


def _first_or_last_edit(
    request: HistoryRequest, memory: ScopedMemory, history: list[SessionEdits], is_first: bool
) -> Routed:
    edits = [
        (at, passage, each.session)
        for each in history
        for at, passage in zip(each.times, each.passages, strict=True)
        if request.admits(each.session, at)
    ]
    at, passage_id, session = sorted(edits, key=lambda each: each[0])[0 if is_first else -1]
    draft, [passage] = AnswerDraft(memory, "the file's history"), memory.library.passages_by_id([passage_id])
    when = f"{'first' if is_first else 'last'} edited{scope_phrase(request, memory)} on {day(at)}"
    draft.add(f"{code(request.topic)} was {when}, in {title(session)}", draft.cite(session, passage))
    draft.add(f"It had {counted(len(edits), 'edit')} in {counted(len(history), 'session')}.")
    return draft.done()
