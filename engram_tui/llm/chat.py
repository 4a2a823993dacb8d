"""The chat's calls to a model: answering, rewording a question, and condensing earlier answers."""

import asyncio
from contextlib import suppress

from msgspec.structs import replace

from engram_store.chat.consolidation import LONGEST_RECOLLECTION, carry_out, plan_consolidation
from engram_store.chat.inquiry import Answer, Inquiry
from engram_store.memory import Memory
from engram_store.model.chats import Recollection, Reply, conversation_of
from engram_store.model.records import Scope
from engram_store.recall.results import Recalled, RecallHit
from engram_store.text.citations import uncited
from engram_store.text.plain import one_line
from engram_tui.llm import prompts
from engram_tui.llm.choice import chosen_model
from engram_tui.llm.model import Model, ModelError, OnText, Request
from engram_tui.llm.research import OnStep, Research

STOPPED = "Stopped."
WITHOUT_MODEL = "This is the answer without a model."
_CUT_SHORT = "The model ran out of room, so the answer is cut short."
_TOKENS_A_PASSAGE = 200


def _ignore(_: str) -> None:
    """For a caller that shows no progress."""


def unsupported_notice(reply: Reply) -> str:
    if not reply.unsupported:
        return ""
    if reply.steps:
        return "This answer cites no passage. At most it rests on the look-ups."
    return "Unsupported: this answer cites nothing in memory."


class Answering:
    """Answers one question with the model that is set. With none, or if it fails, the store answers."""

    def __init__(
        self, inquiry: Inquiry, memory: Memory, on_text: OnText = _ignore, on_step: OnStep = _ignore
    ) -> None:
        self._inquiry, self._settings = inquiry, memory.settings.llm
        self._memory = memory.within(inquiry.scope)
        self._on_text, self._on_step = on_text, on_step
        self._models: list[Model] = []
        self._research: Research | None = None

    async def answer(self) -> Answer:
        recalled, notice = await asyncio.to_thread(self._inquiry.recall), ""
        if recalled.certainty != "absent" and self._settings.is_set:
            try:
                return self._with_costs(await self._by_model(recalled))
            except ModelError as error:
                notice = f"{error} {WITHOUT_MODEL}"
        return self._with_costs(await asyncio.to_thread(self._inquiry.without_model, recalled, notice))

    def stopped(self) -> Answer:
        """As much as the model had written."""
        return self._with_costs(self._written(STOPPED))

    async def _by_model(self, recalled: Recalled) -> Answer:
        routed = self._inquiry.routed
        if self._settings.rewrite and not routed:
            recalled = await self._reworded() or recalled
        self._models.append(model := chosen_model(self._settings))
        self._research = research = Research(
            model, self._inquiry, self._memory, self._settings.lookups, self._on_text, self._on_step
        )
        further = [] if routed else await asyncio.to_thread(self._further_hits, recalled, model)
        completion = await research.write(
            [*recalled.hits, *further], routed.text if routed else "", recalled.found
        )
        ran_out = completion.finish == "length"
        if not research.written:
            cause = "used up its room thinking, and gave no" if ran_out else "gave an empty"
            raise ModelError(f"{model} {cause} answer.")
        answer = self._written(_CUT_SHORT if ran_out else recalled.notice)
        if recalled.found or answer.hits:
            return answer
        return replace(answer, reply=replace(answer.reply, found=False), is_uncertain=True)

    async def _reworded(self) -> Recalled | None:
        self._models.append(model := chosen_model(self._settings, cheap=True))
        dialogue = prompts.dialogue(self._inquiry.history, model.context_tokens // 4)
        completion = await model.complete(Request(prompts.rewriting(self._inquiry.question, dialogue)))
        return await asyncio.to_thread(self._inquiry.recall_reworded, one_line(completion.text, 300))

    def _further_hits(self, recalled: Recalled, model: Model) -> list[RecallHit]:
        """A capable model has room for more passages than an answer without one needs."""
        wanted = model.context_tokens // _TOKENS_A_PASSAGE
        if recalled.is_overview or wanted <= len(recalled.hits):
            return []
        known = {hit.passage.ref for hit in recalled.hits}
        hits = self._memory.recall(self._inquiry.searched, wanted).hits
        return [hit for hit in hits if hit.passage.ref not in known and not hit.passage.is_own_answer]

    def _written(self, notice: str) -> Answer:
        research = self._research
        if not (research and research.written):
            return self._inquiry.cited("", [], notice)
        return self._inquiry.cited(research.written, research.offered, notice, self._models[-1].name)

    def _with_costs(self, answer: Answer) -> Answer:
        """The tokens and the steps. Both the text and the steps may repeat anything that the model saw."""
        reply = replace(
            answer.reply,
            input_tokens=sum(each.input_tokens for each in self._models),
            output_tokens=sum(each.output_tokens for each in self._models),
        )
        if (research := self._research) and (reply.model or research.steps):
            sources = tuple(sorted(research.documents.union(reply.sources)))
            reply = replace(reply, steps=tuple(research.steps), sources=sources)
        return replace(answer, reply=reply)


class Chat:
    """A saved conversation. Each message is stored before anything can go wrong with its reply."""

    def __init__(self, memory: Memory, chat_id: str = "") -> None:
        self.id = chat_id  # empty until the first message
        self.stopped = Reply(key="", text="", notice=STOPPED)  # what there is to show after a cancellation
        self._memory = memory

    async def send(
        self, message: str, scope: Scope, on_text: OnText = _ignore, on_step: OnStep = _ignore
    ) -> Answer:
        """If it is cancelled, the reply is kept as far as it got."""
        service = await asyncio.to_thread(lambda: self._memory.chat)  # the first use imports recall
        turn = await asyncio.to_thread(service.save_message, self.id, message, scope)
        self.id = conversation_of(turn)
        if turn.told:
            return await asyncio.to_thread(service.acknowledge, turn)
        inquiry = await asyncio.to_thread(service.inquiry, message, scope, self.id)
        answering = Answering(inquiry, self._memory, on_text, on_step)
        try:
            answer = await answering.answer()
        except asyncio.CancelledError:
            self.stopped = (await asyncio.to_thread(service.save_answer, turn, answering.stopped())).reply
            raise
        return await asyncio.to_thread(service.save_answer, turn, answer)


async def consolidate(memory: Memory, until: float | None = None) -> None:
    """A model, if one is set, condenses engram's answers. The person's words always stay as they are."""
    plan = await asyncio.to_thread(plan_consolidation, memory.chats, until)
    if (settings := memory.settings.llm).is_set:
        model = chosen_model(settings, cheap=True)
        with suppress(ModelError):  # the answers are then kept uncondensed
            for index, each in enumerate(plan.fresh):
                if await asyncio.to_thread(_may_condense, memory, each):
                    note = await model.complete(Request(prompts.condensing(each.text.splitlines())))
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
