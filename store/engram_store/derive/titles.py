"""A session's title: the one it was given, else its request, else what its work was called."""

import re

from engram_store.model.records import Action, Event
from engram_store.patterns import regex
from engram_store.text.plain import one_line
from engram_store.text.requests import headline, is_vague, names_the_work, word_count
from engram_store.text.statements import capitalised, gist

TITLE_LENGTH = 90
MESSAGES = {"prompt", "reply", "brief", "recap"}

_TITLE_RANKS = {"summary": 1, "generated": 2, "custom": 3}
_PLAN_HEADING = regex(r"\s*(?:#+ |\*\*)(?:Plan(?::| to| for) +)?(.+)", re.IGNORECASE)
_RECAP_GOAL = regex(r"(?:The |Your )?goal(?: was| is|:)(?: to)? +(.+)", re.IGNORECASE)
_COMMIT_TYPE = regex(r"\A(?:feat|fix|chore|docs|tests?|refactor|perf|build|ci|style)(?:\(.+?\))?!?: +")
_NO_WORK = regex(r"(?:wip|fixup!|squash!|merge )", re.IGNORECASE)
_SMALL_COMMIT = 20  # lines
_TRUNKS = {"", "HEAD", "develop", "main", "master", "trunk"}


class GivenTitle:
    """The title that the person or the agent gave a session. Feed it the session's events."""

    def __init__(self) -> None:
        self._titles: dict[str, Event] = {}
        self._message_keys = bytearray(b"\n")  # one to a line: a long session's set is slow to pickle

    def add(self, event: Event) -> None:
        if event.kind == "title":
            self._titles[event.key] = event
        elif event.kind in MESSAGES:
            self._message_keys += f"{event.key}\n".encode()

    def text(self) -> str:
        """A summary record is often about some other session, and counts only if it names a message here."""
        usable = [
            title
            for title in self._titles.values()
            if title.text and (not title.about or f"\n{title.about}\n".encode() in self._message_keys)
        ]
        best = max(usable, key=_title_rank, default=None)
        return best.text if best else ""


def _title_rank(title: Event) -> tuple[int, int, str]:
    return _TITLE_RANKS.get(title.label, 0), title.position, title.key


class WorkTitle:
    """What the agent called its work: the goal of a recap, its main commit, or a plan."""

    def __init__(self) -> None:
        self._goal = self._subject = self._plan = ""
        self._uncommitted_lines = 0
        self._subject_lines = -1

    def add(self, event: Event) -> None:
        if event.action and event.action.outcome not in ("failed", "refused"):
            self._add_action(event.action, event.text)
        elif event.label == "away" and (goal := _RECAP_GOAL.match(event.text)):
            self._goal = self._goal or gist(goal[1], 2 * TITLE_LENGTH, enough=1).rstrip(".")

    def _add_action(self, action: Action, text: str) -> None:
        self._uncommitted_lines += action.added + action.removed
        if action.kind == "plan" and (heading := _PLAN_HEADING.match(text)):
            name = gist(heading[1].strip("*"), TITLE_LENGTH)
            self._plan = self._plan or (name if word_count(name) >= 3 else "")
        elif "commit" in action.git and word_count(action.subject) > 1 and not _NO_WORK.match(action.subject):
            if self._uncommitted_lines > 2 * self._subject_lines:  # later commits tend to be follow-ups
                self._subject = _COMMIT_TYPE.sub("", action.subject)
                self._subject_lines = max(self._uncommitted_lines, _SMALL_COMMIT)
            self._uncommitted_lines = 0

    def text(self) -> str:
        name = (self._goal if len(self._goal) <= TITLE_LENGTH else "") or self._subject or self._plan
        return one_line(capitalised(name), TITLE_LENGTH)


def choose_title(request: str, work: WorkTitle, most_edited: str, branch: str) -> str:
    """A request that only points at its subject is completed with the branch or the file."""
    asked = headline(request, TITLE_LENGTH)
    if names_the_work(asked):
        return asked
    if named := work.text():
        return named
    subject = most_edited if branch in _TRUNKS else branch
    return f"{asked.rstrip('.')} ({subject})" if asked and subject and is_vague(asked) else asked
