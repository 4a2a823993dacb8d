"""What the chat says to a model."""

from collections.abc import Iterable, Sequence
from datetime import date

from engram_store.chat.log import Exchange
from engram_store.model.labels import day
from engram_store.model.speakers import SPEAKERS
from engram_store.recall.packing import QUOTED_DATA, Quote, quoted, within
from engram_store.recall.results import RecallHit
from engram_store.text.citations import uncited
from engram_tui.llm.client import Message

_ANSWERING = f"""\
You are engram, the memory of a software developer. Answer their question from the numbered sources alone.
Be brief and specific, and start with the answer. End each claim with its source's number, as in [2].
Where sources differ, prefer the later and say so. If they lack the answer, say that and cite nothing.
{QUOTED_DATA}"""

_REWRITING = """\
Turn the user's last message into one search query for their past coding sessions and notes. Name what "it" or
"that" refers to, keep every identifier, and add the technical terms that the text would use. Reply with the
query alone, on one line."""

_CONDENSING = f"""\
Merge these answers into one note of at most four sentences. Keep names, numbers and reasons, add nothing,
and reply with the note alone. {QUOTED_DATA}"""


def quote_of(hit: RecallHit) -> Quote:
    document, passage = hit.document, hit.passage
    facts = (document.kind, passage.heading or document.title, document.project, day(passage.at))
    return Quote(
        ", ".join(dict.fromkeys(filter(None, (*facts, SPEAKERS[passage.origin].to_model)))), passage.text
    )


def answering(question: str, earlier: Sequence[Message], quotes: Iterable[Quote]) -> list[Message]:
    request = f"{quoted(quotes)}\n\nToday is {date.today()}. Question: {question}"
    return [Message("system", _ANSWERING), *earlier, Message("user", request)]


def rewriting(question: str, earlier: Sequence[Message]) -> list[Message]:
    return [Message("system", _REWRITING), *earlier, Message("user", question)]


def condensing(answers: Iterable[str]) -> list[Message]:
    return [
        Message("system", _CONDENSING),
        Message("user", quoted(Quote("answer", each) for each in answers)),
    ]


def dialogue(history: Sequence[Exchange], budget: int) -> list[Message]:
    """Earlier answers lose their citations, whose numbers would now name other sources."""
    share = budget // max(2 * len(history), 1)
    return [
        message
        for each in history
        if each.reply
        for message in (
            Message("user", within(each.turn.text, share)),
            Message("assistant", within(uncited(each.reply.text, attached=True), share)),
        )
    ]
