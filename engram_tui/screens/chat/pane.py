"""The chat pane: a conversation, the scope it draws on, and where its context is sent."""

import asyncio
import time
from contextlib import suppress
from functools import partial

from textual import on
from textual.app import ComposeResult
from textual.content import Content
from textual.widgets import Input, Static
from textual.worker import Worker, get_current_worker

from engram_store.chat.consolidation import catch_up
from engram_store.chat.intent import telling_words
from engram_store.chat.log import Exchange
from engram_store.chat.service import LONGEST_MESSAGE
from engram_store.errors import EngramError
from engram_store.model.chats import Conversation, Reply
from engram_store.model.refs import Ref
from engram_store.model.settings import Settings
from engram_tui.llm.chat import Chat, consolidate
from engram_tui.llm.choice import chosen_model
from engram_tui.llm.clients import installed_clients
from engram_tui.screens.chat.chooser import ModelChooser, choose
from engram_tui.screens.chat.log import ChatLog, CitationOpened, ExchangeBox
from engram_tui.screens.chat.saved import SavedChats
from engram_tui.screens.chat.scopes import ChatScope, chat_scopes
from engram_tui.screens.conversation import RecollectionsView
from engram_tui.screens.view import View
from engram_tui.ui.keys import Key, bindings
from engram_tui.ui.navigation import OpenDocument
from engram_tui.widgets.pane import Pane
from engram_tui.widgets.panel import explained, styles_beside
from engram_tui.widgets.text import MUTED, line

CONSOLIDATION_SECONDS = 5 * 60

_SHOWN = 40  # exchanges; `engram chats show` prints them all
_PROMPT = "Ask, or tell…"


