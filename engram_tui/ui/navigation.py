"""Where a person can go. Any widget posts one of these messages, and the shell opens the view for it."""

from dataclasses import dataclass
from datetime import date

from textual._context import active_app
from textual.message import Message

from engram_store.model.records import Document

TABS = ("overview", "sessions", "notes", "entities", "decisions", "audit")


class BubblingMessage(Message):
    """Bubbles up to the app. By default Textual stops a message at the ancestor that caused it."""

    def __post_init__(self) -> None:
        super().__post_init__()
        self.set_sender(active_app.get())


class Go(BubblingMessage):
    """A request for a view, whose constructor is handed the request."""


@dataclass
class OpenDocument(Go):
    document: Document
    ref: str = ""  # the passage to open at
    words: tuple[str, ...] = ()  # to highlight
    search_text: str = ""  # the search that led here; `n` steps through its matching passages


@dataclass
class OpenDay(Go):
    day: date
    project_id: str = ""


@dataclass
class OpenCost(Go):
    project_id: str = ""
    by: str = "month"  # a grouping of `engram usage`
    key: str = ""  # of one of its rows, to list the sessions behind it


@dataclass
class OpenItems(Go):
    project_id: str = ""


@dataclass
class OpenDocuments(Go):
    title: str
    numbers: list[int]


@dataclass
class OpenFile(Go):
    path: str  # relative to the project
    project_id: str = ""
    session_id: str = ""  # the session whose changes are shown first


@dataclass
class OpenEntity(Go):
    key: str
    name: str


@dataclass
class OpenDecision(Go):
    id: str


@dataclass
class OpenPins(Go):
    pass


@dataclass
class OpenTab(BubblingMessage):
    name: str


@dataclass
class Resume(BubblingMessage):
    session: Document


@dataclass
class ResumeChat(BubblingMessage):
    conversation_id: str
