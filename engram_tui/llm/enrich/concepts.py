"""A definition and a history for each concept of the wiki."""

from collections.abc import Iterator
from contextlib import suppress
from functools import partial
from itertools import islice
from typing import Self

from pydantic import Field, model_validator

from engram_store.errors import EngramError
from engram_store.memory import Memory
from engram_store.model.records import Scope
from engram_store.recall.packing import Quote, estimate_tokens, quoted
from engram_store.text.citations import CitationMark, replace_citations
from engram_store.text.names import entity_key
from engram_store.text.plain import one_line
from engram_store.wiki.articles import LONGEST_DEFINITION, LONGEST_HISTORY, ConceptArticle
from engram_store.wiki.dossiers import BATCH, GUIDANCE, Dossier, evidence_text
from engram_tui.llm.enrich.cached_model import CachedModel, Form
from engram_tui.llm.enrich.run import BATCH_TOKENS, LEAST_BATCH_TOKENS, EnrichTask
from engram_tui.llm.model import TooLongError

_INSTRUCTIONS = (
    f"Write an article on each of these concepts of a developer's wiki, under its name.\n{GUIDANCE}"
)
_OVERHEAD = 250  # tokens of instructions and output, for each concept


class Article(Form):
    name: str
    definition: str
    history: str


class Articles(Form):
    articles: list[Article] = Field(max_length=BATCH)

    def usable(self, batch: list[Dossier], author: str = "") -> Iterator[ConceptArticle]:
        written = {entity_key(each.name): each for each in self.articles}
        for dossier in batch:
            if each := written.get(entity_key(dossier.name)):
                definition = _mended(each.definition, dossier, LONGEST_DEFINITION)
                with suppress(EngramError):
                    yield dossier.article(definition, _mended(each.history, dossier, LONGEST_HISTORY), author)


class ConceptJob:
    def __init__(self, memory: Memory) -> None:
        self._memory = memory
        self._budget = memory.settings.llm.context_tokens or BATCH_TOKENS
        self._saved = 0

    def tasks(self, scope: Scope) -> Iterator[EnrichTask]:
        due = iter(self._memory.wiki.unwritten(scope))
        while batch := list(islice(due, BATCH)):
            text, ids = _evidence(batch, self._budget), _sources(batch)
            documents = tuple(filter(None, map(self._memory.library.get, ids)))
            tokens = estimate_tokens(text) + _OVERHEAD * len(batch)
            names = ", ".join(each.name for each in batch)
            yield EnrichTask(documents, tokens, partial(self._write, batch, text), names)

    def save(self) -> int:
        """Each batch was stored as it came."""
        return self._saved

    async def _write(self, batch: list[Dossier], text: str, model: CachedModel) -> None:
        try:
            form = await model.ask(model.strong, _form_for(batch), _INSTRUCTIONS, text, _sources(batch))
        except TooLongError:
            half = estimate_tokens(text) // 2
            if half < LEAST_BATCH_TOKENS or _evidence(batch, half) == text:
                raise
            for part in filter(None, (batch[: len(batch) // 2], batch[len(batch) // 2 :])):
                await self._write(part, _evidence(part, half), model)
            return
        for article in form.usable(batch, model.strong.name):
            with suppress(EngramError):  # its evidence was forgotten while the model wrote
                self._memory.wiki.keep(article, self._memory.scope())
                self._saved += 1


def _evidence(batch: list[Dossier], budget: int) -> str:
    evidence = "\n\n".join(evidence_text(each, budget // len(batch)) for each in batch)
    return quoted([Quote("sessions and notes", evidence)])


def _sources(batch: list[Dossier]) -> tuple[str, ...]:
    return tuple(sorted({exhibit.document for dossier in batch for exhibit in dossier.exhibits}))


def _form_for(batch: list[Dossier]) -> type[Articles]:
    """The cache keeps whatever fits the form, so an answer that is of no use must not fit."""

    class ConceptArticles(Articles):
        @model_validator(mode="after")
        def _of_some_use(self) -> Self:
            if not any(self.usable(batch)):
                raise ValueError("no article cites its evidence")
            return self

    return ConceptArticles


def _mended(text: str, dossier: Dossier, limit: int) -> str:
    """Within the limit, and without the citations that the model made up."""

    def real(mark: CitationMark) -> str:
        known = [str(number) for number in mark.numbers if 1 <= number <= len(dossier.exhibits)]
        return f" [{', '.join(known)}]" if known else ""

    return one_line(replace_citations(text, real), limit)
