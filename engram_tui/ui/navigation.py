"""Where a person can go. Any widget posts one of these messages, and the shell opens the view for it."""

from dataclasses import dataclass
from datetime import date
from importlib import import_module
from typing import Any

from textual._context import active_app
from textual.message import Message

from engram_store.model.records import Document


class Rising(Message):
    """Bubbles all the way. Textual would stop it at the ancestor whose handler caused it to be posted."""

    def __post_init__(self) -> None:
        super().__post_init__()
        self.set_sender(active_app.get())


class Go(Rising):
    """A request for a view, whose constructor is handed the request."""


@dataclass
class OpenDocument(Go):
    document: Document
    ref: str = ""  # the passage to open at
    words: tuple[str, ...] = ()  # to highlight


@dataclass
class OpenDay(Go):
    day: date
    project_id: str = ""


@dataclass
class OpenModel(Go):
    model: str
    project_id: str = ""


@dataclass
class OpenFile(Go):
    path: str  # relative to the project
    project_id: str = ""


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
class OpenTab(Rising):
    name: str


@dataclass
class Resume(Rising):
    session: Document


TABS = {
    "overview": "screens.overview:OverviewView",
    "sessions": "screens.sessions:SessionsView",
    "notes": "screens.notes:NotesView",
    "entities": "screens.entities:EntitiesView",
    "decisions": "screens.decisions:DecisionsView",
    "audit": "screens.audit:AuditView",
}
CHAT = "screens.chat:ChatPane"
WELCOME = "screens.welcome:WelcomeView"
RESUME = "screens.resume:resume"
READERS = {
    "session": "screens.reader:ReaderView",
    "note": "screens.notes:NoteView",
    "chat": "screens.conversation:ConversationView",
}
_VIEWS: dict[type[Go], str] = {
    OpenDay: "screens.sessions:DayView",
    OpenModel: "screens.sessions:ModelView",
    OpenFile: "screens.files:FileView",
    OpenEntity: "screens.entities:EntityView",
    OpenDecision: "screens.decisions:DecisionView",
    OpenPins: "screens.pins:PinsView",
}


def route(request: Go) -> str:
    return READERS[request.document.kind] if isinstance(request, OpenDocument) else _VIEWS[type(request)]


def imported(path: str) -> Any:
    """A view's module is imported when it is first opened, which keeps the start quick."""
    module, name = path.split(":")
    return getattr(import_module(f"engram_tui.{module}"), name)
