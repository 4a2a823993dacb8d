"""What the readers of sessions and of notes share: a pager with tabs, and a side panel."""

from textual import on
from textual.app import ComposeResult
from textual.containers import Vertical
from textual.content import Content
from textual.widget import Widget
from textual.widgets import Static

from engram_store.errors import NotFoundError
from engram_store.records import Document
from engram_store.refs import Ref
from engram_tui.keys import Key, bindings
from engram_tui.navigation import OpenDocument
from engram_tui.screens.view import View
from engram_tui.widgets.pager.blocks import Block, Line
from engram_tui.widgets.pager.code import wrapped
from engram_tui.widgets.pager.pane import PagerPane
from engram_tui.widgets.pane import Pane
from engram_tui.widgets.panel import styles_beside
from engram_tui.widgets.subtabs import SubTabs
from engram_tui.widgets.text import MUTED, fit, hint, line, plain, tail

_LABEL_WIDTH = 9


def notice(message: str, advice: str) -> list[Block]:
    """For a tab with nothing in it. A pane's own notice would lie over the tabs too."""

    def draw(text: str, width: int) -> list[Line]:
        return [Line(each) for content in (plain(text), hint(advice)) for each in wrapped(content, width)]

    return [Block("", message, draw)]


class Facts(Static):
    """A label and a value a line."""

    _facts: tuple[tuple[str, str], ...] = ()

    def show(self, facts: dict[str, str]) -> None:
        self._facts = tuple((label, value) for label, value in facts.items() if value)
        self.styles.height = len(self._facts)
        self.refresh()

    def render(self) -> Content:
        room = max(self.size.width - _LABEL_WIDTH, 4)
        return Content("\n").join(
            fit(line(label, MUTED), _LABEL_WIDTH)
            + fit(line(tail(value, room) if "/" in value else value), room)
            for label, value in self._facts
        )


class About(Pane):
    def __init__(self) -> None:
        self._summary, self._facts = Static(classes="summary"), Facts()
        super().__init__(self._summary, self._facts, title="About")

    def show(self, summary: str, facts: dict[str, str]) -> None:
        self._summary.update(plain(summary))
        self._summary.display = bool(summary)
        self._facts.show(facts)


class ReadingView(View):
    """Where there is no room for both, `i` shows the side panel in place of the text."""

    DEFAULT_CSS = styles_beside(__file__)
    FOCUS = "Pager"
    BINDINGS = bindings(
        "Reader",
        Key("right_square_bracket", "next_view", "Go to the next view", footer="view"),
        Key("left_square_bracket", "previous_view", "Go to the previous view"),
        Key("i", "details", "Show or hide the side panel", footer="details"),
    )

    def __init__(self, request: OpenDocument, tabs: SubTabs, *side: Widget, stops: str = "") -> None:
        super().__init__()
        self._document = request.document
        self._ref, self._words = Ref.parse(request.ref), request.words
        self._tabs, self._about = tabs, About()
        self._pane = PagerPane(tabs, title=request.document.title, stops=stops)
        self._side = Vertical(self._about, *side, classes="side")

    @property
    def document(self) -> Document:
        return self._document

    def compose(self) -> ComposeResult:
        yield self._pane
        yield self._side

    def stored(self) -> Document:
        """The document as it is now."""
        if document := self.memory.library.get(self._document.id):
            return document
        raise NotFoundError(f"This {self._document.kind} has been forgotten. `esc` goes back.")

    def show_tab(self) -> None:
        """Fill the pager for the current tab."""

    async def search_within(self) -> bool:
        if self._pane.display:
            self._pane.start_finding()
        return self._pane.display

    def step_back(self) -> bool:
        if self._pane.display:
            return self._pane.stop_finding()
        self.action_details()
        return True

    def action_next_view(self) -> None:
        self._tabs.step(1)

    def action_previous_view(self) -> None:
        self._tabs.step(-1)

    def action_details(self) -> None:
        self.toggle_class("-flipped")
        self.app.stylesheet.update(self)  # at once, since what is hidden cannot take the focus
        links = (each for each in self._side.query("Rows") if each.can_focus)
        self.screen.set_focus(self._pane.pager if self._pane.display else next(links, self._side))

    @on(SubTabs.Changed)
    def _tab_changed(self) -> None:
        self.show_tab()
