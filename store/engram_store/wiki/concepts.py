"""What memory holds on one concept."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from datetime import date
from functools import cached_property

from engram_store.model.decisions import Decision
from engram_store.model.records import Document, Passage
from engram_store.model.refs import document_of
from engram_store.queries.cloud import EntityStats
from engram_store.text.common_words import common_words
from engram_store.wiki.material import Material, day_of, time_order
from engram_store.wiki.quotes import ConceptQuote, Quoter, likeliest

_MOMENTS = 12
_NOTES = 3
_TRIED = 6  # passages that are searched for one quote
_TRIED_FOR_DEFINITION = 100


class Concept:
    def __init__(self, entity: EntityStats, material: Material, variants: Sequence[EntityStats] = ()) -> None:
        use = material.use_of(each.key for each in (entity, *variants))
        self.variants = [each.name for each in variants]
        self.key, self.name = entity.key, entity.name
        self.passages = sorted(map(material.passages.__getitem__, set(use.passages)), key=time_order)
        self._dated = [each for each in self.passages if material.is_dated(each)]
        self.quoter = Quoter({entity.name, *use.spellings})
        passage_counts = Counter(map(document_of, use.passages))
        self.documents: list[Document] = sorted(  # those that name it most come first
            map(material.documents.__getitem__, use.mentions),
            key=lambda each: (-passage_counts[each.number], -each.ended, each.id),
        )

    @cached_property
    def project(self) -> str:
        """The name of the project with most of its documents, if that has a third of them or more."""
        projects = Counter(each.project for each in self.documents if each.project).most_common(1)
        return next((name for name, count in projects if 3 * count >= len(self.documents)), "")

    @cached_property
    def by_day(self) -> dict[date, list[Passage]]:
        """Oldest first. The day a note was saved counts only where there is no better date."""
        days = defaultdict(list)
        for passage in self._dated or self.passages:
            if day := day_of(passage.at):
                days[day].append(passage)
        return dict(days)

    @cached_property
    def definition(self) -> ConceptQuote | None:
        return self.quoter.best_definition(likeliest(self.passages, _TRIED_FOR_DEFINITION))

    @cached_property
    def timeline(self) -> list[ConceptQuote]:
        """A sentence from the first day, the last and the busiest between, none of them twice.

        The first and the last day are there even with no sentence worth quoting: their quote is then empty.
        """
        days = list(self.by_day)
        busiest = sorted(days[1:-1], key=lambda day: -len(self.by_day[day]))[: _MOMENTS - 2]
        quotes: list[ConceptQuote] = []
        for day in sorted({*days[:1], *busiest, *days[-1:]}):
            tried = likeliest(self.by_day[day], _TRIED)
            if quote := self.quoter.best_quote(tried, quotes):
                quotes.append(quote)
            elif day not in busiest:
                quotes.append(ConceptQuote(tried[0], ""))
        return quotes

    @cached_property
    def noted(self) -> list[ConceptQuote]:
        """A sentence from each of the undated notes, which the timeline leaves out."""
        notes = defaultdict(list)
        dated = {each.id for each in self._dated or self.passages}
        for passage in self.passages:
            if passage.id not in dated:
                notes[document_of(passage.id)].append(passage)
        closest = [notes[each.number] for each in self.documents if each.number in notes][:_NOTES]
        quotes = (self.quoter.best_quote(likeliest(passages, _TRIED)) for passages in closest)
        return [quote for quote in quotes if quote and quote != self.definition]

    def named_in(self, decisions: dict[str, list[Decision]]) -> list[Decision]:
        """The decisions that name it, oldest first. They come by document id, or "" for no document."""
        near = (
            each for key in ("", *(each.id for each in self.documents)) for each in decisions.get(key, ())
        )
        # "Go with SQLite" is not about Go: a capital tells a name from a word only within a sentence.
        start = int(self.name.istitle() and self.name.lower() in common_words())
        search = self.quoter.pattern.search
        named = (each for each in near if any(search(part, start) for part in _parts_of(each)))
        return sorted(named, key=lambda each: (each.at, each.id))


def _parts_of(decision: Decision) -> tuple[str, ...]:
    return decision.chosen, decision.subject, decision.reason, *(each.option for each in decision.rejected)
