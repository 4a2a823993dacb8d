"""What was left open, with the words that each item comes from."""

from functools import partial

from textual import on
from textual.app import ComposeResult
from textual.content import Content

from engram_store.model.labels import counted
from engram_store.model.records import Document
from engram_store.queries.open_items import OpenItem
from engram_store.queries.questions.todo import ListOpenItems
from engram_tui.screens.view import View
from engram_tui.ui.keys import Key, bindings
from engram_tui.ui.navigation import OpenDocument, OpenItems
from engram_tui.widgets.pane import Pane
from engram_tui.widgets.rows import Rows
from engram_tui.widgets.text import MUTED, line, short_date, spread

_MOST_ITEMS = 200


class OpenItemsView(View):
    BINDINGS = bindings("To do", Key("x", "close", "Close the item", footer="done"))
    FOCUS = "Rows"
    ROW_ACTIONS = ("close",)

    def __init__(self, request: OpenItems) -> None:
        super().__init__()
        self._request = request
        self._rows = Rows[OpenItem](_draw, lambda item: item.id, 2)
        self._pane = Pane(self._rows, title="To do")

    def compose(self) -> ComposeResult:
        yield self._pane

    @property
    def document(self) -> Document | None:
        return item.session if (item := self._rows.current) else None

    def reload(self) -> None:
        memory = self.memory.browse(self._request.project_id)
        self._pane.load(lambda: ListOpenItems(limit=_MOST_ITEMS).run(memory).items, self._show)

    def action_close(self) -> None:
        if item := self._rows.current:
            self.load(
                partial(self.memory.marks.close_item, item.id, item.session), partial(self._say_closed, item)
            )

    def _say_closed(self, item: OpenItem, _: object) -> None:
        self.tell(f"Closed. To take that back: engram todo undo {item.id}")
        self.shell.action_reload()

    def _show(self, items: list[OpenItem]) -> None:
        self._rows.show(items)
        self._pane.retitle("To do", counted(len(items), "item"))
        if not items:
            self._pane.empty("Nothing is left open", "Unfinished tasks and follow-ups appear here.")

    @on(Rows.Selected)
    def _open(self, selected: Rows.Selected) -> None:
        self.post_message(OpenDocument(selected.item.session, selected.item.ref))


def _draw(item: OpenItem, width: int) -> Content:
    text = Content.styled("○ ", "$text-warning") + line(item.text)
    source = " · ".join(filter(None, (item.kind, item.session.project_short_name, item.session.title)))
    return spread(text, line(short_date(item.at), MUTED), width) + "\n  " + line(source, MUTED)
