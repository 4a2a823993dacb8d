"""Working memory becomes long-term memory: turns that share entities make one recollection."""

import asyncio
import os
from collections.abc import Iterator
from contextlib import suppress

from msgspec import Struct
from msgspec.structs import replace

from engram_store.chat.citations import renumbered, uncited
from engram_store.chat.log import Exchange
from engram_store.derive.entities import MentionFinder, Vocabulary
from engram_store.home import BusyError
from engram_store.memory import Memory
from engram_store.model.chats import Recollection, conversation_of
from engram_store.model.records import Origin, Passage
from engram_store.text.plain import one_line
from engram_tui.llm.chat import prompts
from engram_tui.llm.client import Model
from engram_tui.llm.endpoint import ModelError

INTERVAL = 5 * 60

_LONGEST = 2000  # characters; past this a subject goes on in another recollection


class _Plan(Struct):
    exchanges: list[Exchange]
    fresh: list[Recollection]
    replaced: list[Recollection]


def catch_up(memory: Memory) -> None:
    """By extraction. It takes in every conversation, so what a killed process left is not lost."""
    _carry_out(memory, _plan(memory))


async def consolidate(memory: Memory) -> None:
    """A model, if one is set, condenses engram's answers. The person's words always stay as they are."""
    plan, settings = await asyncio.to_thread(_plan, memory), memory.settings
    if settings.llm.model and settings.sessions.retrieval is not False:
        model = Model(settings.llm, cheap=True)
        with suppress(ModelError):  # the extracts will do
            for index, each in enumerate(plan.fresh):
                if each.origin == "assistant" and "\n" in each.text:
                    note = await model.complete(prompts.condensing(each.text.splitlines()))
                    if note.text and note.finish == "stop":
                        text = one_line(uncited(note.text), _LONGEST)
                        plan.fresh[index] = replace(each, text=text, model=model.name)
    await asyncio.to_thread(_carry_out, memory, plan)


def _carry_out(memory: Memory, plan: _Plan) -> None:
    if plan.exchanges:
        with suppress(BusyError):  # the turns are saved, and the next consolidation takes them
            memory.chats.consolidate(plan.exchanges, plan.fresh, plan.replaced)


def _plan(memory: Memory) -> _Plan:
    exchanges = memory.chats.working_memory()
    chat_ids = dict.fromkeys(conversation_of(each.turn) for each in exchanges)
    before = [each for chat_id in chat_ids for each in memory.chats.recollections(chat_id)]
    after = list(before)
    for draft in (draft for exchange in exchanges for draft in _drafts(exchange)):
        for kin in list(after):
            if _belong_together(kin, draft):
                after.remove(kin)
                draft = _merged(kin, draft)
        after.append(draft)
    return _Plan(
        exchanges,
        [each for each in after if each not in before],
        [each for each in before if each not in after],
    )


def _drafts(exchange: Exchange) -> Iterator[Recollection]:
    """What the person told, and the cited part of an answer. A question is neither.

    An answer drawn from a recollection makes no other, which would outlive the first one's deletion.
    """
    turn, reply = exchange.turn, exchange.reply
    if turn.told:
        yield _draft(exchange, "person", turn.told)
    elif reply and reply.cited and all(source.kind != "chat" for source in reply.cited):
        cited = (uncited(part) for part in reply.text.splitlines() if renumbered(part, len(reply.cited))[1])
        draft = _draft(exchange, "assistant", one_line(" ".join(cited), _LONGEST))
        yield replace(draft, sources=reply.sources, refs=tuple(source.ref for source in reply.cited))


def _draft(exchange: Exchange, origin: Origin, text: str) -> Recollection:
    turn, finder = exchange.turn, MentionFinder(Vocabulary((), ()))
    finder.add(Passage(0, "", origin, "recollection", turn.at, "", text))
    return Recollection(
        key=f"{conversation_of(turn)}.{os.urandom(4).hex()}",
        sources=turn.sources,
        at=turn.at,
        origin=origin,
        text=text,
        entities=tuple(mention.key for mention in finder.mentions()),
    )


def _belong_together(one: Recollection, other: Recollection) -> bool:
    """The person's words never mix with engram's: the two rank differently, and are forgotten differently."""
    return (
        (conversation_of(one), one.origin) == (conversation_of(other), other.origin)
        and (one.text == other.text or not set(one.entities).isdisjoint(other.entities))
        and len(one.text) + len(other.text) <= _LONGEST
    )


def _merged(earlier: Recollection, later: Recollection) -> Recollection:
    """It keeps the earlier key, so that refs to that still lead somewhere."""

    def joined(name: str) -> tuple[str, ...]:
        return tuple(dict.fromkeys((*getattr(earlier, name), *getattr(later, name))))

    text = "\n".join(dict.fromkeys([*earlier.text.splitlines(), *later.text.splitlines()]))
    return replace(
        later,
        key=earlier.key,
        text=text,
        sources=joined("sources"),
        entities=joined("entities"),
        refs=joined("refs"),
    )
