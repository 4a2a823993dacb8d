"""Keyword search, quick enough for each keystroke. Words are ANDed across a document, not a passage."""

import math
from bisect import bisect_left
from functools import lru_cache
from typing import Literal

from msgspec import Struct

from engram_store.archive import Archive
from engram_store.library import Library
from engram_store.recall.filters import admitted
from engram_store.recall.highlight import Highlighter
from engram_store.recall.query import Query, parse_query
from engram_store.records import Document, Passage, Scope
from engram_store.refs import LANE_SHIFT, Lane, document_of, first_id, lane_of
from engram_store.terms import Phrase

Match = Literal["exact", "loose", "none"]
Order = Literal["relevance", "time"]

_LANE_WEIGHTS: dict[int, float] = {Lane.TITLE: 4.0, Lane.PROSE: 1.0, Lane.TOOL: 0.25}
_SATURATION = 1.5
_LENGTH_DAMPING = 0.4
_TYPICAL_PASSAGES = 60
_TOGETHER_BONUS = 1.0  # for a document that has all the words in one passage
_RERANKED = 100
_LOOSE_FLOOR = 0.4  # of the best score: a hit on one weak word of many is noise
_SHORTEST_ID = 6


class SearchHit(Struct, frozen=True):
    document: Document
    passage: Passage


class Results(Struct, frozen=True):
    match: Match
    hits: list[SearchHit]
    words: list[str]  # what matched, mended spellings included
    total: int = 0

    @property
    def highlighter(self) -> Highlighter:
        return Highlighter(self.words)


class _Postings:
    """The passages that hold one word, and how much of it each document has."""

    def __init__(self, ids: list[int]) -> None:
        self.ids = ids
        self.weights: dict[int, float] = {}
        start = 0
        while start < len(ids):
            run = ids[start] >> LANE_SHIFT
            end = bisect_left(ids, run + 1 << LANE_SHIFT, start)
            document, lane = divmod(run, 4)
            self.weights[document] = self.weights.get(document, 0.0) + _LANE_WEIGHTS[lane] * (end - start)
            start = end

    def within(self, document: int) -> list[int]:
        return self.ids[
            bisect_left(self.ids, first_id(document)) : bisect_left(self.ids, first_id(document + 1))
        ]


