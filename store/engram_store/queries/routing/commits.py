"""The commits and pull requests of a period or on a subject."""

import re

from msgspec.structs import replace

from engram_store.model.commits import Commit, PullRequest
from engram_store.model.labels import counted, day
from engram_store.queries.actions import event_ref
from engram_store.queries.routing.draft import AnswerDraft, Routed, empty_answer, quote, scope_phrase
from engram_store.queries.routing.request import HistoryRequest
from engram_store.queries.routing.subject import Subject, short_stems
from engram_store.queries.scoped import ScopedMemory
from engram_store.text.common_words import is_filler

_SETTING = re.compile(
    r"(?i)\b(?:bump|default|switch|move|replace|use|upgrade|update|rename|set|raise|lower|pin|migrate|revert)\b"
)
_COMPOUND = re.compile(r"\w[.-]\w")
_NEARLY = 0.75  # of the subject's words
_MOST_LISTED = 12
_MOST_ON_A_SUBJECT = 4


def commits(request: HistoryRequest, memory: ScopedMemory) -> Routed | None:
    found = Subject(request, memory).commits
    telling = tuple(word for word in request.subject if not is_filler(word))
    if request.subject and not request.says(r"commit\w*|branch"):
        # "When did we upgrade Go?" is not answered by "Fix CI after the Go upgrade".
        found = [
            row for row in found if short_stems(request.subject[0]) == short_stems(_verb(row[1].subject))
        ]
    elif telling and not found:  # "which commit added X?" also finds "Implement X"
        request = replace(request, subject=telling)
        found = Subject(request, memory).commits
    with_branch = request.says("branch")
    lines = [(each.at, _commit_line(each, with_branch), each.ref) for _, each in found]
    return _listed(request, memory, "commit", lines)


def _commit_line(commit: Commit, with_branch: bool) -> str:
    text = f"{commit.key} {quote(commit.subject, 110)}".strip()
    return f"{text} (on {quote(commit.branch, 80)})" if with_branch and commit.branch else text


def _verb(subject: str) -> str:
    """The first word of a commit's subject, after a prefix such as "docs:"."""
    return re.sub(r"\A\S+: ", "", subject).partition(" ")[0]


def latest_commit(request: HistoryRequest, memory: ScopedMemory) -> Routed | None:
    """What a subject ended up as is often said only by the last commit on it."""
    subject = Subject(request, memory)
    commits = [
        row for row in Subject(replace(request, subject=()), memory).commits if _sets(subject, row[1].subject)
    ]
    if not commits:
        return None
    session, _ = commits[-1]
    made = [(each.at, each.subject, each.ref) for _, each in commits]
    for event in memory.library.events(session):
        # A transcript can end before the result of its last command, so that no commit is recorded.
        action = event.action
        if (
            action
            and action.outcome == "unknown"
            and event.at > made[-1][0]
            and _sets(subject, action.subject)
        ):
            made.append((event.at, action.subject, event_ref(session, event)))
    draft = AnswerDraft(memory, "the commits of sessions")
    for opening, (at, text, ref) in zip(
        ("The last commit on it", "The one before"), made[::-1], strict=False
    ):
        draft.add(f"{opening}, on {day(at)}:", quote(text, 120), draft.cite_ref(ref))
    return replace(draft.done(is_whole=False), outdates=made[-1][0])


def _sets(subject: Subject, message: str) -> bool:
    """Whether a commit gives the subject a new state. "Bump go-git" gives Go none."""
    words = " ".join(word for word in message.split() if not _COMPOUND.search(word))
    return bool(_SETTING.search(message)) and subject.covers(message if subject.size > 1 else words, _NEARLY)


def pull_requests(request: HistoryRequest, memory: ScopedMemory) -> Routed | None:
    subject = Subject(request, memory)
    earliest = dict[str, tuple[float, str, str]]()
    for session, each in memory.fact_rows(PullRequest, None, *request.bounds):
        name = each.title or session.title
        if request.admits(session) and (not request.subject or subject.covers(f"{name} {each.branch}")):
            earliest.setdefault(each.url, (each.at, f"{quote(name, 100)} {each.url}", each.ref))
    return _listed(request, memory, "pull request", list(earliest.values()))


def _listed(
    request: HistoryRequest, memory: ScopedMemory, noun: str, lines: list[tuple[float, str, str]]
) -> Routed | None:
    """Each line has its time, text and ref, oldest first."""
    where = scope_phrase(request, memory)
    if not lines:
        return None if request.subject else empty_answer(f"No session made a {noun}{where}.")
    most = _MOST_ON_A_SUBJECT if request.subject else _MOST_LISTED
    draft = AnswerDraft(memory, f"the {noun}s of sessions")
    about = request.topic and f" on “{quote(request.topic, 80)}”"
    heading = f"{counted(len(lines), noun)}{about}{where}"
    is_one = not request.says("commits|prs|requests")
    if request.says("first|earliest|oldest"):
        shown, which = lines[: 1 if is_one else most], "first"
    else:
        is_one &= not request.period and request.says("last|latest|most recent")
        shown, which = lines[-1 if is_one else -most :], "latest"
    draft.add(f"{heading}:" if shown == lines else f"{heading}. The {which}:")
    for at, text, ref in shown:
        draft.add(f"- {day(at)}:", text, draft.cite_ref(ref))
    return draft.done(is_whole=not request.subject)
