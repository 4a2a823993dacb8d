"""From a question to a cited reply."""

import asyncio
from collections.abc import Callable, Iterable, Sequence

from msgspec import Struct
from msgspec.structs import replace

from engram_store.chat.citations import renumbered, settled
from engram_store.chat.evidence import gather, why_retrieved
from engram_store.chat.extract import best_sentences, overview
from engram_store.chat.intent import (
    asks_when,
    asks_why,
    follows_up,
    is_pleasantry,
    may_be_statement,
    subject_words,
    telling_words,
)
from engram_store.chat.log import Exchange
from engram_store.memory import Memory
from engram_store.model.chats import Reply, Source
from engram_store.model.records import Scope
from engram_store.model.refs import Ref
from engram_store.recall.packing import pack
from engram_store.recall.results import Recalled, RecallHit
from engram_store.text.plain import one_line
from engram_tui.llm.chat import prompts
from engram_tui.llm.client import Completion, Model, size_of
from engram_tui.llm.endpoint import ModelError

UNSUPPORTED = "Unsupported: this answer cites nothing in memory."
STOPPED = "Stopped."
WITHOUT_MODEL = "This is the answer without a model."

_INVITATION = "Ask about something that you worked on, or tell me something to remember."
_HOW_TO_TELL = "To tell me something, begin with “remember that”."
_EXCHANGES = 3
_TOPIC_WORDS = 16
_NAMED_WORDS = 6


class Answer(Struct, frozen=True):
    reply: Reply
    hits: list[RecallHit] = []  # as cited
    unknown_words: list[str] = []


