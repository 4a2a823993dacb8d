"""What the readers of sessions and of notes share: a pager with tabs, and a side panel."""

from functools import partial

from textual import on
from textual.app import ComposeResult
from textual.containers import Vertical
from textual.widget import Widget

from engram_store.errors import NotFoundError
from engram_store.model.records import Document, Scope
from engram_store.model.refs import Ref
from engram_tui.screens.view import View
from engram_tui.ui.keys import Key, bindings
from engram_tui.ui.navigation import OpenDocument
from engram_tui.widgets.about import AboutPane
from engram_tui.widgets.pager.blocks import Block, DrawnLine
from engram_tui.widgets.pager.code import wrapped
from engram_tui.widgets.pager.pane import PagerPane
from engram_tui.widgets.panel import styles_beside
from engram_tui.widgets.subtabs import SubTabs
from engram_tui.widgets.text import hint, plain


def notice(message: str, advice: str) -> list[Block]:
    """For a tab with nothing in it. A pane's own notice would lie over the tabs too."""

    def draw(text: str, width: int) -> list[DrawnLine]:
        return [
            DrawnLine(each) for content in (plain(text), hint(advice)) for each in wrapped(content, width)
        ]

    return [Block("", message, draw)]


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

    def __init__(self, request: OpenDocument, tabs: SubTabs, *side: Widget) -> None:
        super().__init__()
        self._document = request.document
        self._ref, self._words = Ref.parse(request.ref), request.words
        self._search_text = request.search_text
        self._tabs, self._about = tabs, AboutPane()
        self._pane = PagerPane(tabs, title=request.document.title)
        self._side = Vertical(classes="side")
        self._side_panes = (self._about, *side)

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

    def open_as_asked(self) -> None:
        """At the passage or the words that led here."""
        self._pane.open_at(self._ref, self._words)
        if self._search_text and self._words:
            self.load(self._matching_refs, partial(self._pane.step_through, words=self._words), "matches")

    def _matching_refs(self) -> list[Ref]:
        scope = Scope(document_id=self._document.id)
        hits = self.memory.search(self._search_text, 0, scope, "time", messages=True).hits
        return [ref for hit in hits if (ref := Ref.parse(hit.passage.ref))]

    def show_tab(self) -> None:
        """Fill the pager for the current tab."""

    def show_side(self) -> None:
        """Fill the panes of the side panel."""

    def refresh_side(self) -> None:
        """The text is painted first."""
        self.call_after_refresh(self.call_later, self._fill_side)

    async def _fill_side(self) -> None:
        if not self._side.children:
            await self._side.mount_all(self._side_panes)
        self.show_side()

    async def search_within(self) -> bool:
        if not self._pane.display:
            self.action_details()
        self._pane.start_finding()
        return True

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
        target = self._pane.pager if self._pane.display else next(links, self._side)
        self._side.can_focus = target is self._side  # with no links, it keeps this view's keys working
        self.screen.set_focus(target)

    @on(SubTabs.Changed)
    def _tab_changed(self) -> None:
        self.show_tab()
