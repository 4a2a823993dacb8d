"""A list of sessions with a preview."""

from textual.app import ComposeResult
from textual.geometry import Size

from engram_store.model.labels import counted
from engram_store.model.records import Document
from engram_tui.screens.view import View
from engram_tui.ui.navigation import OpenDocuments
from engram_tui.widgets.documents import ListEntry
from engram_tui.widgets.pane import Pane
from engram_tui.widgets.panel import Panel, styles_beside
from engram_tui.widgets.preview import Preview
from engram_tui.widgets.session_list import SessionList, folded_entries


class Listing(View):
    DEFAULT_CSS = styles_beside(__file__)
    FOCUS = "DocumentList"
    NARROW_BELOW = 136  # beside the preview, the list would have no room for its columns

    def __init__(self, title: str) -> None:
        super().__init__()
        self.heading = title
        self.rows, self.preview = SessionList(), Preview()
        self.pane = Pane(self.rows, title=title, classes="list")

    def compose(self) -> ComposeResult:
        yield Panel(self.pane, self.preview, classes="columns")

    @property
    def document(self) -> Document | None:
        return self.rows.document

    def on_rows_highlighted(self) -> None:
        self.preview_cursor()

    def adapt_to(self, size: Size) -> None:
        super().adapt_to(size)
        self.fit_rows()

    def fit_rows(self) -> None:
        """On a small screen, a row has either a second line or the preview."""
        is_small = self.has_class("-short", "-narrow")
        self.rows.set_row_height(1 if is_small and not self.rows.words else 2)
        self.preview.display = not (is_small and self.rows.words)

    def preview_cursor(self) -> None:
        """Once the list has been drawn, which is what the person is waiting for."""
        self.call_after_refresh(lambda: self.preview.follow(self.rows.current, self.rows.words))

    def list_sessions(self, sessions: list[Document]) -> None:
        self.rows.show(folded_entries(sessions))
        self.pane.retitle(self.heading, counted(len(sessions), "session"))
        if not sessions:
            self.pane.empty("No sessions", "`esc` goes back.")


class DocumentsView(Listing):
    """In the order of the request."""

    def __init__(self, request: OpenDocuments) -> None:
        super().__init__(request.title)
        self._numbers = request.numbers

    def reload(self) -> None:
        self.pane.load(self.memory.library.by_number, self._show)

    def _show(self, documents: dict[int, Document]) -> None:
        self.rows.show([ListEntry(documents[number]) for number in self._numbers if number in documents])
        self.pane.retitle(self.heading, counted(len(self.rows.items), "document"))
