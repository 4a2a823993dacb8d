"""Keyword search, quick enough for each keystroke. Words are ANDed across a document, not a passage."""

import math
from functools import lru_cache
from itertools import takewhile
from typing import Literal

from msgspec import Struct
from msgspec.structs import replace

from engram_store.archive import Archive
from engram_store.library.documents import Library
from engram_store.model.exclusions import Hidden
from engram_store.model.records import Document, Passage, Scope
from engram_store.model.refs import Lane, document_of, first_id
from engram_store.recall.filters import admitted, unmet_filter
from engram_store.recall.hidden_passages import hidden_passages
from engram_store.recall.highlight import Highlighter
from engram_store.recall.posting_list import MOST_PASSAGES, PostingList, held_in, is_everywhere
from engram_store.recall.search_syntax import SearchQuery, parse_query
from engram_store.text.terms import Phrase

Match = Literal["exact", "loose", "none"]
Order = Literal["relevance", "time"]

_SATURATION = 1.5
_LENGTH_DAMPING = 0.4
_TYPICAL_PASSAGES = 60
_TOGETHER_BONUS = 1.0  # for a document that has all the words in one passage
_RERANKED = 100
_SAMPLED = 40  # documents; each costs a seek in every segment of the index
_LOOSE_FLOOR = 0.4  # of the best score: a hit on one weak word of many is noise
_SHORTEST_ID = 6


class SearchHit(Struct, frozen=True):
    document: Document
    passage: Passage


class Results(Struct, frozen=True):
    match: Match
    hits: list[SearchHit]
    words: list[str]  # what matched, mended spellings included
    total: int = 0  # estimated, if a word is too common to count
    problem: str = ""  # why nothing can match: a filter that cannot be read or names nothing

    @property
    def highlighter(self) -> Highlighter:
        return Highlighter(self.words)


