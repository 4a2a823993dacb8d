"""The evidence on a concept that a model or an agent is given, and what it is asked to write from it."""

from msgspec import Struct

from engram_store.errors import EngramError
from engram_store.model.records import Origin, Passage
from engram_store.model.speakers import SPEAKERS
from engram_store.recall.packing import within
from engram_store.text.checksum import checksum
from engram_store.text.citations import find_citations, quotable
from engram_store.text.markdown import plain_text
from engram_store.text.plain import one_line
from engram_store.wiki.articles import (
    LONGEST_DEFINITION,
    LONGEST_HISTORY,
    CitedPassage,
    ConceptArticle,
    article_key,
)
from engram_store.wiki.concepts import Concept
from engram_store.wiki.material import Material, day_of, time_order

BATCH = 5
GUIDANCE = """\
definition: one or two plain sentences on what it is in this developer's work.
history: one paragraph on how it evolved and why, in order.
Cite a concept's own numbered passages after each claim, as [1] or [2, 3]. State nothing that they do not."""

_EXCERPT = 500
_LEAD_IN = 60
_ENOUGH_EXHIBITS = 6
_LABEL_TOKENS = 12
_FEWEST_TOKENS = 25  # of a passage; less tells nothing


class DossierPassage(Struct, frozen=True):
    ref: str
    at: float
    origin: Origin
    document: str
    project: str
    text: str


class Dossier(Struct, frozen=True):
    """The evidence on a concept, oldest first. It is cited by number, from 1."""

    key: str
    name: str
    project_id: str
    exhibits: tuple[DossierPassage, ...]

    @property
    def version(self) -> str:
        return checksum(repr([self.key, *((each.ref, each.text) for each in self.exhibits)]))[:12]

    def article(self, definition: str, history: str, author: str) -> ConceptArticle:
        """Raises EngramError if the text is too long, or cites anything but this evidence."""
        definition, history = " ".join(definition.split()), history.strip()
        if not definition or len(definition) > LONGEST_DEFINITION or len(history) > LONGEST_HISTORY:
            raise EngramError(
                f"Give a definition of 1 to {LONGEST_DEFINITION} characters "
                f"and a history of at most {LONGEST_HISTORY}."
            )
        cited = {number for mark in find_citations(f"{definition} {history}") for number in mark.numbers}
        if not cited or not cited <= set(range(1, len(self.exhibits) + 1)):
            raise EngramError(f"Cite the evidence on {self.name}, as [1] to [{len(self.exhibits)}] only.")
        return ConceptArticle(
            key=article_key(self.key, self.project_id),
            sources=tuple(sorted({each.document for each in self.exhibits})),
            definition=definition,
            history=history,
            cited=tuple(CitedPassage(each.ref, each.at) for each in self.exhibits),
            evidence=self.version,
            author=author,
        )


def dossier_of(concept: Concept, material: Material, project_id: str) -> Dossier:
    """The passages that its page quotes, and others where those are few."""
    quotes = filter(None, (concept.definition, *concept.timeline, *concept.noted))
    quoted = {quote.passage: quote.text for quote in quotes}
    others = [each for each in concept.passages if each not in quoted and each.kind != "title"]
    exhibits = []
    for passage in sorted([*quoted, *others[: max(_ENOUGH_EXHIBITS - len(quoted), 0)]], key=time_order):
        source = material.source(passage)
        text = _excerpt(passage, quoted.get(passage, ""), concept)
        at = passage.at if material.is_dated(passage) else 0
        exhibits.append(DossierPassage(passage.ref, at, passage.origin, source.id, source.project, text))
    return Dossier(concept.key, concept.name, project_id, tuple(exhibits))


def _excerpt(passage: Passage, quote: str, concept: Concept) -> str:
    """Starts at the quote, or else just before the name, so that shortening it keeps that part."""
    text = " ".join(plain_text(passage.text, keep_ticks=True).split())
    if quote:
        return one_line(text[text.index(quote) :] if quote in text else quote, _EXCERPT)
    named = concept.quoter.pattern.search(text)
    start = text.rfind(" ", 0, max(named.start() - _LEAD_IN, 0) if named else 0) + 1
    excerpt = one_line(text[start:], _EXCERPT)
    return f"…{excerpt}" if start else excerpt


def evidence_text(dossier: Dossier, tokens: int) -> str:
    """Its passages share the tokens evenly."""
    share = max(tokens // len(dossier.exhibits) - _LABEL_TOKENS, _FEWEST_TOKENS)
    lines = [f"Concept: {dossier.name}"]
    for number, each in enumerate(dossier.exhibits, 1):
        source = (str(day_of(each.at) or ""), each.project, SPEAKERS[each.origin].to_model)
        text = within(quotable(each.text), share)
        lines.append(f"[{number}] {', '.join(filter(None, source))}: {text}")
    return "\n".join(lines)
