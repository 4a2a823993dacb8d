"""Read the sample's stories and notes.

A file is a row of scenes, each under a line `== DAY TIME ...`. DAY counts working days back from today, and
`12sat` is the Saturday before day 12. TIME is `09:30`, or `-45` for that many minutes ago.

A session's heading goes on with `AGENT BRANCH: Title`, and each of its steps is a verb with its text.
Indented lines continue the step. A note's heading goes on with its path, which comes again for a new version.
"""

import re
from collections.abc import Iterator
from datetime import datetime, time, timedelta
from importlib.resources import files

from msgspec import Struct

_SCENE = re.compile(r"^== (\S+) (\S+) (.+)\n", re.MULTILINE)
_STEP = re.compile(r"^(\w+) (.*)((?:\n(?:  .*)?)*)", re.MULTILINE)
_WEEKEND = {"sat": 5, "sun": 6}


class ScriptStep(Struct, frozen=True):
    verb: str
    text: str
    body: str

    @property
    def prose(self) -> str:
        return f"{self.text}\n{self.body}".strip()


class Story(Struct, frozen=True):
    """A session. The agent `fork` is Claude Code, carrying on from a copy of the story before."""

    project: str
    start: datetime
    agent: str
    branch: str
    title: str
    steps: list[ScriptStep]


class Note(Struct, frozen=True):
    path: str
    written: datetime
    text: str


def stories(project: str, now: datetime) -> Iterator[Story]:
    for start, heading, text in _scenes(f"stories/{project}.txt", now):
        setting, title = heading.split(": ", 1)
        agent, branch = setting.split()
        steps = [ScriptStep(verb, line, _dedented(body)) for verb, line, body in _STEP.findall(text)]
        yield Story(project, start, agent, branch, title, steps)


def notes(now: datetime) -> list[Note]:
    return [Note(path, written, f"{text.strip()}\n") for written, path, text in _scenes("notes.txt", now)]


def _scenes(name: str, now: datetime) -> Iterator[tuple[datetime, str, str]]:
    _, *parts = _SCENE.split(files(__package__).joinpath(name).read_text(encoding="utf-8"))
    for day, clock, heading, text in zip(*[iter(parts)] * 4, strict=True):
        yield _moment(day, clock, now), heading, text


def _dedented(body: str) -> str:
    return "\n".join(line[2:] for line in body.rstrip().split("\n")[1:])


def _moment(day: str, clock: str, now: datetime) -> datetime:
    if clock.startswith("-"):
        return now + timedelta(minutes=int(clock))
    weekend = _WEEKEND.get(day[-3:])
    date, left = now.date(), int(day[:-3] if weekend else day)
    while left:
        date -= timedelta(days=1)
        left -= date.weekday() not in _WEEKEND.values()
    if weekend:
        date -= timedelta(days=(date.weekday() - weekend) % 7)
    return datetime.combine(date, time.fromisoformat(clock))
