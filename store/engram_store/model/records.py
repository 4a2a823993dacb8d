"""The records that every part of engram passes around. Times are seconds since the epoch."""

from typing import Literal

from msgspec import Struct
from msgspec.structs import replace

from engram_store.model.exclusions import Hidden
from engram_store.model.paths import project_path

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
    "notice",  # label "interrupt", "error", "task", "peer", "hook", "setting", "rewind" or "pull-request"
    "unknown",  # a record that no reader understands yet, as JSON; the label is its type
]
TaskStatus = Literal["pending", "in_progress", "completed", "cancelled"]
Shape = Literal["name", "code", "phrase", "title", "taught"]

SESSION_START = "start"  # what a session's first prompt follows
SLOT_SECONDS = 15 * 60  # every time zone starts its days on a quarter hour


class Evidence(Struct, omit_defaults=True, gc=False):
    """Base of what is stored as JSON. Fields may be added, with a default, but never renamed."""


class Session(Evidence):
    """Which session a transcript holds and where it ran, as far as the file has been read."""

    id: str
    agent: str
    cwd: str = ""
    branch: str = ""
    remote: str = ""
    forked_from: str = ""
    transcript: str = ""  # the main file; empty when this comes from a subagent's file
    worktree: str = ""  # one that the agent made, with the checkout that it was made from
    worktree_of: str = ""


class Question(Evidence):
    text: str
    options: tuple[str, ...] = ()
    descriptions: tuple[str, ...] = ()  # one for each option, or none at all


class TaskItem(Evidence):
    """An entry of an agent's task list. One with no text changes the status of the entry with that id."""

    text: str
    status: TaskStatus = "pending"
    id: str = ""


class Action(Evidence):
    """A tool call. The call and its result may arrive apart: each fills in its own half."""

    tool: str = ""  # empty while only the result is known
    kind: ActionKind = "other"
    target: str = ""  # the path of an edit or a read, the command line, else a short description
    git: tuple[str, ...] = ()  # the git operations in a command, such as "commit" and "push"
    subject: str = ""  # of the commit that the command makes
    questions: tuple[Question, ...] = ()
    tasks: tuple[TaskItem, ...] = ()  # the task list that the call sets
    merges_tasks: bool = False  # whether `tasks` holds only the entries that changed
    added: int = 0
    removed: int = 0
    folder: str = ""  # where a command starts, if the agent passes that beside it

    outcome: Outcome = "unknown"
    output: str = ""
    commit: str = ""  # the hash
    feedback: str = ""  # what the person said when refusing
    answers: tuple[tuple[str, str], ...] = ()  # question, answer
    subagent: str = ""  # the thread that a delegation started

    # The whole texts that an edit's changed lines come from. Redaction reads them, then drops them.
    unabridged: tuple[str, ...] = ()


class Usage(Evidence):
    """The tokens of one model reply. The first four counts do not overlap."""

    model: str = ""
    input: int = 0
    output: int = 0
    cache_read: int = 0
    cache_write: int = 0
    cache_write_1h: int = 0  # the part of `cache_write` that is cached for an hour, at a higher price

    @property
    def all_input(self) -> int:
        return self.input + self.cache_read + self.cache_write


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
    # Of a prompt or a rewind notice: the key of any event in the turn that the session goes on from,
    # or SESSION_START. Empty means the latest turn.
    follows: str = ""
    undone: bool = False  # its turn was rewound or edited away; the archive works this out from `follows`


class NoteVersion(Evidence):
    number: int  # its place in this archive's history of the note
    at: float
    text: str
    anchors: tuple[str, ...] = ()  # what refs call it: a checksum of its first text, then older names

    @property
    def anchor(self) -> str:
        return self.anchors[0]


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
    """The unit of search and recall. `ref` is permanent; `id` holds only until the next change."""

    id: int
    ref: str
    origin: Origin
    kind: str  # the kind of its event or action, else "section" or "recollection"
    at: float
    heading: str
    text: str

    @property
    def is_own_answer(self) -> bool:
        """Whether it is an earlier answer of engram's chat, which must not count as evidence."""
        return self.kind == "recollection" and self.origin == "assistant"


class Mention(Struct, array_like=True, gc=False):
    """An entity as one document uses it."""

    key: str
    name: str  # the document's commonest spelling
    shape: Shape
    count: int
    passages: list[int]


class MentionChanges(Struct):
    """Mentions in place of a document's stored ones, or of those with these `keys`."""

    mentions: list[Mention]
    keys: set[str] | None = None
    occurrences: dict[str, bytes] | None = None  # to add to the stored ones; None clears those


class Skip(Struct, frozen=True):
    """Something that an ingest could not use. `line` is None when it is the whole file."""

    path: str
    line: int | None
    reason: str


class Place(Evidence):
    """Where work was done, as it looked at ingest. Paths use forward slashes on every system."""

    root: str  # the main checkout, or just the folder when it is no repository
    checkout: str  # the working tree: differs from `root` in a worktree
    remote: str = ""  # host/owner/name, without credentials
    fingerprint: str = ""  # recognises a repository with no remote after it has moved
    repository: bool = False


