"""The overview of one project, or of all."""

from textual.app import ComposeResult

from engram_store.model.labels import counted
from engram_store.model.records import Document
from engram_tui.screens.overview.activity import ActivityPane
from engram_tui.screens.overview.headline import Headline
from engram_tui.screens.overview.lists import HotspotsPane, ProjectsPane, RecentPane, TokensPane
from engram_tui.screens.overview.vocabulary import EntitiesPane, FocusPane
from engram_tui.screens.view import View
from engram_tui.widgets.panel import styles_beside
from engram_tui.widgets.text import line


class OverviewView(View):
    DEFAULT_CSS = styles_beside(__file__, "overview")
    FOCUS = "Heatmap"
    NARROW_BELOW = 116

    def __init__(self) -> None:
        super().__init__()
        self._headline, self._projects, self._activity = Headline(), ProjectsPane(), ActivityPane()
        self._recent, self._hotspots, self._entities = RecentPane(), HotspotsPane(), EntitiesPane()
        self._focus, self._tokens = FocusPane(), TokensPane()

    def compose(self) -> ComposeResult:
        yield from (self._headline, self._projects, self._activity, self._recent)
        yield from (self._hotspots, self._entities, self._focus, self._tokens)

    @property
    def document(self) -> Document | None:
        return self._recent.sessions.document

    def reload(self) -> None:
        """Each pane loads by itself: a slow or failing one holds up no other."""
        overview = self.memory.browse(self.project_id).overview
        for pane in (self._projects, self._recent, self._tokens):
            pane.reload()
        for part in (self._activity, self._headline, self._hotspots, self._entities, self._focus):
            part.reload(overview)

    def on_headline_counted(self) -> None:
        self._name_panes()

    def on_resize(self) -> None:
        self.call_after_refresh(self._name_panes)

    def _name_panes(self) -> None:
        """Where there is no room for the headline, its counts go into the titles."""
        project, counts = self.shell.project, None if self._headline.display else self._headline.counts
        activity = (
            f" · {counted(counts.sessions, 'session')} · {counted(counts.recaps, 'recap')}" if counts else ""
        )
        self._activity.border_title = line((project.name if project else "All projects") + activity)
        self._hotspots.border_title = f"Hotspots · {counted(counts.files, 'file')}" if counts else "Hotspots"
        self._entities.border_title = f"Entities · {counts.entities:,}" if counts else "Entities"