class Search:
    def __init__(self, archive: Archive, library: Library) -> None:
        self._archive = archive
        self._library = library
        # While someone types, all words but the last stay the same.
        self._cached_postings = lru_cache(32)(self._read_postings)

    def __call__(
        self, text: str, limit: int = 20, scope: Scope | None = None, order: Order = "relevance"
    ) -> Results:
        """One hit a document. Filters with no words list what passes them, newest first."""
        query = parse_query(text)
        with self._archive.snapshot():
            documents = self._candidates(query, scope or Scope())
            if named := _named_by_id(query, documents):
                return self._listed(named, limit)
            if not query.required:
                return self._listed(list(documents.values()) if query.narrows else [], limit)
            return self._exact(query, documents, limit, order) or self._loose(query, documents, limit, order)

    def _candidates(self, query: Query, scope: Scope) -> dict[int, Document]:
        documents = admitted(self._archive, self._library.by_number(), query, scope)
        unwanted = self._postings([phrase for word in query.excluded for phrase in word.phrases()]).weights
        return (
            {number: each for number, each in documents.items() if number not in unwanted}
            if unwanted
            else documents
        )

    def _exact(
        self, query: Query, documents: dict[int, Document], limit: int, order: Order
    ) -> Results | None:
        terms = [
            self._postings([phrase for word in group for phrase in word.phrases()])
            for group in query.required
        ]
        rarest, *others = sorted(terms, key=lambda term: len(term.weights))
        found = [
            documents[each]
            for each in rarest.weights
            if each in documents and all(each in t.weights for t in others)
        ]
        if not found:
            return None
        words = [
            form for word in query.words for form in (word.text, *(phrase.text for phrase in word.phrases()))
        ]
        return Results(
            "exact", self._hits(self._scores(found, terms), terms, limit, order), words, len(found)
        )

    def _loose(self, query: Query, documents: dict[int, Document], limit: int, order: Order) -> Results:
        from engram_store.recall.spelling import loosened

        forms = list(loosened(self._archive, query.words))
        terms = [self._postings(phrases) for phrases in forms]
        found = [
            documents[each] for each in {each for term in terms for each in term.weights} if each in documents
        ]
        scores = self._scores(found, terms)
        floor = _LOOSE_FLOOR * max(scores.values(), default=0)
        scores = {number: score for number, score in scores.items() if score >= floor}
        words = [phrase.text for phrases in forms for phrase in phrases]
        return Results(
            "loose" if scores else "none", self._hits(scores, terms, limit, order), words, len(scores)
        )

    def _scores(self, documents: list[Document], terms: list[_Postings]) -> dict[int, float]:
        """BM25 over whole documents, counting passages by their lane."""
        weighted = [(self._rarity(term), term.weights) for term in terms]
        scores = {}
        for document in documents:
            length = 1 - _LENGTH_DAMPING + _LENGTH_DAMPING * math.sqrt(document.passages / _TYPICAL_PASSAGES)
            score = 0.0
            for rarity, weights in weighted:
                if weight := weights.get(document.number):
                    score += rarity * weight / (weight + _SATURATION * length)
            scores[document.number] = score
        return scores

    def _rarity(self, term: _Postings) -> float:
        return math.log(1 + len(self._library.by_number()) / (len(term.weights) + 0.5))

    def _hits(
        self, scores: dict[int, float], terms: list[_Postings], limit: int, order: Order
    ) -> list[SearchHit]:
        catalog = self._library.by_number()
        ranked = [number for number in catalog if number in scores]  # newest first, which also settles ties
        if order == "relevance":
            ranked.sort(key=lambda number: -scores[number])
        weighted = [(self._rarity(term), term) for term in terms]
        best = {
            number: _best_passage(number, weighted)
            for number in ranked[: max(limit or len(ranked), _RERANKED)]
        }
        ranked = list(best)
        if order == "relevance":
            ranked.sort(key=lambda number: -scores[number] * (1 + _TOGETHER_BONUS * best[number][1] ** 2))
        return self._fetched([best[number][0] for number in ranked[: limit or None]])

    def _listed(self, documents: list[Document], limit: int) -> Results:
        hits = self._fetched([first_id(document.number) for document in documents[: limit or None]])
        return Results("exact" if hits else "none", hits, [], len(documents))

    def _fetched(self, ids: list[int]) -> list[SearchHit]:
        catalog = self._library.by_number()
        return [
            SearchHit(catalog[document_of(passage.id)], passage)
            for passage in self._archive.passages.get(ids)
        ]

    def _postings(self, phrases: list[Phrase]) -> _Postings:
        return self._cached_postings(self._library.state, tuple(phrases))

    def _read_postings(self, state: str, phrases: tuple[Phrase, ...]) -> _Postings:
        return _Postings(self._archive.passages.matching(phrases))


def _best_passage(document: int, terms: list[tuple[float, _Postings]]) -> tuple[int, float]:
    """The passage that covers most of the query, and the share that it covers. Prose shows a match best."""
    covered: dict[int, float] = {}
    for rarity, term in terms:
        for passage in term.within(document):
            covered[passage] = covered.get(passage, 0.0) + rarity
    most = max(covered.values())
    fullest = (passage for passage, weight in covered.items() if weight == most)
    best = min(fullest, key=lambda passage: (lane_of(passage) != Lane.PROSE, -lane_of(passage), passage))
    return best, most / sum(rarity for rarity, _ in terms)


def _named_by_id(query: Query, documents: dict[int, Document]) -> list[Document]:
    """A pasted id, or enough of its start that it cannot be a word."""
    if len(query.words) != 1:
        return []
    text = query.words[0].text.lower()
    if len(text) < _SHORTEST_ID or text.isalpha():
        return []
    return [document for document in documents.values() if document.id.lower().startswith(text)]