class Search:
    def __init__(self, archive: Archive, library: Library) -> None:
        self._archive = archive
        self._library = library
        # While someone types, all words but the last stay the same.
        self._cached_postings = lru_cache(32)(self._read_postings)
        self._cached_is_everywhere = lru_cache(32)(self._probe)
        self._hidden_ids = lru_cache(2)(self._read_hidden_ids)
        self._size = lru_cache(1)(lambda _: sum(each.passages for each in library.by_number().values()))

    def __call__(
        self, text: str, limit: int = 20, scope: Scope | None = None, order: Order = "relevance"
    ) -> Results:
        """One hit a document. Filters with no words list what passes them, newest first."""
        scope = scope or Scope()
        results = self._search(parse_query(text), scope, limit, order)
        return replace(
            results, hits=[SearchHit(scope.shown(hit.document), hit.passage) for hit in results.hits]
        )

    def _search(self, query: SearchQuery, scope: Scope, limit: int, order: Order) -> Results:
        if query.error:
            return Results("none", [], [], problem=query.error)
        with self._archive.snapshot():
            documents = self._candidates(query, scope)
            if not documents and (
                problem := unmet_filter(self._archive, self._library.by_number(), query, scope)
            ):
                return Results("none", [], [], problem=problem)
            if named := _named_by_id(query, documents):
                return self._listed(named, limit)
            if not query.required:
                return self._listed(list(documents.values()) if query.narrows else [], limit)
            hidden = self._hidden_ids(self._library.state, scope.hidden)
            exact = self._exact(query, documents, hidden, limit, order)
            return exact or self._loose(query, documents, hidden, limit, order)

    def _candidates(self, query: SearchQuery, scope: Scope) -> dict[int, Document]:
        documents = admitted(self._archive, self._library.by_number(), query, scope)
        unwanted = self._postings([phrase for word in query.excluded for phrase in word.phrases()]).weights
        if not unwanted:
            return documents
        return {number: each for number, each in documents.items() if number not in unwanted}

    def _exact(
        self,
        query: SearchQuery,
        documents: dict[int, Document],
        hidden: frozenset[int],
        limit: int,
        order: Order,
    ) -> Results | None:
        groups = [[phrase for word in group for phrase in word.phrases()] for group in query.required]
        everywhere = [group for group in groups if limit and self._is_everywhere(group)]
        terms = [self._postings(group, hidden) for group in groups if group not in everywhere]
        found = list(documents.values())
        for term in sorted(terms, key=lambda term: len(term.weights)):
            found = [each for each in found if each.number in term.weights]
        scores, total = self._scores(found, terms), len(found)
        if everywhere:
            ranked = self._ranked(scores, order)
            postings, share = self._sample(ranked, everywhere, hidden, max(limit, _SAMPLED))
            terms, total = terms + postings, round(total * share)
            scores = self._scores([documents[number] for number in postings[0].weights], terms)
        if not scores:
            return None
        words = [
            form for word in query.words for form in (word.text, *(phrase.text for phrase in word.phrases()))
        ]
        return Results("exact", self._hits(scores, terms, limit, order), words, total)

    def _sample(
        self, ranked: list[int], groups: list[list[Phrase]], hidden: frozenset[int], enough: int
    ) -> tuple[list[PostingList], float]:
        """Each group within the first documents that hold them all, and the share of those tried that do."""
        kept: list[list[list[int]]] = []
        tried = 0
        while tried < len(ranked) and len(kept) < enough:
            held = (held_in(self._archive.passages, group, ranked[tried], hidden) for group in groups)
            if len(each := list(takewhile(bool, held))) == len(groups):
                kept.append(each)
            tried += 1
        columns = (sorted(passage for each in kept for passage in each[at]) for at in range(len(groups)))
        return list(map(PostingList, columns)), len(kept) / max(tried, 1)

    def _loose(
        self,
        query: SearchQuery,
        documents: dict[int, Document],
        hidden: frozenset[int],
        limit: int,
        order: Order,
    ) -> Results:
        from engram_store.recall.spelling import loosened

        forms = list(loosened(self._archive, query.words))
        forms = [phrases for phrases in forms if not self._is_everywhere(phrases)] or forms
        terms = [self._postings(phrases, hidden) for phrases in forms]
        found = [
            documents[each] for each in {each for term in terms for each in term.weights} if each in documents
        ]
        scores = self._scores(found, terms)
        floor = _LOOSE_FLOOR * max(scores.values(), default=0)
        scores = {number: score for number, score in scores.items() if score >= floor}
        # A spelling that only documents outside the scope hold must not be given away.
        in_scope = (
            each for each, term in zip(forms, terms, strict=True) if term.weights.keys() & scores.keys()
        )
        words = [phrase.text for phrases in in_scope for phrase in phrases]
        return Results(
            "loose" if scores else "none", self._hits(scores, terms, limit, order), words, len(scores)
        )

    def _scores(self, documents: list[Document], terms: list[PostingList]) -> dict[int, float]:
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

    def _rarity(self, term: PostingList) -> float:
        return math.log(1 + len(self._library.by_number()) / (len(term.weights) + 0.5))

    def _ranked(self, scores: dict[int, float], order: Order) -> list[int]:
        newest_first = [number for number in self._library.by_number() if number in scores]
        return newest_first if order == "time" else sorted(newest_first, key=scores.__getitem__, reverse=True)

    def _hits(
        self, scores: dict[int, float], terms: list[PostingList], limit: int, order: Order
    ) -> list[SearchHit]:
        ranked = self._ranked(scores, order)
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

    def _postings(self, phrases: list[Phrase], hidden: frozenset[int] = frozenset()) -> PostingList:
        return self._cached_postings(self._library.state, tuple(phrases), hidden)

    def _read_postings(self, state: str, phrases: tuple[Phrase, ...], hidden: frozenset[int]) -> PostingList:
        ids = self._archive.passages.matching(phrases)
        return PostingList([each for each in ids if each not in hidden] if hidden else ids)

    def _read_hidden_ids(self, state: str, hidden: Hidden) -> frozenset[int]:
        documents = self._library.by_number().values()
        return frozenset(
            each for document in documents for each in hidden_passages(self._archive, document, hidden)
        )

    def _is_everywhere(self, phrases: list[Phrase]) -> bool:
        return self._cached_is_everywhere(self._library.state, tuple(phrases))

    def _probe(self, state: str, phrases: tuple[Phrase, ...]) -> bool:
        return self._size(state) > MOST_PASSAGES and is_everywhere(self._archive.passages, phrases)


def _best_passage(document: int, terms: list[tuple[float, PostingList]]) -> tuple[int, float]:
    """The passage that covers most of the query, and the share that it covers. Prose shows a match best."""
    held = [(rarity, term.within(document)) for rarity, term in terms]
    fullest, share = sorted(set(held[0][1]).intersection(*(ids for _, ids in held[1:]))), 1.0
    if not fullest:
        covered: dict[int, float] = {}
        for rarity, ids in held:
            for passage in ids:
                covered[passage] = covered.get(passage, 0.0) + rarity
        most = max(covered.values())
        fullest = sorted(passage for passage, weight in covered.items() if weight == most)
        share = most / sum(rarity for rarity, _ in terms)
    prose = first_id(document, Lane.PROSE)  # tool traffic follows it, and the title comes before
    return next((passage for passage in fullest if passage >= prose), fullest[0]), share


def _named_by_id(query: SearchQuery, documents: dict[int, Document]) -> list[Document]:
    """A pasted id, or enough of its start that it cannot be a word."""
    if len(query.words) != 1:
        return []
    text = query.words[0].text.lower()
    if len(text) < _SHORTEST_ID or text.isalpha():
        return []
    return [document for document in documents.values() if document.id.lower().startswith(text)]
