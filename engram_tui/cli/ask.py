"""engram ask"""

import sys
from typing import Annotated

import typer

from engram_store.chat.consolidation import catch_up
from engram_store.chat.inquiry import Answer
from engram_store.chat.intent import to_remember
from engram_store.memory import Memory
from engram_store.model.chats import Reply
from engram_store.model.labels import day
from engram_store.model.records import Scope
from engram_store.queries.shapes import hit_json
from engram_store.text.plain import strip_controls
from engram_tui.cli.options import FREE_TEXT, Json, Kind, ProjectName, Words, project_id, texts
from engram_tui.cli.output import emit, say, style, warn

app = typer.Typer()


@app.command(context_settings=FREE_TEXT)
def ask(
    words: Words = None,
    project: ProjectName = None,
    kind: Kind = None,
    within: Annotated[str, typer.Option("--in", metavar="ID", help="Only this session or note.")] = "",
    chat: Annotated[
        str, typer.Option(metavar="ID", help="Save it in a conversation: new, last, or an id.")
    ] = "",
    json: Json = False,
) -> None:
    """Answer a question from memory, with citations.

    "remember that ..." stores a fact instead.
    """
    [message] = texts(words)
    stream = _Stream(sys.stdout.isatty() and not json)
    with Memory() as memory:
        scope = memory.scope(kind, project_id(memory, project), within and memory.library.find(within).id)
        answer, chat_id = _answer(memory, memory.chat.prepared(message), scope, chat, stream)
        settings = memory.settings.llm
    reply = answer.reply
    if json:
        _emit(answer, chat_id)
        return
    stream.finish(reply.text)
    print_sources(reply)
    if reply.notice:
        warn(reply.notice)
    if reply.model:
        from engram_tui.llm.choice import chosen_model

        warn(f"{chosen_model(settings)}: {reply.input_tokens:,} tokens in, {reply.output_tokens:,} out.")


class _Stream:
    """Prints a growing text. Only a terminal sees it grow, so that a pipe never gets half an answer."""

    def __init__(self, live: bool) -> None:
        self._live = live
        self._shown = ""

    def __call__(self, text: str) -> None:
        if self._live and not text:
            self._start_afresh()
        elif self._live and text.startswith(self._shown):
            self._show(text)

    def step(self, step: str) -> None:
        warn(f"Looking up {step}")

    def _start_afresh(self) -> None:
        if self._shown:
            print("…\n")
        self._shown = ""

    def _show(self, text: str) -> None:
        print(strip_controls(text[len(self._shown) :]), end="", flush=True)
        self._shown = text

    def finish(self, text: str) -> None:
        """If a model broke off, the answer without one starts afresh."""
        if not text.startswith(self._shown):
            self._start_afresh()
        self._show(f"{text}\n")


def _answer(memory: Memory, message: str, scope: Scope, name: str, stream: _Stream) -> tuple[Answer, str]:
    is_unsaved = not name and not to_remember(message)
    if is_unsaved and not memory.settings.llm.is_set:  # spares the imports below, a tenth of the whole time
        return memory.chat.inquiry(message, scope).answer(), ""
    import asyncio

    from engram_tui.llm.chat import Answering, Chat

    if is_unsaved:
        answering = Answering(memory.chat.inquiry(message, scope), memory, stream, stream.step)
        return asyncio.run(answering.answer()), ""
    chat = Chat(memory, "" if name in ("", "new") else memory.chats.find(name).key)
    answer = asyncio.run(chat.send(message, scope, stream, stream.step))
    catch_up(memory.chats)
    return answer, chat.id


def _emit(answer: Answer, chat_id: str) -> None:
    reply = answer.reply
    emit(
        answer=reply.text,
        found=reply.found,
        certainty=answer.certainty,
        sources=[hit_json(hit) for hit in answer.hits],
        unknown_words=answer.unknown_words,
        unsupported=reply.unsupported,
        notice=reply.notice,
        model=reply.model,
        steps=reply.steps,
        tokens={"input": reply.input_tokens, "output": reply.output_tokens},
        chat=chat_id,
    )


def print_sources(reply: Reply) -> None:
    if reply.unsupported:
        from engram_tui.llm.chat import unsupported_notice

        say(style(f"\n{unsupported_notice(reply)}", "yellow"))
    if reply.cited:
        say()
    for number, source in enumerate(reply.cited, 1):
        about = f"{source.kind} · {day(source.at)} · {source.why}"
        say(style(f"[{number}]", "cyan"), style(source.title, "bold"), style(f" {about}", "dim"))
        say("   ", style(source.ref, "dim"))
