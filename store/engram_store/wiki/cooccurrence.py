"""Which concepts are named in the same passages, with a sentence that shows how they relate."""

import heapq
import math
from collections import Counter, defaultdict
from collections.abc import Iterator

from msgspec import Struct

from engram_store.model.records import Document, Passage
from engram_store.model.refs import document_of
from engram_store.wiki.concepts import Concept
from engram_store.wiki.quotes import ConceptQuote, likeliest

_RELATED = 6
_TRIED_FIRST, _TRIED_IN_ALL = 4, 16  # passages that are searched for a sentence with both names


class RelatedConcept(Struct, frozen=True):
    other: Concept
    passages: int  # that name both
    mostly_in: Document
    quote: ConceptQuote | None


class Cooccurrence:
    def __init__(self, concepts: list[Concept]) -> None:
        self._named: dict[int, list[Concept]] = defaultdict(list)
        for concept in concepts:
            for passage in concept.passages:
                self._named[passage.id].append(concept)

    def related_to(self, concept: Concept) -> Iterator[RelatedConcept]:
        """The closest first. A concept that is named everywhere ranks lower."""
        shared: dict[Concept, list[Passage]] = defaultdict(list)
        for passage in concept.passages:
            for other in self._named[passage.id]:
                shared[other].append(passage)
        shared.pop(concept, None)

        def distance(other: Concept) -> tuple[float, str]:
            return -len(shared[other]) / math.sqrt(10 + len(other.passages)), other.key

        quotes: list[ConceptQuote] = []
        for other in heapq.nsmallest(_RELATED, shared, key=distance):
            both = shared[other]
            quote = _naming_both(concept, other, both, quotes)
            if quote:
                quotes.append(quote)
            if quote or len(both) > 1:
                numbers = Counter(document_of(each.id) for each in both)
                mostly_in = max(concept.documents, key=lambda each: numbers[each.number])
                yield RelatedConcept(other, len(both), mostly_in, quote)


def _naming_both(
    concept: Concept, other: Concept, passages: list[Passage], used: list[ConceptQuote]
) -> ConceptQuote | None:
    tried, beside = likeliest(passages, _TRIED_IN_ALL), other.quoter.pattern
    first = concept.quoter.best_quote(tried[:_TRIED_FIRST], used, beside)
    return first or concept.quoter.best_quote(tried[_TRIED_FIRST:], used, beside)
