"""The entities that deserve a page, and what memory holds on each."""

import heapq
import math
from collections import Counter, defaultdict
from collections.abc import Collection, Iterator
from datetime import date
from functools import cached_property

from msgspec import Struct

from engram_store.decision_records import Decision
from engram_store.insights.cloud import Candidate, is_subject, rank_cloud
from engram_store.records import Document, Passage
from engram_store.refs import document_of
from engram_store.wiki.material import Material, day_of, in_order
from engram_store.wiki.quotes import Quote, Quoter

_FEW, _MOST = 40, 200  # concepts; past the first few, one has to be well established
_MOMENTS = 12
_NOTES = 3
_TRIED = 6  # passages that are searched for one quote
_TRIED_FOR_DEFINITION = 100
_RELATED = 6
_REPORTING = {"section", "recap", "reply", "prompt", "plan"}


class Concept:
    def __init__(self, entity: Candidate, material: Material) -> None:
        use = material.uses[entity.key]
        self.entity = entity
        self.key, self.name = entity.key, entity.name
        self.passages = sorted(map(material.passages.__getitem__, set(use.passages)), key=in_order)
        self._dated = [each for each in self.passages if each.origin != "note" or material.is_dated(each)]
        self.quoter = Quoter({entity.name, *use.spellings})
        dwelling = Counter(map(document_of, use.passages))
        self.documents: list[Document] = sorted(  # those that dwell on it most come first
            map(material.documents.__getitem__, use.mentions),
            key=lambda each: (-dwelling[each.number], -each.ended, each.id),
        )

    @cached_property
    def by_day(self) -> dict[date, list[Passage]]:
        """Oldest first. The day a note was saved counts only where there is no better date."""
        days = defaultdict(list)
        for passage in self._dated or self.passages:
            if day := day_of(passage.at):
                days[day].append(passage)
        return dict(days)

    @cached_property
    def definition(self) -> Quote | None:
        return self.quoter.defining(_likeliest(self.passages, _TRIED_FOR_DEFINITION))

    @cached_property
    def timeline(self) -> list[Quote]:
        """A sentence from the first day, the last and the busiest between, none of them twice.

        Where a day has no sentence worth quoting, its quote is empty.
        """
        days = list(self.by_day)
        busiest = sorted(days[1:-1], key=lambda day: -len(self.by_day[day]))[: _MOMENTS - 2]
        quotes: list[Quote] = []
        for day in sorted({*days[:1], *busiest, *days[-1:]}):
            likeliest = _likeliest(self.by_day[day], _TRIED)
            quote = self.quoter.telling(likeliest)
            is_new = quote and all(quote.text != each.text for each in quotes)
            quotes.append(quote if quote and is_new else Quote(likeliest[0], ""))
        return quotes

    @cached_property
    def noted(self) -> list[Quote]:
        """What the notes say that have no place in the timeline: a sentence each."""
        notes, dated = defaultdict(list), {each.id for each in self._dated or self.passages}
        for passage in self.passages:
            if passage.id not in dated:
                notes[document_of(passage.id)].append(passage)
        closest = [notes[each.number] for each in self.documents if each.number in notes][:_NOTES]
        quotes = (self.quoter.telling(_likeliest(passages, _TRIED)) for passages in closest)
        return [quote for quote in quotes if quote and quote != self.definition]

    def decided(self, decisions: dict[str, list[Decision]]) -> list[Decision]:
        """Of the decisions of each document, and of none under "", those that name it; oldest first."""
        near = (
            each for key in ("", *(each.id for each in self.documents)) for each in decisions.get(key, ())
        )
        named = (each for each in near if self.quoter.pattern.search(_words_of(each)))
        return sorted(named, key=lambda each: (each.at, each.id))


class Tie(Struct, frozen=True):
    """Why one concept leads to another."""

    other: Concept
    passages: int  # that name both
    mostly_in: Document
    quote: Quote | None


class Web:
    """Which concepts are named together."""

    def __init__(self, concepts: list[Concept]) -> None:
        self._named: dict[int, list[Concept]] = defaultdict(list)
        for concept in concepts:
            for passage in concept.passages:
                self._named[passage.id].append(concept)

    def ties(self, concept: Concept) -> Iterator[Tie]:
        """The closest first. One that is named everywhere is close to nothing in particular."""
        shared: dict[Concept, list[Passage]] = defaultdict(list)
        for passage in concept.passages:
            for other in self._named[passage.id]:
                shared[other].append(passage)
        shared.pop(concept, None)

        def distance(other: Concept) -> tuple[float, str]:
            return -len(shared[other]) / math.sqrt(10 + len(other.passages)), other.key

        for other in heapq.nsmallest(_RELATED, shared, key=distance):
            both = shared[other]
            quote = concept.quoter.telling(_likeliest(both, _TRIED), other.quoter.pattern)
            if quote or len(both) > 1:
                numbers = Counter(document_of(each.id) for each in both)
                yield Tie(
                    other, len(both), max(concept.documents, key=lambda each: numbers[each.number]), quote
                )


def concepts_of(material: Material, written_up: Collection[str]) -> list[Concept]:
    """The most telling first. One that was taught, or that a model has written up, always has its page."""
    candidates = material.candidates()
    ranked = rank_cloud(candidates, 0)
    subjects = list(filter(is_subject, ranked))
    established = filter(_is_established, subjects[_FEW : 2 * _MOST])
    kept = {*[*subjects[:_FEW], *established][:_MOST], *(each for each in ranked if each.key in written_up)}
    unmentioned = sorted((each for each in candidates if not each.mentions), key=lambda each: each.key)
    return [
        Concept(each, material) for each in (*ranked, *unmentioned) if each in kept or each.shape == "taught"
    ]


def _is_established(entity: Candidate) -> bool:
    """An identifier or an abbreviation has to have been talked about, and not just listed."""
    talked_about = 25 if entity.shape == "code" or entity.name[:3].isupper() else 12
    return entity.documents >= 3 and entity.days >= 2 and entity.mentions >= talked_about


def _likeliest(passages: list[Passage], limit: int) -> list[Passage]:
    """Those most likely to report something: short replies only announce the next step."""

    def promise(passage: Passage) -> tuple[bool, bool, float]:
        return passage.kind not in _REPORTING, len(passage.text) < 250, -passage.at

    return sorted(passages, key=promise)[:limit]


def _words_of(decision: Decision) -> str:
    options = (each.option for each in decision.rejected)
    return "\n".join((decision.chosen, decision.subject, decision.reason, *options))