class Project(Struct, frozen=True):
    id: str
    name: str
    roots: tuple[str, ...]  # the one last worked in comes first
    sessions: int = 0
    notes: int = 0
    ended: float = 0.0
    short_name: str = ""  # "api", where a project of the same name makes `name` "api (work)"


class Listing(Struct, frozen=True, gc=False):
    """Enough of a document to filter and rank it. `number` is private to one archive; `id` is permanent."""

    project_id: str
    project: str
    project_short_name: str
    root: str
    number: int
    id: str
    kind: DocumentKind
    agent: str
    revision: int
    started: float
    ended: float
    prompts: int
    edits: int
    passages: int
    removed: bool  # a note whose file is gone


class Document(Listing, frozen=True, gc=False):
    """A session, note or chat as lists show it."""

    path: str
    cwd: str
    branch: str
    host: str
    checkout: str
    title: str
    description: str  # a summary in one piece: a note's, a chat's, or one that a model wrote
    forked_from: str
    messages: int
    output_tokens: int
    # The parts of a session's summary, when it has no description.
    asked: str
    did: str
    ending: str

    def path_in_project(self, path: str) -> str:
        """A file's path from the project's root; absolute if it lies outside."""
        return project_path(path, (self.root, self.checkout))

    @property
    def summary_parts(self) -> dict[str, str]:
        """By label. A description is one part with an empty label."""
        parts = {"": self.description, "Asked": self.asked, "Did": self.did, "Ended": self.ending}
        return {label: text for label, text in parts.items() if text}

    @property
    def summary(self) -> str:
        return self.description or " ".join(f"{label}: {text}" for label, text in self.summary_parts.items())


class Step(Struct, array_like=True, gc=False):
    """An edit, command or git operation, as the graph holds it."""

    passage: int
    kind: ActionKind
    at: float
    outcome: Outcome
    path: str = ""
    commit: str = ""


class Trace(Struct, gc=False):
    """What a document adds to the graph."""

    prose: list[int] = []  # passage ids, in reading order
    recaps: list[int] = []
    steps: list[Step] = []
    mentions: list[Mention] = []
    slots: list[int] = []  # the quarter hours with activity; a day depends on the reader's time zone
    names: list[str] = []  # the keys of a note's own title and aliases


class Digest(Struct, gc=False):
    """What is derived from a document as a whole."""

    title: str
    description: str
    started: float
    ended: float
    trace: Trace
    asked: str = ""
    did: str = ""
    ending: str = ""
    forked_from: str = ""
    prompts: int = 0
    messages: int = 0
    edits: int = 0
    tokens: list[Usage] = []  # a total for each model
    files: list[str] = []  # edited or read
    links: list[Link] = []
    titles: list[str] = []  # a note's title and aliases
    title_passage: Passage | None = None
    passages: int = 0


class Scope(Struct, frozen=True):
    """What a request may see. A note or chat of no project belongs to every project.

    Only a scope from `Memory.scope` obeys the consent switch and the exclusions. Narrow one with
    `msgspec.structs.replace`, which keeps them.
    """

    kinds: frozenset[DocumentKind] = frozenset({"session", "note", "chat"})
    project_id: str | None = None
    document_id: str | None = None
    hidden: Hidden = Hidden()

    def admits(self, document: Listing) -> bool:
        return self.admits_record(document.kind, document.project_id, document.id)

    def admits_record(self, kind: str, project_id: str, document_id: str = "") -> bool:
        """For what belongs to a document or a project, such as a decision."""
        if kind not in self.kinds or self.document_id not in (None, document_id):
            return False
        if document_id in self.hidden.documents or project_id in self.hidden.projects:
            return False
        return self.project_id in (None, project_id) or (not project_id and kind != "session")

    def shown(self, document: Document) -> Document:
        """An admitted document, with the names of excluded files taken out of its summary."""
        for name in self.hidden.file_names(document.id):
            parts = {part: getattr(document, part) for part in ("description", "asked", "did", "ending")}
            masked = {part: text.replace(name, "an excluded file") for part, text in parts.items()}
            document = replace(document, **masked)
        return document

    def admits_project(self, project_id: str) -> bool:
        return self.project_id in (None, project_id) and not self.hides_project(project_id)

    def hides_project(self, project_id: str) -> bool:
        """Whether a project is excluded, so that not even its name may be shown."""
        return project_id in self.hidden.projects

    def hides_path(self, path: str) -> bool:
        """Whether the file or folder at this absolute path is excluded."""
        return self.hidden.covers_path(path)


class Authored(Evidence, kw_only=True):
    """Base of what people, their agents and paid models write, and nothing can derive again.

    A subclass's name is part of the archive format.
    """

    key: str
    sources: tuple[str, ...] = ()  # document ids and project roots: forgetting any removes this record


class Term(Authored):
    """The person's correction of an entity: taught, merged or hidden. `key` is the entity's."""

    name: str
    taught: bool = False
    alias_of: str = ""  # another entity's key
    hidden: bool = False


class ProjectRule(Authored):
    """The person's renaming or merging of a project. `key` is its root path."""

    name: str = ""
    merged_into: str = ""  # another root
    former_names: tuple[str, ...] = ()  # an exclusion by one of these still holds