class ChatPane(View):
    DEFAULT_CSS = styles_beside(__file__)
    FOCUS = "Input"
    BINDINGS = bindings(
        "Chat",
        Key("ctrl+s", "scope", "Change what the chat draws on", footer="scope"),
        Key("ctrl+g", "model", "Choose who writes the answers", footer="model"),
        Key("ctrl+n", "new", "Start a new conversation", footer="new"),
        Key("ctrl+o", "saved", "List the saved conversations", footer="saved"),
        Key("ctrl+l", "recollections", "Show what is remembered from conversations", footer="remembered"),
        Key("up", "citations", "Go to the citations"),
        Key("pageup", "page(-1)", "Scroll the conversation up"),
        Key("pagedown", "page(1)", "Scroll the conversation down"),
    )

    def __init__(self) -> None:
        super().__init__()
        self._log, self._scope_line = ChatLog(), Static(id="scope")
        self._input = Input(
            placeholder=_PROMPT, compact=True, max_length=LONGEST_MESSAGE, select_on_focus=False
        )
        self._pane = Pane(self._log, self._scope_line, self._input, title="Chat")
        self._chat_id = self._scope_name = self._unanswered = ""
        self._sessions_off = False
        self._answering: Worker[None] | None = None

    def compose(self) -> ComposeResult:
        yield self._pane

    async def on_mount(self) -> None:
        await self._log.show([])
        self.set_interval(CONSOLIDATION_SECONDS, self.consolidate)

    def on_hide(self) -> None:
        self.consolidate()

    def on_unmount(self) -> None:
        """Without the model, which must not hold up quitting."""
        with suppress(EngramError):
            catch_up(self.memory.chats)

    def on_descendant_focus(self) -> None:
        self._show_scope()

    def consolidate(self) -> None:
        self.load(lambda: self.memory, partial(consolidate, until=time.time()), "consolidate")

    def focus_target(self) -> Input:
        return self._input

    def reload(self) -> None:
        self.load(lambda: self.memory.settings, self._show_settings, "settings")
        if chat_id := self._chat_id:
            self.load(partial(self.memory.chats.exchanges, chat_id), partial(self._show, chat_id))

    def step_back(self) -> bool:
        if self._answering:
            self._answering.cancel()
        return self._answering is not None

    async def resume(self, chat_id: str) -> None:
        """With no id, a new conversation begins."""
        self.step_back()
        self._answering, self._chat_id = None, chat_id
        self._offer_again("")
        await self._log.show([])
        self.reload()
        self._input.focus()

    @on(Input.Submitted)
    async def _submitted(self, event: Input.Submitted) -> None:
        event.stop()
        if self._answering:
            self.tell("An answer is on its way. Press esc to stop it.")
        elif message := event.value.strip() or self._unanswered:
            self._input.clear()
            self._offer_again("")
            await self._log.add(box := ExchangeBox(message, waiting=True))
            self._answering = self.run_worker(self._answer(box), group="answer")

    async def _answer(self, box: ExchangeBox) -> None:
        chat = Chat(self.memory, self._chat_id)
        try:
            scope = self._scope().scope(self.memory)
            answer = await chat.send(box.question, scope, partial(self._grown, box), box.add_step)
            reply = answer.reply
        except asyncio.CancelledError:
            reply = chat.stopped
        except Exception as error:
            reply = Reply(key="", text="", notice=explained(error))
        if self._answering is get_current_worker():  # else the person has left this conversation
            self._answering, self._chat_id = None, chat.id
            self._offer_again(box.question if reply.notice else "")
            await box.finish(reply)
            self._log.follow(box)

    def _grown(self, box: ExchangeBox, text: str) -> None:
        box.grow(text)
        if self._log.max_scroll_y - self._log.scroll_y <= 2:
            self._log.follow(box)

    def _offer_again(self, question: str) -> None:
        self._unanswered = question
        self._input.placeholder = "enter asks again" if question else _PROMPT

    async def _show(self, chat_id: str, exchanges: list[Exchange]) -> None:
        """Only if something was resumed, deleted or forgotten, so that the cursor otherwise stays."""
        if self._answering or chat_id != self._chat_id:
            return
        shown = [box.reply for box in self._log.query(ExchangeBox) if not box.reply or box.reply.key]
        if shown[-_SHOWN:] != [each.reply for each in exchanges[-_SHOWN:]]:
            await self._log.show([ExchangeBox(each.turn.text, each.reply) for each in exchanges[-_SHOWN:]])

    def _show_settings(self, settings: Settings) -> None:
        self._sessions_off = settings.sessions.retrieval is False
        where = f"→ {chosen_model(settings.llm)}" if settings.llm.is_set else "no model · nothing is sent"
        self._log.offer([] if settings.llm.is_set else [each.label for each in installed_clients()])
        self._pane.retitle("Chat", where)
        self._show_scope()

    def _scope(self) -> ChatScope:
        offered = chat_scopes(self.shell.project, self.shell.document)
        return next((each for each in offered if each.name == self._scope_name), offered[0])

    def _show_scope(self) -> None:
        scope = self._scope()
        detail = "sessions are off" if self._sessions_off else scope.detail
        self._scope_line.update(
            Content.assemble(
                ("in ", MUTED), (scope.name, "$text-secondary"), " ", line(detail and f"· {detail}", MUTED)
            )
        )

    def action_scope(self) -> None:
        offered = chat_scopes(self.shell.project, self.shell.document)
        self._scope_name = offered[(offered.index(self._scope()) + 1) % len(offered)].name
        self._show_scope()

    def action_model(self) -> None:
        def picked(agent: str | None) -> None:
            if agent is not None:
                self.load(partial(choose, self.memory, agent), self._show_settings, "model")

        self.app.push_screen(ModelChooser(self.memory.settings.llm), picked)

    async def action_new(self) -> None:
        await self.resume("")

    def action_saved(self) -> None:
        self.load(self.memory.chats.conversations, self._offer, "saved")

    def _offer(self, conversations: list[Conversation]) -> None:
        async def picked(chat_id: str | None) -> None:
            if chat_id:
                await self.resume(chat_id)
            else:
                self.reload()

        if conversations:
            self.app.push_screen(SavedChats(conversations), picked)
        else:
            self.tell("No conversation is saved yet.")

    async def action_recollections(self) -> None:
        await self.shell.open_view(RecollectionsView())

    def action_citations(self) -> None:
        self._log.focus()

    def action_page(self, by: int) -> None:
        self._log.scroll_relative(y=by * self._log.size.height, animate=False)

    @on(ChatLog.Left)
    def _back_to_input(self) -> None:
        self._input.focus()

    @on(CitationOpened)
    def _open(self, cited: CitationOpened) -> None:
        ref = Ref.parse(cited.source.ref)
        words = tuple(telling_words(cited.question))
        if ref:
            self.load(
                partial(self.memory.library.cite, ref),
                lambda citation: self.post_message(OpenDocument(citation.document, cited.source.ref, words)),
                "citation",
            )
