"""Which view each tab and request opens. The shell imports this module only after its first view is up."""

from collections.abc import Callable
from typing import Any

from engram_store.model.records import DocumentKind
from engram_tui.screens.audit import AuditView
from engram_tui.screens.conversation import ConversationView
from engram_tui.screens.cost import CostView
from engram_tui.screens.day import DayView
from engram_tui.screens.decisions import DecisionsView, DecisionView
from engram_tui.screens.entities import EntitiesView, EntityView
from engram_tui.screens.files import FileView
from engram_tui.screens.notes import NotesView, NoteView
from engram_tui.screens.open_items import OpenItemsView
from engram_tui.screens.overview import OverviewView
from engram_tui.screens.pins import PinsView
from engram_tui.screens.reader import ReaderView
from engram_tui.screens.sessions import DocumentsView, SessionsView
from engram_tui.screens.view import View
from engram_tui.ui import navigation as go

TAB_VIEWS: dict[str, Callable[[], View]] = {
    "overview": OverviewView,
    "sessions": SessionsView,
    "notes": NotesView,
    "entities": EntitiesView,
    "decisions": DecisionsView,
    "audit": AuditView,
}
READERS: dict[DocumentKind, Callable[[go.OpenDocument], View]] = {
    "session": ReaderView,
    "note": NoteView,
    "chat": ConversationView,
}
REQUEST_VIEWS: dict[type[go.Go], Callable[[Any], View]] = {
    go.OpenDay: DayView,
    go.OpenCost: CostView,
    go.OpenItems: OpenItemsView,
    go.OpenDocuments: DocumentsView,
    go.OpenFile: FileView,
    go.OpenEntity: EntityView,
    go.OpenDecision: DecisionView,
    go.OpenPins: PinsView,
}


def view_for(request: go.Go) -> View:
    if isinstance(request, go.OpenDocument):
        return READERS[request.document.kind](request)
    return REQUEST_VIEWS[type(request)](request)
