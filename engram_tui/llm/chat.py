"""The chat's calls to a model: answering, rewording a question, and condensing earlier answers."""

import asyncio
from collections.abc import Callable
from contextlib import suppress

from msgspec.structs import replace

from engram_store.chat.consolidation import LONGEST_RECOLLECTION, carry_out, plan_consolidation
from engram_store.chat.inquiry import Answer, Inquiry
from engram_store.memory import Memory
from engram_store.model.chats import Recollection, Reply, conversation_of
from engram_store.model.records import Scope
from engram_store.model.settings import Settings
from engram_store.recall.packing import pack
from engram_store.recall.results import Recalled, RecallHit
from engram_store.text.citations import renumbered, uncited, without_open_citation
from engram_store.text.plain import one_line
from engram_tui.llm import prompts
from engram_tui.llm.client import Completion, Model, size_of
from engram_tui.llm.endpoint import ModelError

UNSUPPORTED = "Unsupported: this answer cites nothing in memory."
STOPPED = "Stopped."
WITHOUT_MODEL = "This is the answer without a model."
_CUT_SHORT = "The model ran out of room, so the answer is cut short."

OnText = Callable[[str], None]  # gets the whole answer so far, as a model writes it


class Answering:
    """Answers one question with the model that is set. With none, or if it fails, the store answers."""

    def __init__(self, inquiry: Inquiry, settings: Settings, on_text: OnText = lambda _: None) -> None:
        self._inquiry, self._settings, self._on_text = inquiry, settings.llm, on_text
        self._dialogue = prompts.dialogue(inquiry.history, self._settings.context_tokens // 4)
        self._offered: list[RecallHit] = []
        self._written = ""
        self._completions: list[Completion] = []

    async def answer(self) -> Answer:
        recalled, notice = await asyncio.to_thread(self._inquiry.recall), ""
        if recalled.certainty != "absent" and self._settings.model:
            try:
                reworded = await self._reworded() if self._settings.rewrite else None
                return self._with_tokens(await self._by_model(reworded or recalled))
            except ModelError as error:
                notice = f"{error} {WITHOUT_MODEL}"
        return self._with_tokens(await asyncio.to_thread(self._inquiry.without_model, recalled, notice))

    def stopped(self) -> Answer:
        """As much as the model had written."""
        model = self._settings.model if self._written else ""
        return self._with_tokens(self._inquiry.cited(self._written, self._offered, STOPPED, model))

    async def _reworded(self) -> Recalled | None:
        messages = prompts.rewriting(self._inquiry.question, self._dialogue)
        self._completions.append(completion := await Model(self._settings, cheap=True).complete(messages))
        return await asyncio.to_thread(self._inquiry.recall_reworded, one_line(completion.text, 300))

    async def _by_model(self, recalled: Recalled) -> Answer:
        model, budget = Model(self._settings), self._settings.context_tokens - size_of(self._dialogue)
        quotes = pack(map(prompts.quote_of, recalled.hits), budget)
        self._offered = [recalled.hits[position] for position in quotes]
        messages = prompts.answering(self._inquiry.question, self._dialogue, quotes.values())
        self._completions.append(completion := await model.complete(messages, self._show_so_far))
        if not completion.text:
            raise ModelError(f"{model} gave an empty answer.")
        notice = _CUT_SHORT if completion.finish == "length" else ""
        answer = self._inquiry.cited(completion.text, self._offered, notice or recalled.notice, model.name)
        if recalled.found or answer.hits:
            return answer
        return replace(answer, reply=replace(answer.reply, found=False), is_uncertain=True)

    def _show_so_far(self, text: str) -> None:
        self._written = without_open_citation(text)
        self._on_text(renumbered(self._written, len(self._offered))[0])

    def _with_tokens(self, answer: Answer) -> Answer:
        reply = replace(
            answer.reply,
            input_tokens=sum(each.input_tokens for each in self._completions),
            output_tokens=sum(each.output_tokens for each in self._completions),
        )
        return replace(answer, reply=reply)


class Chat:
    """A saved conversation. Each message is stored before anything can go wrong with its reply."""

    def __init__(self, memory: Memory, chat_id: str = "") -> None:
        self.id = chat_id  # empty until the first message
        self.stopped = Reply(key="", text="", notice=STOPPED)  # what there is to show after a cancellation
        self._memory = memory

    async def send(self, message: str, scope: Scope, on_text: OnText = lambda _: None) -> Answer:
        """If it is cancelled, the reply is kept as far as it got."""
        service = await asyncio.to_thread(lambda: self._memory.chat)  # the first use imports recall
        turn = await asyncio.to_thread(service.save_message, self.id, message, scope)
        self.id = conversation_of(turn)
        if turn.told:
            return await asyncio.to_thread(service.acknowledge, turn)
        inquiry = await asyncio.to_thread(service.inquiry, message, scope, self.id)
        answering = Answering(inquiry, self._memory.settings, on_text)
        try:
            answer = await answering.answer()
        except asyncio.CancelledError:
            self.stopped = (await asyncio.to_thread(service.save_answer, turn, answering.stopped())).reply
            raise
        return await asyncio.to_thread(service.save_answer, turn, answer)


async def consolidate(memory: Memory, until: float | None = None) -> None:
    """A model, if one is set, condenses engram's answers. The person's words always stay as they are."""
    plan = await asyncio.to_thread(plan_consolidation, memory.chats, until)
    if (settings := memory.settings.llm).model:
        model = Model(settings, cheap=True)
        with suppress(ModelError):  # the answers are then kept uncondensed
            for index, each in enumerate(plan.fresh):
                if await asyncio.to_thread(_may_condense, memory, each):
                    note = await model.complete(prompts.condensing(each.text.splitlines()))
                    if note.text and note.finish == "stop":
                        text = one_line(uncited(note.text, attached=True), LONGEST_RECOLLECTION)
                        plan.fresh[index] = replace(each, text=text, model=model.name)
    await asyncio.to_thread(carry_out, memory.chats, plan)


def _may_condense(memory: Memory, recollection: Recollection) -> bool:
    """Whether it joins several answers, and all that they drew on may still be sent to a model."""
    if recollection.origin != "assistant" or "\n" not in recollection.text:
        return False
    scope = memory.scope()
    sources = filter(None, map(memory.library.get, recollection.sources))
    return "chat" in scope.kinds and all(map(scope.admits, sources))