class Inquiry:
    """One question being answered. `on_text` gets the whole answer so far as a model writes it."""

    def __init__(
        self,
        memory: Memory,
        question: str,
        scope: Scope,
        history: Sequence[Exchange] = (),
        on_text: Callable[[str], None] = lambda _: None,
    ) -> None:
        self._memory, self._scope, self._on_text = memory, scope, on_text
        self._settings = memory.settings.llm
        self._question = self._searched = question
        self._history = [each for each in history if self._may_see(each)][-_EXCHANGES:]
        self._earlier = prompts.dialogue(self._history, self._settings.context_tokens // 4)
        self._topic = self._topic_so_far() if follows_up(question) else ""
        self._offered: list[RecallHit] = []
        self._written = ""
        self._spent: list[Completion] = []

    async def answer(self) -> Answer:
        if is_pleasantry(self._question):
            self._searched = self._topic_so_far()
            return Answer(self._reply(_INVITATION))
        recalled = await asyncio.to_thread(self._recall)
        if not recalled.found:
            text = self._never_came_up(recalled) + f" {_HOW_TO_TELL}" * may_be_statement(self._question)
            return Answer(self._reply(text), [], recalled.unknown_words)
        if not self._settings.model:
            return await asyncio.to_thread(self._extracted, recalled)
        try:
            return await self._by_model(
                await self._rewritten(recalled) if self._settings.rewrite else recalled
            )
        except ModelError as error:
            return await asyncio.to_thread(self._extracted, recalled, f"{error} {WITHOUT_MODEL}")

    def stopped(self) -> Answer:
        """As much as a model had written."""
        return self._cited(self._written, self._offered, STOPPED, self._settings.model * bool(self._written))

    def _recall(self) -> Recalled:
        if self._topic:
            # "And Kubernetes?" must not be answered from the subject before it.
            alone = self._memory.recall(self._question, self._scope, 1)
            if not alone.found and telling_words(" ".join(alone.unknown_words)):
                return alone
            together = f"{self._topic} {self._question}"
            recalled = gather(self._memory, together, self._scope)
            if recalled.found or not telling_words(self._question):
                self._searched = together
                return recalled
            self._topic = ""  # a new subject after all
        return gather(self._memory, self._question, self._scope)

    async def _rewritten(self, recalled: Recalled) -> Recalled:
        rewriting = prompts.rewriting(self._question, self._earlier)
        self._spent.append(await Model(self._settings, cheap=True).complete(rewriting))
        query = f"{self._question} {one_line(self._spent[-1].text, 300)}"
        better = await asyncio.to_thread(gather, self._memory, query, self._scope)
        if not better.found:
            return recalled
        self._searched = query
        return better

    async def _by_model(self, recalled: Recalled) -> Answer:
        model, budget = Model(self._settings), self._settings.context_tokens - size_of(self._earlier)
        quotes = pack(map(prompts.quote_of, recalled.hits), budget)
        self._offered = [recalled.hits[position] for position in quotes]
        completion = await model.complete(
            prompts.answering(self._question, self._earlier, quotes.values()), self._grown
        )
        self._spent.append(completion)
        if not completion.text:
            raise ModelError(f"{model} gave an empty answer.")
        notice = "The model ran out of room, so the answer is cut short." * (completion.finish == "length")
        return self._cited(completion.text, self._offered, notice, model.name)

    def _grown(self, text: str) -> None:
        self._written = settled(text)
        self._on_text(renumbered(self._written, len(self._offered))[0])

    def _extracted(self, recalled: Recalled, notice: str = "") -> Answer:
        if recalled.is_overview and not self._scope.document_id:
            return self._cited(overview(recalled.hits), recalled.hits, notice)
        wants_more = not (
            telling_words(self._question) or asks_why(self._question) or asks_when(self._question)
        )
        said = " ".join(each.reply.text for each in self._history if each.reply and wants_more)
        text = (
            best_sentences(self._question, recalled.hits, self._topic, said)
            or "Memory holds no more on that."
        )
        return self._cited(text, recalled.hits, notice)

    def _cited(self, text: str, offered: list[RecallHit], notice: str, model: str = "") -> Answer:
        text, positions = renumbered(text, len(offered))
        hits = [offered[position] for position in positions]
        cited = tuple(
            Source(
                hit.passage.ref,
                hit.document.kind,
                hit.document.title,
                hit.passage.at,
                why_retrieved(hit, self._searched),
            )
            for hit in hits
        )
        # A model may repeat anything that it was shown, cited or not.
        sources = set(_documents(offered if model else hits))
        if model or self._spent or self._topic:
            sources.update(source for each in self._history if each.reply for source in each.reply.sources)
        reply = replace(self._reply(text), found=True, cited=cited, notice=notice, model=model)
        return Answer(replace(reply, sources=tuple(sorted(sources))), hits)

    def _reply(self, text: str) -> Reply:
        return Reply(
            key="",
            text=text,
            searched=self._searched,
            input_tokens=sum(each.input_tokens for each in self._spent),
            output_tokens=sum(each.output_tokens for each in self._spent),
        )

    def _never_came_up(self, recalled: Recalled) -> str:
        if not self._memory.library.by_number():
            return "Memory is empty. `engram ingest` reads your sessions and notes."
        if not subject_words(self._searched):
            return _INVITATION
        words = [f"“{word}”" for word in recalled.unknown_words[:_NAMED_WORDS]]
        where = "in memory" if self._scope == Scope() else "in this scope"
        if recalled.is_overview:
            text = f"Nothing {where} is from then."
        elif not words:
            text = (
                f"As far as I can tell, that never came up: the words are {where}, but not together. "
                "Try those that were used at the time."
            )
        else:
            named = " or ".join(filter(None, (", ".join(words[:-1]), words[-1])))
            text = f"That never came up: nothing {where} mentions {named}."
        switched_off = self._memory.settings.sessions.retrieval is False
        return f"{text} Only notes are searched while `sessions.retrieval` is off." if switched_off else text

    def _may_see(self, exchange: Exchange) -> bool:
        """An earlier reply is as private as what it drew on."""
        if not exchange.reply or not exchange.reply.text:
            return False
        documents = map(self._memory.library.get, set(exchange.reply.sources) - set(exchange.turn.sources))
        return all(document and self._scope.admits(document) for document in documents)

    def _topic_so_far(self) -> str:
        last = self._history[-1] if self._history else None
        topic = last.turn.told or last.reply.searched if last and last.reply else ""
        return " ".join(subject_words(topic)[:_TOPIC_WORDS])


def _documents(hits: list[RecallHit]) -> Iterable[str]:
    """Their own, and those that the way to them names."""
    for hit in hits:
        yield hit.document.id
        yield from (ref.document for hop in hit.via if (ref := Ref.parse(hop.ref)))
