"""All sessions, and search as you type."""

from collections.abc import Mapping, Sequence
from functools import partial

from textual.app import ComposeResult
from textual.content import Content

from engram_store.model.labels import counted
from engram_store.recall.search import Order
from engram_tui.screens.marking import MarkingView
from engram_tui.screens.sessions.box import SearchBox
from engram_tui.screens.sessions.finding import (
    Found,
    SearchRequest,
    best_messages,
    edited_files,
    filter_values,
    find,
)
from engram_tui.screens.sessions.listing import Listing
from engram_tui.ui.keys import Key, bindings
from engram_tui.widgets.documents import ListEntry
from engram_tui.widgets.pane import Pane
from engram_tui.widgets.session_list import SessionList
from engram_tui.widgets.text import FAINT, KEY, MUTED, line

_PAGE = 40
_SYNTAX = '"a phrase"  -word  OR  project:  agent:  file:  kind:  by:me  since:7d'


class SessionsView(Listing, MarkingView):
    BINDINGS = bindings("Sessions", Key("o,ctrl+o", "order", "Order by relevance or by time", footer="order"))

    def __init__(self) -> None:
        super().__init__("Sessions")
        self.box = SearchBox(self.rows)
        self._box_pane = Pane(self.box, title="Search", classes="search")
        self._order: Order = "relevance"
        self._limit = _PAGE
        self._found: Found | None = None
        self._open_when_found: SearchRequest | None = None
        self._has_files = False
        self._hint: Content | None = None

    def compose(self) -> ComposeResult:
        yield self._box_pane
        yield from super().compose()

    @property
    def shown_text(self) -> str | None:
        """The text whose results the list holds."""
        return self._found.request.text if self._found else None

    def reload(self) -> None:
        self._has_files = False
        self._search()
        self.load(partial(filter_values, self.memory), self._learn, "values")

    async def search_within(self) -> bool:
        self.screen.set_focus(self.box)
        self.box.select_all()
        return True

    def step_back(self) -> bool:
        """From the search box to its results."""
        if not (self.box.has_focus and self.rows.items):
            return False
        self.screen.set_focus(self.rows)
        return True

    def action_order(self) -> None:
        self._order = "time" if self._order == "relevance" else "relevance"
        self._search()

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        return bool(self.rows.words) if action == "order" else super().check_action(action, parameters)

    def on_input_changed(self) -> None:
        self._limit = _PAGE
        self._search()
        self._offer_completions()
        if "file:" in self.box.value and not self._has_files:
            self._has_files = True
            self.load(partial(edited_files, self.memory, self.project_id), self._learn, "files")

    def on_input_submitted(self) -> None:
        """A quick typist's enter comes before the results do."""
        if self.shown_text == self.box.value:
            self._open_result()
        else:
            self._open_when_found = self._request

    def on_rows_highlighted(self) -> None:
        has_more = (
            self._found
            and self._found.is_search
            and self._limit <= len(self.rows.entries) < self._found.total
        )
        if has_more and len(self.rows.items) - self.rows.cursor < _PAGE // 2:
            self._limit *= 4
            self._search()

    def on_session_list_messages_wanted(self, wanted: SessionList.MessagesWanted) -> None:
        text = self.rows.search_text

        def unfold(messages: list[ListEntry]) -> None:
            if text != self.rows.search_text:
                return
            if messages:
                self.rows.unfold(wanted.entry, messages)
            else:
                self.tell("Only the title matches.")

        self.load(
            partial(best_messages, self.memory, text, wanted.entry.document, wanted.limit), unfold, "messages"
        )

    def _open_result(self) -> None:
        """The list takes the focus first, so that `esc` comes back to the results and not to the box."""
        if self.rows.items:
            self.screen.set_focus(self.rows)
            self.rows.action_open()

    @property
    def _request(self) -> SearchRequest:
        return SearchRequest(self.box.value, self.project_id, self._order)

    def _search(self) -> None:
        self.pane.load(partial(find, self.memory, self._request, self._limit), self._show)

    def _show(self, found: Found) -> None:
        repeated = self._found is not None and self._found.request == found.request
        self._found = found
        self.rows.highlight(found.words, found.request.text)
        self.fit_rows()
        self.rows.show(found.entries, keep_cursor=repeated)
        self.preview_cursor()
        self._describe(found)
        self.refresh_bindings()
        if self._open_when_found == found.request and self.shell.view is self:
            self._open_result()
        self._open_when_found = None

    def _describe(self, found: Found) -> None:
        project, searching = self.shell.project, found.is_search
        place = project.name if project and not found.widened else "all projects"
        title = "Nearest matches" if found.loose else "Results" if searching else "Sessions"
        order = "best first" if found.words and self._order == "relevance" else "newest first"
        count = counted(found.total, "result" if searching else "session")
        title = f"{title} in {place}" + (f" · {found.changes}" if found.changes else "")
        self.pane.retitle(title, f"{count} · {order}" if found.entries else "")
        if not found.entries and searching:
            self.pane.empty("Nothing found", found.problem or "Try other words, or drop a filter.")
        elif not found.entries:
            self.pane.empty("No sessions yet", "`engram ingest` reads them.")

    def _learn(self, values: Mapping[str, Sequence[str]]) -> None:
        self.box.filters.values.update(values)
        self._offer_completions()

    def _offer_completions(self) -> None:
        offers = [
            line(label, MUTED if index else KEY) for index, (label, _) in enumerate(self.box.completions[:9])
        ]
        syntax = None if self.box.value else Content.styled(_SYNTAX, FAINT)
        hint = Content("  ").join(offers) if offers else syntax
        if hint != self._hint:  # each change costs a frame
            self._hint = self._box_pane.border_subtitle = hint
