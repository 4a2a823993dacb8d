"""The overview of one project, or of all."""

from textual.app import ComposeResult

from engram_store.model.records import Document
from engram_tui.screens.overview.activity import ActivityPane
from engram_tui.screens.overview.left_off import LeftOffPane
from engram_tui.screens.overview.lists import CostPane, HotspotsPane, ProjectsPane, RecentPane
from engram_tui.screens.overview.vocabulary import EntitiesPane, FocusPane
from engram_tui.screens.view import View
from engram_tui.ui.keys import Key, bindings
from engram_tui.ui.navigation import OpenItems
from engram_tui.widgets.panel import styles_beside


class OverviewView(View):
    DEFAULT_CSS = styles_beside(__file__, "overview")
    BINDINGS = bindings("Overview", Key("o", "items", "List all that is left open", footer="to do"))
    FOCUS = "LeftOffPane Rows"
    NARROW_BELOW = 116

    def __init__(self) -> None:
        super().__init__()
        self._left_off = LeftOffPane()
        self._projects = ProjectsPane()
        self._activity = ActivityPane()
        self._recent = RecentPane()
        self._hotspots = HotspotsPane()
        self._entities = EntitiesPane()
        self._focus, self._cost = FocusPane(), CostPane()

    def compose(self) -> ComposeResult:
        yield from (self._left_off, self._projects, self._activity, self._recent)
        yield from (self._hotspots, self._entities, self._focus, self._cost)

    @property
    def document(self) -> Document | None:
        return self._recent.sessions.document if self._recent.has_focus_within else self._left_off.session

    def reload(self) -> None:
        """Each pane loads by itself: a slow or failing one holds up no other."""
        overview = self.memory.browse(self.project_id).overview
        for pane in (self._left_off, self._projects, self._recent):
            pane.reload()
        for part in (self._activity, self._hotspots, self._entities, self._focus, self._cost):
            part.reload(overview)

    def action_items(self) -> None:
        self.post_message(OpenItems(self.project_id))
