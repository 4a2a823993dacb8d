"""Turn saved exchanges into recollections, which recall can find. Those that share an entity are merged."""

import os
from collections.abc import Iterator
from contextlib import suppress

from msgspec import Struct
from msgspec.structs import replace

from engram_store.chat.log import Chats, Exchange
from engram_store.home import BusyError
from engram_store.model.chats import Recollection, conversation_of
from engram_store.model.records import Origin, Passage
from engram_store.text.citations import renumbered, uncited
from engram_store.text.plain import one_line

LONGEST_RECOLLECTION = 2000  # characters; past this a subject goes on in another recollection


class ConsolidationPlan(Struct):
    exchanges: list[Exchange]
    fresh: list[Recollection]
    replaced: list[Recollection]


def catch_up(chats: Chats, until: float | None = None) -> None:
    """Consolidate without a model. It takes in every conversation, so a killed process loses nothing."""
    carry_out(chats, plan_consolidation(chats, until))


def plan_consolidation(chats: Chats, until: float | None = None) -> ConsolidationPlan:
    """A background job passes the time at which it was asked for as `until`, and leaves later turns alone."""
    exchanges = [each for each in chats.working_memory() if until is None or each.turn.at <= until]
    chat_ids = dict.fromkeys(conversation_of(each.turn) for each in exchanges)
    before = [each for chat_id in chat_ids for each in chats.recollections(chat_id)]
    after = list(before)
    for draft in (draft for exchange in exchanges for draft in _drafts(exchange)):
        for related in list(after):
            if _belong_together(related, draft):
                after.remove(related)
                draft = _merged(related, draft)
        after.append(draft)
    return ConsolidationPlan(
        exchanges,
        [each for each in after if each not in before],
        [each for each in before if each not in after],
    )


def carry_out(chats: Chats, plan: ConsolidationPlan) -> None:
    if plan.exchanges:
        with suppress(BusyError):  # the turns are saved, and the next consolidation takes them
            chats.consolidate(plan.exchanges, plan.fresh, plan.replaced)


def _drafts(exchange: Exchange) -> Iterator[Recollection]:
    """What the person told, and the cited part of an answer. A question is neither.

    An answer drawn from a recollection makes no other, which would outlive the first one's deletion.
    """
    turn, reply = exchange.turn, exchange.reply
    if turn.told:
        yield _draft(exchange, "person", turn.told)
    elif reply and reply.cited and all(source.kind != "chat" for source in reply.cited):
        cited = (
            uncited(part, attached=True)
            for part in reply.text.splitlines()
            if renumbered(part, len(reply.cited))[1]
        )
        draft = _draft(exchange, "assistant", one_line(" ".join(cited), LONGEST_RECOLLECTION))
        yield replace(draft, sources=reply.sources, refs=tuple(source.ref for source in reply.cited))


def _draft(exchange: Exchange, origin: Origin, text: str) -> Recollection:
    from engram_store.derive.entities.finder import MentionFinder
    from engram_store.derive.entities.vocabulary import Vocabulary

    turn = exchange.turn
    finder = MentionFinder()
    no_titles = Vocabulary((), ())
    finder.add([Passage(0, "", origin, "recollection", turn.at, "", text)], no_titles)
    return Recollection(
        key=f"{conversation_of(turn)}.{os.urandom(4).hex()}",
        sources=turn.sources,
        at=turn.at,
        origin=origin,
        text=text,
        entities=tuple(mention.key for mention in finder.mentions(no_titles)),
    )


def _belong_together(one: Recollection, other: Recollection) -> bool:
    """The person's words never mix with engram's: the two rank differently, and are forgotten differently."""
    return (
        (conversation_of(one), one.origin) == (conversation_of(other), other.origin)
        and (one.text == other.text or not set(one.entities).isdisjoint(other.entities))
        and len(one.text) + len(other.text) <= LONGEST_RECOLLECTION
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
