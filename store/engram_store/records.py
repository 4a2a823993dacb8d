"""The records that every part of engram passes around. Times are seconds since the epoch."""

from typing import Literal

from msgspec import Struct

DocumentKind = Literal["session", "note", "chat"]
Origin = Literal["person", "assistant", "tool", "note"]
Outcome = Literal["unknown", "ok", "failed", "refused"]
ActionKind = Literal["edit", "command", "git", "read", "plan", "question", "delegate", "other"]
EventKind = Literal[
    "prompt",  # typed by the person; label "command" for a slash command
    "reply",  # written by the assistant
    "brief",  # what an agent asked of its subagent
    "recap",  # label "away" or "compaction"
    "title",  # label "custom", "generated" or "summary"
    "action",
    "usage",
    "notice",  # label "interrupt", "error", "task" or "pull-request"
    "unknown",  # a record that no reader understands yet, as JSON; the label is its type
]
Shape = Literal["name", "code", "phrase", "title", "taught"]


class Evidence(Struct, omit_defaults=True, gc=False):
    """Base of what is stored as JSON. Fields may be added, with a default, but never renamed."""


class Session(Evidence):
    """Who a transcript belongs to and where it ran, as far as the file has told."""

    id: str
    agent: str
    cwd: str = ""
    branch: str = ""
    remote: str = ""
    forked_from: str = ""
    transcript: str = ""  # the main file; empty when a subagent's file is speaking


class Question(Evidence):
    text: str
    options: tuple[str, ...] = ()


class Action(Evidence):
    """A tool call. The call and its result may arrive apart: each fills in its own half."""

    tool: str = ""  # empty while only the result is known
    kind: ActionKind = "other"
    target: str = ""  # the path of an edit or a read, the command line, else a short description
    git: tuple[str, ...] = ()  # the git operations in a command, such as "commit" and "push"
    subject: str = ""  # of the commit that the command makes
    questions: tuple[Question, ...] = ()
    added: int = 0
    removed: int = 0

    outcome: Outcome = "unknown"
    output: str = ""
    commit: str = ""  # the hash
    feedback: str = ""  # what the person said when refusing
    answers: tuple[tuple[str, str], ...] = ()  # question, answer
    subagent: str = ""  # the thread that a delegation started


class Usage(Evidence):
    """The tokens of one model reply. The four counts do not overlap."""

    model: str = ""
    input: int = 0
    output: int = 0
    cache_read: int = 0
    cache_write: int = 0


class Event(Evidence):
    """One thing that happened in a session.

    `key` is unique across all sessions, and the same in every copy that a fork makes. Two events
    with one key are parts or revisions of one event.
    """

    key: str
    kind: EventKind
    at: float = 0.0
    text: str = ""  # for an action: the lines of an edit with "+" and "-" in front, a plan, a brief
    label: str = ""
    thread: str = ""  # the subagent's id; empty on the main thread
    about: str = ""  # the key of the event that a summary title describes
    action: Action | None = None
    usage: Usage | None = None
    position: int = 0  # order within the session; the ingest sets it


class NoteVersion(Evidence):
    number: int
    at: float
    text: str


class Link(Struct, frozen=True):
    """A link in a note, as written."""

    target: str  # without the heading; empty for a link within the note
    heading: str = ""
    label: str = ""
    line: int = 0
    wiki: bool = False


class Section(Struct, frozen=True):
    """A span of a note's text under one heading."""

    headings: tuple[str, ...]  # outermost first
    start: int
    end: int


class Outline(Struct, frozen=True):
    """The structure of a note."""

    title: str
    summary: str = ""
    aliases: tuple[str, ...] = ()
    tags: tuple[str, ...] = ()
    links: tuple[Link, ...] = ()
    sections: tuple[Section, ...] = ()
    dated: float = 0.0  # the date that the note gives for itself, if any


class Passage(Struct, frozen=True, gc=False):
    """The unit of search and recall. `ref` names it for good; `id` only until the next change."""

    id: int
    ref: str
    origin: Origin
    kind: str  # the kind of its event or action, else "section" or "recollection"
    at: float
    heading: str
    text: str


class Mention(Struct, array_like=True, gc=False):
    """An entity as one document uses it."""

    key: str
    name: str  # the document's commonest spelling
    shape: Shape
    count: int
    passages: list[int]


class Skip(Struct, frozen=True):
    """Something that an ingest could not use. `line` is None when it is the whole file."""

    path: str
    line: int | None
    reason: str
