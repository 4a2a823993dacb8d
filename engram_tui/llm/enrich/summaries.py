"""A title and a summary for each session."""

from collections.abc import Iterator
from functools import partial
from itertools import chain

from pydantic import field_validator

from engram_store.derive.written_summaries import WrittenSummary
from engram_store.memory import Memory
from engram_store.model.records import Document, Scope
from engram_store.model.speakers import SPEAKERS
from engram_store.recall.packing import Quote, estimate_tokens, pack, quoted, within
from engram_store.text.plain import one_line
from engram_tui.llm.enrich.cached_model import CachedModel, Form
from engram_tui.llm.enrich.run import BATCH_TOKENS, LEAST_BATCH_TOKENS, EnrichTask
from engram_tui.llm.model import TooLongError

_INSTRUCTIONS = """\
These are excerpts of a session between a developer and a coding agent, in order.
title: at most ten words that tell this session from others.
summary: two or three plain sentences on what was asked, what was done and why, and how it ended.
Name the files, features and errors. State nothing that the excerpts do not."""

_OVERHEAD = 250  # tokens of instructions and output
_MESSAGE_TOKENS = 250


class SessionSummary(Form):
    title: str
    summary: str

    @field_validator("title", "summary")
    @classmethod
    def _filled_in(cls, text: str) -> str:
        if not text:
            raise ValueError("empty")
        return text


class SummaryJob:
    def __init__(self, memory: Memory) -> None:
        self._memory = memory
        self._budget = memory.settings.llm.context_tokens or BATCH_TOKENS
        self._written: list[WrittenSummary] = []

    def tasks(self, scope: Scope) -> Iterator[EnrichTask]:
        covered = {each.key: each.ended for each in self._memory.authored.all(WrittenSummary)}
        for session in filter(scope.admits, self._memory.library.documents("session")):
            if session.messages > 1 and covered.get(session.id) != session.ended:
                text = self._excerpts(session, self._budget)
                yield EnrichTask(
                    (session,), estimate_tokens(text) + _OVERHEAD, partial(self._write, session, text)
                )

    def save(self) -> int:
        if self._written:
            with self._memory.ingest.writing(), self._memory.authored.writing():
                for written in self._written:
                    if self._memory.library.get(written.key):
                        self._memory.authored.put(written)
        return len(self._written)

    async def _write(self, session: Document, text: str, model: CachedModel) -> None:
        try:
            form = await model.ask(model.cheap, SessionSummary, _INSTRUCTIONS, text, (session.id,))
        except TooLongError:
            if (half := estimate_tokens(text) // 2) < LEAST_BATCH_TOKENS:
                raise
            await self._write(session, self._excerpts(session, half), model)
            return
        self._written.append(
            WrittenSummary(
                key=session.id,
                sources=(session.id,),
                title=one_line(form.title, 90),
                text=one_line(form.summary, 700),
                ended=session.ended,
                model=model.cheap.name,
            )
        )

    def _excerpts(self, session: Document, budget: int) -> str:
        """Prompts, recaps and the reply that ends each turn: from both ends inwards, while they fit."""
        events = [
            each
            for each in self._memory.library.events(session)
            if each.kind in ("prompt", "reply", "recap") and not each.thread
        ]
        following = [*(each.kind for each in events[1:]), ""]
        said = [
            each for each, then in zip(events, following, strict=False) if not each.kind == then == "reply"
        ]
        order = list(dict.fromkeys(chain(*zip(range(len(said)), reversed(range(len(said))), strict=True))))
        quotes = (
            Quote(SPEAKERS[said[at].kind].to_model, within(said[at].text, _MESSAGE_TOKENS)) for at in order
        )
        packed = pack(quotes, budget)
        return quoted(packed[position] for position in sorted(packed, key=order.__getitem__))
