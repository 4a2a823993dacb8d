"""Keyword search, quick enough for each keystroke. Words are ANDed across a document, not a passage."""

import math
from collections.abc import Collection, Mapping, Sequence
from functools import lru_cache
from itertools import takewhile
from typing import Literal

from msgspec import Struct
from msgspec.structs import replace

from engram_store.archive import Archive
from engram_store.library.documents import Library
from engram_store.model.exclusions import Hidden
from engram_store.model.records import Document, Listing, Passage, Scope
from engram_store.model.refs import Lane, document_of, first_id
from engram_store.recall.commonness import Commonness
from engram_store.recall.filters import admitted, unmet_filter
from engram_store.recall.hidden_passages import hidden_passages
from engram_store.recall.highlight import Highlighter
from engram_store.recall.messages import MessageMatches, best_first
from engram_store.recall.posting_list import PassageFilter, PostingList, held_in
from engram_store.recall.search_syntax import SearchQuery, parse_query
from engram_store.recall.spelling import LooseWord, loosened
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
    mended: dict[str, list[str]] = {}  # for each typo, the words that were searched for in its place

    @property
    def highlighter(self) -> Highlighter:
        return Highlighter(self.words)

    @property
    def mendings(self) -> str:
        """Such as "pangolni → pangolin"."""
        return ", ".join(f"{typed} → {' or '.join(meant)}" for typed, meant in self.mended.items())


class _Request(Struct, frozen=True):
    query: SearchQuery
    documents: Mapping[int, Listing]  # those that the scope and the filters admit, newest first
    allowed: PassageFilter
    limit: int
    order: Order


class _Shapes:
    """What ranking needs of each document, worked out once for each state of the archive."""

    def __init__(self, catalog: Mapping[int, Listing]) -> None:
        self.age_order = {number: place for place, number in enumerate(catalog)}
        self.saturations = {
            number: _SATURATION
            * (1 - _LENGTH_DAMPING + _LENGTH_DAMPING * math.sqrt(each.passages / _TYPICAL_PASSAGES))
            for number, each in catalog.items()
        }


