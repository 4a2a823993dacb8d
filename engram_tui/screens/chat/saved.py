"""Pick a saved conversation to go on with, or delete one."""

from functools import partial

from textual import on
from textual.app import ComposeResult
from textual.content import Content

from engram_store.model.chats import Conversation
from engram_tui.screens.dialogs import Confirm, Dialog
from engram_tui.ui.keys import Key, bindings
from engram_tui.widgets.panel import Panel
from engram_tui.widgets.rows import Rows
from engram_tui.widgets.text import MUTED, line, short_date, spread


def _row(conversation: Conversation, width: int) -> Content:
    return spread(line(conversation.title), line(short_date(conversation.ended), MUTED), width)


class SavedChats(Dialog[str], Panel):
    """Dismissed with the id of the one picked."""

    DEFAULT_CSS = "SavedChats Rows { height: auto; max-height: 14; }"
    BINDINGS = bindings("Conversations", Key("d,delete", "delete", "Delete the conversation"))

    def __init__(self, conversations: list[Conversation]) -> None:
        super().__init__()
        self._conversations = conversations
        self._rows = Rows(_row, key=lambda each: each.key)

    def compose(self) -> ComposeResult:
        yield self.box("Conversations", "`enter` resume  `d` delete  `esc` close", self._rows)

    def on_mount(self) -> None:
        self._rows.show(self._conversations)

    @on(Rows.Selected)
    def _picked(self, event: Rows.Selected) -> None:
        self.dismiss(event.item.key)

    def action_delete(self) -> None:
        if selected := self._rows.current:
            question = f"Delete “{selected.title}” and what is remembered from it?"
            self.app.push_screen(
                Confirm("Delete the conversation", question, "delete"), partial(self._delete, selected)
            )

    def _delete(self, conversation: Conversation, agreed: bool | None) -> None:
        def delete() -> list[Conversation]:
            self.memory.chats.delete(conversation.key)
            for problem in self.memory.upkeep.wiki_problems():
                self.warn(problem)
            return self.memory.chats.conversations()

        if agreed:
            self.load(delete, self._rows.show, conversation.key)
