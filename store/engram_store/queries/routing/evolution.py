"""The stages that a subject went through, told by commits and by what was said of it."""

from collections import defaultdict
from functools import partial

from msgspec import Struct

from engram_store.model.commits import Commit
from engram_store.model.labels import counted, day
from engram_store.model.records import Document
from engram_store.model.refs import Lane
from engram_store.queries.mentions import Mentioning
from engram_store.queries.routing.draft import AnswerDraft, Routed, code, quote, scope_phrase, title
from engram_store.queries.routing.request import HistoryRequest
from engram_store.queries.routing.subject import FIGURE, Subject, SubjectSentence
from engram_store.queries.scoped import ScopedMemory
from engram_store.recall.packing import Repeats

_STAGES = 7
_SESSIONS_READ = 14
_FEW_DAYS = 2  # a story this short lies within its sessions, which are then read whole
_MOST_REPLIES = 300
_NEARLY = 0.6  # of the subject's words
_LEAST_WORTH = 0.5
_LEAST_STRENGTH = 0.2  # of the strongest day's; a weaker day only mentions the subject in passing
_ENOUGH_STRENGTH = 5.0
_COMMIT_WORTH = 2.2  # above any sentence's: a commit is what really changed
_RELATED_COMMIT_WORTH = 1.5
_TITLE_WORTH = 2.0
_NEW_FIGURE_WORTH = 0.8


class _Stage(Struct, frozen=True):
    at: float
    text: str
    ref: str
    worth: float


def evolution(request: HistoryRequest, memory: ScopedMemory) -> Routed | None:
    subject = Subject(request, memory)
    if subject.edits:
        name = code(request.topic)
        count = len(subject.edits)
        stages = _edit_stages(subject, memory)
    else:
        name = subject.name
        count = len(subject.sessions)
        stages = _stages(subject, memory)
    if not stages:
        return None
    draft = AnswerDraft(memory, "the file's history" if subject.edits else "the sessions that mention it")
    draft.add(f"{name}{scope_phrase(request, memory)}, oldest first (from {counted(count, 'session')}):")
    for stage in sorted(stages, key=lambda each: each.at):
        draft.add(f"- {day(stage.at)}:", stage.text, draft.cite_ref(stage.ref))
    return draft.done(is_whole=len(stages) > 2)


def _edit_stages(subject: Subject, memory: ScopedMemory) -> list[_Stage]:
    """The first and the last session that edited a file, and those that edited it most."""
    latest, *earlier = subject.edits
    between = sorted(earlier[:-1], key=lambda each: -len(each.times))[: _STAGES - 2]
    return [
        _Stage(passage.at, f"{title(each.session)}, {counted(len(each.times), 'edit')}", passage.ref, 1)
        for each in (latest, *between, *earlier[-1:])
        for passage in memory.library.passages_by_id(each.passages[:1])
    ]


def _stages(subject: Subject, memory: ScopedMemory) -> list[_Stage]:
    """The best of each day that counts, then the next best of any of them while there is room."""
    days: dict[str, list[_Stage]] = defaultdict(list)
    strengths: dict[str, float] = defaultdict(float)
    sessions: dict[str, set[Document]] = defaultdict(set)
    for session, commit in subject.commits:
        days[day(commit.at)].append(_commit_stage(commit))
        strengths[day(commit.at)] += _COMMIT_WORTH
        sessions[day(commit.at)].add(session)
    for _, commit in subject.related_commits:
        days[day(commit.at)].append(_commit_stage(commit, _RELATED_COMMIT_WORTH))
        strengths[day(commit.at)] += _RELATED_COMMIT_WORTH
    for mentioning in _worth_reading(subject):
        for statement in subject.statements(mentioning):
            if statement.is_close:
                when = day(statement.passage.at)
                days[when].append(_stage(statement))
                strengths[when] += statement.worth * (_TITLE_WORTH if mentioning.in_lane(Lane.TITLE) else 1)
                sessions[when].add(mentioning.session)
    committed = {day(commit.at) for _, commit in subject.commits}
    least = _LEAST_STRENGTH * max(strengths.values(), default=0)
    if len(committed) < _STAGES / 2:  # commits alone do not tell the story
        least = min(least, _ENOUGH_STRENGTH)
    counting = sorted(each for each in days if strengths[each] >= least or each in committed)
    between = sorted(counting[1:-1], key=lambda each: (each in committed, strengths[each]))[2 - _STAGES :]
    chosen = sorted({*counting[:1], *between, *counting[-1:]})
    if len(chosen) <= _FEW_DAYS:
        for when in chosen:
            days[when] += [
                stage
                for each in sessions[when]
                for stage in _nearly_on(subject, each, memory)
                if day(stage.at) == when
            ]
    return _picked([days[when] for when in chosen])


def _worth_reading(subject: Subject) -> list[Mentioning]:
    """The sessions with most on the subject, and the oldest and newest."""
    sessions = subject.substantial
    most = sorted(sessions, key=lambda each: -each.weight)[:_SESSIONS_READ]
    changing = [each for each in subject.in_main_projects if each.session.edits][:2]  # once said is enough
    return list({each.session: each for each in (*most, *sessions[:2], *sessions[-2:], *changing)}.values())


def _nearly_on(subject: Subject, session: Document, memory: ScopedMemory) -> list[_Stage]:
    """Within a session that is about the subject, a sentence need not repeat all of its name."""
    replies = [each for each in memory.library.passages(session) if each.kind == "reply"]
    statements = (subject.statement(session, each) for each in replies[-_MOST_REPLIES:])
    commits = (each for _, each in memory.narrowed(document=session).fact_rows(Commit) if not each.amended)
    said = [_stage(each) for each in statements if each.worth >= _LEAST_WORTH]
    return said + [_commit_stage(each) for each in commits if subject.covers(each.subject, _NEARLY)]


def _picked(days: list[list[_Stage]]) -> list[_Stage]:
    """After the best of each day, a stage that brings a figure not yet told is worth more."""
    repeats = Repeats()
    picked = [max(own, key=lambda each: (each.worth, -each.at)) for own in days]
    picked = [each for each in picked if repeats.is_new(each.text)]
    least = _LEAST_WORTH if len(days) <= _FEW_DAYS else _COMMIT_WORTH
    rest = [each for own in days for each in own if each.worth >= least]
    while rest and len(picked) < _STAGES:
        figures = {figure for each in picked for figure in FIGURE.findall(each.text)}
        best = max(rest, key=partial(_worth_beside, figures))
        rest.remove(best)
        if repeats.is_new(best.text):
            picked.append(best)
    return picked


def _worth_beside(figures: set[str], stage: _Stage) -> float:
    has_new_figure = not figures.issuperset(FIGURE.findall(stage.text))
    return stage.worth + _NEW_FIGURE_WORTH if has_new_figure else stage.worth


def _stage(statement: SubjectSentence) -> _Stage:
    return _Stage(statement.passage.at, statement.text, statement.passage.ref, statement.worth)


def _commit_stage(commit: Commit, worth: float = _COMMIT_WORTH) -> _Stage:
    return _Stage(commit.at, f"Committed “{quote(commit.subject, 120)}”", commit.ref, worth)