class Search:
    def __init__(self, archive: Archive, library: Library) -> None:
        self._archive = archive
        self._library = library
        # While someone types, all words but the last stay the same.
        self._cached_postings = lru_cache(32)(self._read_postings)
        self._cached_is_everywhere = lru_cache(32)(self._probe)
        self._cached_held = lru_cache(4096)(lambda _, *wanted: held_in(archive.passages, *wanted))
        self._hidden_ids = lru_cache(2)(self._read_hidden_ids)
        self._commonness = lru_cache(1)(lambda _: Commonness(archive.passages, library.listings().values()))
        self._shapes = lru_cache(1)(lambda _: _Shapes(library.listings()))

    def __call__(
        self,
        text: str,
        limit: int = 20,
        scope: Scope | None = None,
        order: Order = "relevance",
        messages: bool = False,
    ) -> Results:
        """One hit a document, or else one a message. Filters with no words list what passes, newest first."""
        scope, query = scope or Scope(), parse_query(text)
        if query.error:
            return Results("none", [], [], problem=query.error)
        with self._archive.snapshot():
            catalog = self._library.listings()
            documents = admitted(self._archive, catalog, query, scope)
            if not documents and (problem := unmet_filter(self._archive, catalog, query, scope)):
                return Results("none", [], [], problem=problem)
            only = next(iter(documents), None) if scope.document_id else None
            allowed = PassageFilter(self._hidden_ids(self._library.state, scope.hidden), query.origins, only)
            request = _Request(query, documents, allowed, limit, order)
            results = self._find_messages(request) if messages else self._find_documents(request)
        return replace(
            results, hits=[SearchHit(scope.shown(hit.document), hit.passage) for hit in results.hits]
        )

    def _find_documents(self, request: _Request) -> Results:
        query, documents = request.query, request.documents
        if unwanted := self._unwanted(request).weights:
            documents = {number: each for number, each in documents.items() if number not in unwanted}
            request = replace(request, documents=documents)
        if named := _named_by_id(query, documents):
            return self._listed(named, request.limit)
        if not query.required:
            return self._listed(list(documents.values()) if query.narrows else [], request.limit)
        return self._exact(request) or self._loose(request)

    def _unwanted(self, request: _Request) -> PostingList:
        phrases = [phrase for word in request.query.excluded for phrase in word.phrases()]
        return self._postings(phrases, request.allowed)

    def _exact(self, request: _Request) -> Results | None:
        documents, limit, order = request.documents, request.limit, request.order
        groups = request.query.phrase_groups
        everywhere = [group for group in groups if limit and self._is_everywhere(group)]
        terms = [self._postings(group, request.allowed) for group in groups if group not in everywhere]
        found = _in_all([documents, *(term.weights for term in terms)])
        scores, total = self._scores(found, terms), len(found)
        if everywhere:
            ranked = self._ranked(scores, order)
            postings, share = self._sample(ranked, everywhere, request.allowed, max(limit, _SAMPLED))
            terms, total = terms + postings, round(total * share)
            scores = self._scores(postings[0].weights, terms)
        if not scores:
            return None
        return Results("exact", self._hits(scores, terms, limit, order), request.query.spellings, total)

    def _sample(
        self, ranked: list[int], groups: list[list[Phrase]], allowed: PassageFilter, enough: int
    ) -> tuple[list[PostingList], float]:
        """Each group within the first documents that hold them all, and the share of those tried that do."""
        kept: list[list[list[int]]] = []
        tried, state = 0, self._library.state
        while tried < len(ranked) and len(kept) < enough:
            held = (self._cached_held(state, tuple(group), ranked[tried], allowed) for group in groups)
            if len(each := list(takewhile(bool, held))) == len(groups):
                kept.append(each)
            tried += 1
        columns = (sorted(passage for each in kept for passage in each[at]) for at in range(len(groups)))
        return list(map(PostingList, columns)), len(kept) / max(tried, 1)

    def _loose(self, request: _Request) -> Results:
        documents, loose = request.documents, self._loose_terms(request)
        terms = [term for _, term in loose]
        found = documents.keys() & set().union(*(term.weights for term in terms))
        scores = _near_the_best(self._scores(found, terms))
        hits = self._hits(scores, terms, request.limit, request.order)
        return self._loose_results(hits, len(scores), loose, set(scores), request.allowed)

    def _loose_terms(self, request: _Request) -> list[tuple[LooseWord, PostingList]]:
        words = list(loosened(self._archive, request.query.words))
        words = [word for word in words if not self._is_everywhere(word.phrases)] or words
        return [(word, self._postings(word.phrases, request.allowed)) for word in words]

    def _loose_results(
        self,
        hits: list[SearchHit],
        total: int,
        loose: list[tuple[LooseWord, PostingList]],
        found: set[int],
        allowed: PassageFilter,
    ) -> Results:
        """A spelling that only documents outside the scope hold must not be given away."""
        words, mended = [], {}
        for word, term in loose:
            if word.typo:
                held = (
                    each for each in word.phrases if found & self._postings([each], allowed).weights.keys()
                )
                if meant := [phrase.text for phrase in held]:
                    mended[word.typo] = meant
                    words += meant
            elif found & term.weights.keys():
                words += [phrase.text for phrase in word.phrases]
        return Results("loose" if hits else "none", hits, words, total, mended=mended)

    def _find_messages(self, request: _Request) -> Results:
        """Here the words, `-word`, `since:` and `until:` apply to each message."""
        query = request.query
        if named := _named_by_id(query, request.documents):
            request = replace(request, documents={each.number: each for each in named})
        if named or not query.required:
            terms = [self._every_passage(request)] if named or query.narrows else []
            hits, total = self._message_hits(replace(request, order="time"), terms)
            return Results("exact" if hits else "none", hits, [], total)
        terms = [self._postings(group, request.allowed) for group in query.phrase_groups]
        hits, total = self._message_hits(request, terms, query.spellings)
        if hits:
            return Results("exact", hits, query.spellings, total)
        loose = self._loose_terms(request)
        words = [phrase.text for word, _ in loose for phrase in word.phrases]
        hits, total = self._message_hits(request, [term for _, term in loose], words, every_term=False)
        return self._loose_results(hits, total, loose, {hit.document.number for hit in hits}, request.allowed)

    def _every_passage(self, request: _Request) -> PostingList:
        passages = self._archive.passages
        ids = sorted(each for number in request.documents for each in passages.ids_of(number))
        return PostingList(request.allowed.kept(passages, ids))

    def _message_hits(
        self, request: _Request, terms: list[PostingList], words: Sequence[str] = (), every_term: bool = True
    ) -> tuple[list[SearchHit], int]:
        """The hits, and how many there would be with no limit."""
        query, passages = request.query, self._archive.passages
        matches = MessageMatches(request.documents, terms)
        found = matches.holding_all() or set(() if every_term else _near_the_best(matches.weights))
        weights = matches.best_passages(found - matches.holding(self._unwanted(request)))
        times = {each: at for each, at in passages.times(weights).items() if query.includes_time(at)}
        if request.order == "time":
            newest = sorted(times, key=lambda each: (times[each], each), reverse=True)
            best = passages.get(newest[: request.limit or None])
        else:
            best = best_first(passages, {each: weights[each] for each in times}, times, words, request.limit)
        return self._with_documents(best), len(times)

    def _scores(self, documents: Collection[int], terms: list[PostingList]) -> dict[int, float]:
        """BM25 over whole documents, counting passages by their lane."""
        saturations = self._shapes(self._library.state).saturations
        scores = dict.fromkeys(documents, 0.0)
        for term in terms:
            rarity, weights = self._rarity(term), term.weights
            for number in _in_all([scores, weights]):
                weight = weights[number]
                scores[number] += rarity * weight / (weight + saturations[number])
        return scores

    def _rarity(self, term: PostingList) -> float:
        return math.log(1 + len(self._library.listings()) / (len(term.weights) + 0.5))

    def _ranked(self, scores: dict[int, float], order: Order) -> list[int]:
        newest_first = sorted(scores, key=self._shapes(self._library.state).age_order.__getitem__)
        return newest_first if order == "time" else sorted(newest_first, key=scores.__getitem__, reverse=True)

    def _hits(
        self, scores: dict[int, float], terms: list[PostingList], limit: int, order: Order
    ) -> list[SearchHit]:
        ranked = self._ranked(scores, order)
        weighted = [(self._rarity(term), term) for term in terms]
        reranked = _RERANKED if len(terms) > 1 and order == "relevance" else 0
        best = {
            number: _best_passage(number, weighted)
            for number in ranked[: max(limit or len(ranked), reranked)]
        }
        ranked = list(best)
        if order == "relevance":
            ranked.sort(key=lambda number: -scores[number] * (1 + _TOGETHER_BONUS * best[number][1] ** 2))
        return self._fetched([best[number][0] for number in ranked[: limit or None]])

    def _listed(self, documents: list[Listing], limit: int) -> Results:
        hits = self._fetched([first_id(document.number) for document in documents[: limit or None]])
        return Results("exact" if hits else "none", hits, [], len(documents))

    def _fetched(self, ids: list[int]) -> list[SearchHit]:
        return self._with_documents(self._archive.passages.get(ids))

    def _with_documents(self, passages: list[Passage]) -> list[SearchHit]:
        documents = self._library.numbered({document_of(each.id) for each in passages})
        return [SearchHit(documents[document_of(each.id)], each) for each in passages]

    def _postings(self, phrases: list[Phrase], allowed: PassageFilter) -> PostingList:
        return self._cached_postings(self._library.state, tuple(phrases), allowed)

    def _read_postings(self, state: str, phrases: tuple[Phrase, ...], allowed: PassageFilter) -> PostingList:
        passages = self._archive.passages
        return PostingList(allowed.kept(passages, passages.matching(phrases, allowed.document)))

    def _read_hidden_ids(self, state: str, hidden: Hidden) -> frozenset[int]:
        documents = self._library.by_number().values() if hidden.exclusions else ()
        return frozenset(
            each for document in documents for each in hidden_passages(self._archive, document, hidden)
        )

    def _is_everywhere(self, phrases: list[Phrase]) -> bool:
        return self._cached_is_everywhere(self._library.state, tuple(phrases))

    def _probe(self, state: str, phrases: tuple[Phrase, ...]) -> bool:
        """The sample outlives appends: it is drawn again only when a document has been added or removed."""
        return self._commonness((self._archive.epoch, len(self._library.listings()))).is_everywhere(phrases)


def _in_all(mappings: Sequence[Mapping[int, object]]) -> Collection[int]:
    """The keys that all have. It starts from the smallest, so the cost does not grow with the largest."""
    smallest, *others = sorted(mappings, key=len)
    keys: Collection[int] = smallest.keys()
    for other in others:
        keys = list(filter(other.__contains__, keys))
    return keys


def _near_the_best(scores: dict[int, float]) -> dict[int, float]:
    floor = _LOOSE_FLOOR * max(scores.values(), default=0)
    return {key: score for key, score in scores.items() if score >= floor}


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


def _named_by_id(query: SearchQuery, documents: Mapping[int, Listing]) -> list[Listing]:
    """A pasted id, or enough of its start that it cannot be a word."""
    if len(query.words) != 1:
        return []
    text = query.words[0].text.lower()
    if len(text) < _SHORTEST_ID or text.isalpha():
        return []
    return [document for document in documents.values() if document.id.lower().startswith(text)]
