"""A list of sessions with a preview."""

from textual.app import ComposeResult
from textual.geometry import Size

from engram_store.model.labels import counted
from engram_store.model.records import Document
from engram_tui.screens.view import View
from engram_tui.ui.navigation import OpenDay, OpenModel
from engram_tui.widgets.pane import Pane
from engram_tui.widgets.panel import Panel, styles_beside
from engram_tui.widgets.preview import Preview
from engram_tui.widgets.session_list import SessionList, folded_entries
from engram_tui.widgets.text import long_date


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
        self.set_class(bool(self.rows.words), "-results")
        is_small = self.has_class("-short", "-narrow")
        self.rows.set_row_height(1 if is_small and not self.rows.words else 2)

    def preview_cursor(self) -> None:
        """Once the list has been drawn, which is what the person is waiting for."""
        self.call_after_refresh(lambda: self.preview.follow(self.rows.current, self.rows.words))

    def list_sessions(self, sessions: list[Document]) -> None:
        self.rows.show(folded_entries(sessions))
        self.pane.retitle(self.heading, counted(len(sessions), "session"))
        if not sessions:
            self.pane.empty("No sessions", "`esc` goes back.")


class DayView(Listing):
    def __init__(self, request: OpenDay) -> None:
        super().__init__(long_date(request.day))
        self._request = request

    def reload(self) -> None:
        day, project_id = self._request.day, self._request.project_id
        self.pane.load(lambda: self.memory.browse(project_id).overview.sessions_on(day), self.list_sessions)


class ModelView(Listing):
    def __init__(self, request: OpenModel) -> None:
        super().__init__(f"Sessions with {request.model}")
        self._request = request

    def reload(self) -> None:
        self.pane.load(self._sessions, self.list_sessions)

    def _sessions(self) -> list[Document]:
        sessions = self.memory.library.sessions_using(self._request.model)
        return [each for each in sessions if self._request.project_id in ("", each.project_id)]
