"""The exchanges of a conversation, with a cursor that moves over their citations."""

import asyncio
from collections.abc import Iterator
from dataclasses import dataclass

from textual.app import ComposeResult
from textual.containers import VerticalGroup, VerticalScroll
from textual.content import Content
from textual.message import Message
from textual.widget import Widget
from textual.widgets import Static

from engram_store.model.chats import CitedSource, Reply
from engram_store.model.labels import listed
from engram_tui.llm.chat import unsupported_notice
from engram_tui.screens.chat.prose import HangingText, prose
from engram_tui.ui.keys import Key, bindings
from engram_tui.widgets.text import FAINT, KEY, MUTED, hint, line, plain, short_date, spread


@dataclass
class CitationOpened(Message):
    source: CitedSource
    question: str


class CitationRow(Widget):
    """Under the cursor, it also says why it was retrieved."""

    ALLOW_SELECT = False

    def __init__(self, number: int, source: CitedSource, question: str) -> None:
        super().__init__()
        self._number, self._source, self._question = number, source, question

    def compose(self) -> ComposeResult:
        yield _Heading(self._number, self._source)
        yield Static(line(f"{self._source.kind} · {self._source.why}", MUTED), classes="why")

    def on_click(self) -> None:
        self.open()

    def open(self) -> None:
        self.post_message(CitationOpened(self._source, self._question))


class _Heading(Widget):
    def __init__(self, number: int, source: CitedSource) -> None:
        super().__init__(classes="heading")
        self._left = Content.assemble((f"[{number}] ", KEY), line(source.title, MUTED))
        self._right = line(short_date(source.at), FAINT)

    def render(self) -> Content:
        return spread(self._left, self._right, self.size.width)


class _Answer(HangingText):
    def on_mount(self) -> None:
        self.auto_links = False

    def action_cite(self, number: int) -> None:
        for citation in list(self.query_ancestor(ExchangeBox).query(CitationRow))[number - 1 : number]:
            citation.open()


class ExchangeBox(VerticalGroup):
    """A message and its reply."""

    def __init__(self, question: str, reply: Reply | None = None, waiting: bool = False) -> None:
        super().__init__()
        self.question, self.reply, self._waiting = question, reply, waiting
        self._steps = list(reply.steps if reply else ())

    def compose(self) -> ComposeResult:
        yield Static(plain(self.question), classes="question")
        steps = HangingText(_step_lines(self._steps), classes="steps")
        steps.display = bool(self._steps)
        yield steps
        if self.reply:
            yield from self._replied(self.reply)
        else:
            yield _Answer(
                line("Recalling…" if self._waiting else "No reply is kept.", MUTED), classes="answer"
            )

    def grow(self, text: str) -> None:
        for answer in self.query(_Answer):
            answer.update(prose(text) + plain(" ▍", "$primary") if text else line("Thinking…", MUTED))

    def add_step(self, step: str) -> None:
        self._steps.append(step)
        for steps in self.query(".steps").results(HangingText):
            steps.update(_step_lines(self._steps))
            steps.display = True

    async def finish(self, reply: Reply | None) -> None:
        self.reply, self._waiting = reply, False
        await asyncio.shield(self.recompose())

    def _replied(self, reply: Reply) -> Iterator[Widget]:
        if reply.notice:
            yield Static(plain(reply.notice), classes="notice")
        if reply.text:
            yield _Answer(
                _hedged(reply) if reply.cited and not reply.found else prose(reply.text), classes="answer"
            )
        if reply.unsupported:
            yield Static(plain(unsupported_notice(reply)), classes="notice")
        if reply.cited:
            citations = (
                CitationRow(number, source, self.question) for number, source in enumerate(reply.cited, 1)
            )
            yield VerticalGroup(*citations, classes="citations")
        if reply.input_tokens:
            yield Static(line(f"{reply.input_tokens:,} tokens in, {reply.output_tokens:,} out", FAINT))


def _hedged(reply: Reply) -> Content:
    """The first line says that the excerpts below it may be beside the point."""
    content = prose(reply.text)
    return content.stylize("italic $text-warning", 0, max(content.plain.find("\n"), 0))


def _step_lines(steps: list[str]) -> Content:
    return Content("\n").join(Content.assemble(("↳ ", FAINT), line(step, MUTED)) for step in steps)


class ChatLog(VerticalScroll):
    BINDINGS = bindings(
        "Citations",
        Key("enter", "open", "Open the cited passage", footer="open"),
        Key("up,k", "step(-1)", "Go to the previous citation"),
        Key("down,j", "step(1)", "Go to the next citation"),
    )

    class Left(Message):
        """The cursor has gone past the last citation."""

    _current: CitationRow | None = None
    _offer = ""

    async def show(self, exchanges: list[ExchangeBox]) -> None:
        # Cancelling a wait for widgets to be removed would cancel their own tasks, and break the app's exit.
        await asyncio.shield(self._replace_all(exchanges))

    async def _replace_all(self, exchanges: list[ExchangeBox]) -> None:
        async with self.batch():
            self._current = None
            await self.remove_children()
            await self.mount_all(exchanges or [Static(hint(_WELCOME + self._offer), classes="welcome")])
        self.scroll_end(animate=False)

    def offer(self, clients: list[str]) -> None:
        """The welcome names the clients that could be the model."""
        self._offer = ""
        if clients:
            names = listed(clients, "or")
            self._offer = f"\n\n`^g` lets {names} write the answers. Until you choose, nothing is sent."
        for welcome in self.query(".welcome").results(Static):
            welcome.update(hint(_WELCOME + self._offer))

    async def add(self, box: ExchangeBox) -> None:
        self._current = None
        await self.remove_children(".welcome")
        await self.mount(box)
        self.follow(box)

    def follow(self, box: ExchangeBox) -> None:
        """Show as much of it as fits. Of a finished one the start matters most, of a growing one the end."""
        self.call_after_refresh(
            lambda: self.scroll_to(y=box.virtual_region.y if box.reply else self.max_scroll_y, animate=False)
        )

    def on_focus(self) -> None:
        if not self._current and (groups := self.query(".citations")):
            self._move_to(groups.last().query(CitationRow).first())

    def action_open(self) -> None:
        if self._current:
            self._current.open()

    def action_step(self, by: int) -> None:
        citations = list(self.query(CitationRow))
        index = citations.index(self._current) + by if self._current in citations else by
        if 0 <= index < len(citations) and self._current:
            self._move_to(citations[index])
        elif by > 0:
            self.post_message(self.Left())
        else:
            self.scroll_up(animate=False)

    def _move_to(self, citation: CitationRow) -> None:
        self.query(CitationRow).remove_class("-current")
        self._current = citation.add_class("-current")
        self.call_after_refresh(citation.scroll_visible, animate=False)


_WELCOME = """\
Ask about anything you have worked on, or tell me something to remember.

`↑` goes to the citations
`^s` changes the scope
`^o` lists conversations
`^l` shows what is remembered"""
