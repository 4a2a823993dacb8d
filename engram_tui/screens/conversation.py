"""What is remembered from conversations: inspect it, delete it, or go back to where it was said."""

from functools import partial

from textual import on
from textual.app import ComposeResult
from textual.containers import VerticalScroll
from textual.content import Content
from textual.widgets import Static

from engram_store.model.chats import Recollection, conversation_of
from engram_store.model.refs import Ref, anchor_of
from engram_tui.screens.dialogs import Confirm
from engram_tui.screens.view import View
from engram_tui.ui.keys import Key, bindings
from engram_tui.ui.navigation import OpenDocument, ResumeChat
from engram_tui.widgets.pane import Pane
from engram_tui.widgets.panel import styles_beside
from engram_tui.widgets.rows import Rows
from engram_tui.widgets.text import MUTED, line, plain, short_date, spread


def _row(recollection: Recollection, width: int) -> Content:
    speaker = ("you    ", "$text-primary") if recollection.origin == "person" else ("engram ", MUTED)
    said = Content.assemble(speaker, line(recollection.text[:300]))
    return spread(said, line(short_date(recollection.at), MUTED), width)


class RecollectionsView(View):
    DEFAULT_CSS = styles_beside(__file__)
    FOCUS = "Rows"
    BINDINGS = bindings(
        "Recollections", Key("d,delete", "delete", "Delete the recollection", footer="delete")
    )

    def __init__(
        self, chat_id: str = "", title: str = "Remembered from conversations", anchor: str = ""
    ) -> None:
        super().__init__()
        self._chat_id, self._wanted = chat_id, anchor
        self._rows = Rows(_row, key=lambda each: each.key)
        self._text = Static()
        self._list, self._detail = Pane(self._rows, title=title), Pane(VerticalScroll(self._text))

    def compose(self) -> ComposeResult:
        yield self._list
        yield self._detail

    def reload(self) -> None:
        self._list.load(partial(self.memory.chats.recollections, self._chat_id), self._show)

    def _show(self, recollections: list[Recollection]) -> None:
        self._rows.show(recollections)
        self._detail.display = bool(recollections)
        if not recollections:
            self._list.empty("Nothing is remembered yet", "`c` opens the chat. Tell it “remember that …”.")
        if self._wanted in (anchors := [each.anchor for each in recollections]):
            self._rows.move_to(anchors.index(self._wanted))
        self._wanted = ""

    @on(Rows.Highlighted)
    def _highlighted(self, event: Rows.Highlighted) -> None:
        if recollection := event.item:
            how = f"condensed by {recollection.model}" if recollection.model else "from engram's answers"
            self._detail.retitle("In your words" if recollection.origin == "person" else how.capitalize())
            self._detail.load(partial(self._described, recollection), self._text.update)

    def _described(self, recollection: Recollection) -> Content:
        refs = filter(None, map(Ref.parse, recollection.refs))
        documents = filter(None, map(self.memory.library.get, dict.fromkeys(ref.document for ref in refs)))
        sources = [line(f"from {each.kind} “{each.title}”", MUTED) for each in documents]
        return Content("\n").join([plain(f"{recollection.text}\n"), *sources])

    @on(Rows.Selected)
    def _resume(self, event: Rows.Selected) -> None:
        self.post_message(ResumeChat(conversation_of(event.item)))

    def action_delete(self) -> None:
        if selected := self._rows.current:
            question = "It will no longer be recalled. The conversation stays."
            self.app.push_screen(
                Confirm("Delete the recollection", question, "delete"), partial(self._delete, selected)
            )

    def _delete(self, recollection: Recollection, agreed: bool | None) -> None:
        def delete() -> list[str]:
            self.memory.chats.discard(recollection.key)
            return self.memory.upkeep.wiki_problems()

        if agreed:
            self.load(delete, self._deleted, recollection.key)

    def _deleted(self, problems: list[str]) -> None:
        for problem in problems:
            self.warn(problem)
        self.shell.action_reload()


class ConversationView(RecollectionsView):
    def __init__(self, request: OpenDocument) -> None:
        super().__init__(request.document.id, request.document.title, anchor_of(request.ref))
