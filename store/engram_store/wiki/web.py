"""Why one concept leads to another."""

import heapq
import math
from collections import Counter, defaultdict
from collections.abc import Iterator

from msgspec import Struct

from engram_store.model.records import Document, Passage
from engram_store.model.refs import document_of
from engram_store.wiki.concepts import Concept
from engram_store.wiki.quotes import Quote, likeliest

_RELATED = 6
_TRIED_FIRST, _TRIED_IN_ALL = 4, 16  # passages that are searched for a sentence with both names


class Tie(Struct, frozen=True):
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

        quotes: list[Quote] = []
        for other in heapq.nsmallest(_RELATED, shared, key=distance):
            both = shared[other]
            quote = _naming_both(concept, other, both, quotes)
            quotes += [quote] if quote else []
            if quote or len(both) > 1:
                numbers = Counter(document_of(each.id) for each in both)
                yield Tie(
                    other, len(both), max(concept.documents, key=lambda each: numbers[each.number]), quote
                )


def _naming_both(
    concept: Concept, other: Concept, passages: list[Passage], used: list[Quote]
) -> Quote | None:
    tried, beside = likeliest(passages, _TRIED_IN_ALL), other.quoter.pattern
    first = concept.quoter.telling(tried[:_TRIED_FIRST], used, beside)
    return first or concept.quoter.telling(tried[_TRIED_FIRST:], used, beside)
