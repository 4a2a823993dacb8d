"""Recall: seed a walk with the passages and entities that a question names, and rank where it goes."""

import threading
from collections.abc import Callable
from datetime import date
from enum import IntEnum

from engram_store.archive import Archive
from engram_store.graph import Graph
from engram_store.library.documents import Library
from engram_store.model.records import Passage, Scope
from engram_store.model.settings import Settings
from engram_store.recall import ranking
from engram_store.recall.arrays import Floats, largest
from engram_store.recall.corpus import Corpus
from engram_store.recall.pagerank import Walk
from engram_store.recall.question import read_question
from engram_store.recall.reading import Reading
from engram_store.recall.results import Hop, Recalled, RecallHit
from engram_store.recall.seeds import seeds, shares
from engram_store.recall.semantic import Semantic
from engram_store.recall.told import ON_THE_SUBJECT, told
from engram_store.recall.verdict import is_found
from engram_store.recall.views import View, Views
from engram_store.recall.web import Web

Ranked = list[tuple[int, float, list[Hop]]]  # place, score and via

_EARLIER_TOLD, _AFTER_TOLD = 0.75, 0.25  # of the score of what was told last


class Stage(IntEnum):
    """How much of the recipe is used. Each includes those before it; the benchmark compares them."""

    BM25 = 0
    CONTEXT = 1
    WALK = 2


class Recall:
    def __init__(
        self, archive: Archive, graph: Graph, library: Library, settings: Callable[[], Settings]
    ) -> None:
        self._archive = archive
        self._semantic = Semantic(archive, settings)
        self._views = Views(archive, graph, library)
        self._lock = threading.Lock()

    def __call__(self, question: str, scope: Scope, limit: int = 10, stage: Stage = Stage.WALK) -> Recalled:
        """At most three passages a document. A limit of 0 means all."""
        with self._lock, self._archive.snapshot():
            view, asked = self._views.of(scope), read_question(question, date.today())
            corpus = view.corpus
            if not len(corpus):
                return Recalled(False, [], [word.text for word in asked.words if word.is_subject])
            reading, limit = Reading(asked, corpus, view.terms), limit or len(corpus)
            if reading.asks_for_overview(one_document=bool(scope.document_id)):
                wanted = reading.hints.in_project & reading.hints.in_period
                hits = self._hits(corpus, [(*each, []) for each in ranking.latest(corpus, wanted, limit)])
                return Recalled(bool(hits), hits, [], is_overview=True)
            return self._on_a_subject(question, view, reading, limit, stage)

    def _on_a_subject(
        self, question: str, view: View, reading: Reading, limit: int, stage: Stage
    ) -> Recalled:
        corpus = view.corpus
        scores = reading.bm25() if stage == Stage.BM25 else reading.scores()
        echoes = scores[corpus.echoes]
        scores[corpus.echoes] = 0
        scores /= scores.max() or 1
        found = is_found(reading, scores)
        if stage > Stage.BM25 and reading.words:
            scores = self._semantic.blend(question, corpus, scores)
            scores[corpus.echoes] = 0
        ranked = self._ranked(view, reading, scores, limit, stage)
        if stage > Stage.BM25 and (statements := told(self._archive, reading)):
            found = found or statements[0][1] >= ON_THE_SUBJECT
            ranked = _with_told(ranked, statements)[:limit]
        hits = self._hits(corpus, ranked + _echoes(corpus, echoes, ranked, limit))
        return Recalled(found and bool(ranked), hits, reading.unknown_words())

    def _ranked(self, view: View, reading: Reading, scores: Floats, limit: int, stage: Stage) -> Ranked:
        corpus, own = view.corpus, shares(scores)
        if stage < Stage.WALK:
            documents = corpus.best(own)
            documents = ranking.within_projects(corpus, documents) if stage > Stage.BM25 else documents
            return [(*each, []) for each in ranking.best_passages(corpus, documents, own, limit)]
        web = view.web()
        walk = Walk(web.network, seeds(reading, web, own))
        carried = walk.carried[: len(corpus)]
        documents = ranking.within_projects(corpus, ranking.document_scores(corpus, scores, own, carried))
        return [
            (place, score, self._via(corpus, web, walk.path(place)) if carried[place] > own[place] else [])
            for place, score in ranking.best_passages(corpus, documents, own + carried, limit)
        ]

    def _via(self, corpus: Corpus, web: Web, path: list[int]) -> list[Hop]:
        """A document's own node is left out: the passage before it already names the document."""
        hops = (self._passage_hop(corpus, node) if node < len(corpus) else web.hub(node) for node in path)
        return [hop for hop in hops if hop]

    def _passage_hop(self, corpus: Corpus, place: int) -> Hop:
        return Hop("passage", corpus.document_at(place).title, self._passage(corpus, place).ref)

    def _hits(self, corpus: Corpus, ranked: Ranked) -> list[RecallHit]:
        return [
            RecallHit(corpus.document_at(place), self._passage(corpus, place), score, via)
            for place, score, via in ranked
        ]

    def _passage(self, corpus: Corpus, place: int) -> Passage:
        return self._archive.passages.get([int(corpus.ids[place])])[0]


def _with_told(ranked: Ranked, statements: list[tuple[int, float]]) -> Ranked:
    """What was told on the very subject leads by far. What is only near it scores at least its fit."""
    places = {place for place, _ in statements}
    leading = [place for place, fit in statements if fit >= ON_THE_SUBJECT]
    others = [each for each in ranked if each[0] not in places]
    scores = {place: score for place, score, _ in ranked}
    near: Ranked = [(place, max(fit, scores.get(place, 0)), []) for place, fit in statements[len(leading) :]]
    scale = _AFTER_TOLD if leading else 1
    following = [(place, score * scale, via) for place, score, via in others + near]
    following.sort(key=lambda each: -each[1])
    return [*((place, _EARLIER_TOLD**rank, []) for rank, place in enumerate(leading)), *following]


def _echoes(corpus: Corpus, scores: Floats, ranked: Ranked, limit: int) -> Ranked:
    """engram's own answers only fill the room that their sources leave."""
    if len(ranked) == limit:
        return []
    lowest = ranked[-1][1] if ranked else 1.0
    best = largest(scores, ranking.MOST_A_DOCUMENT)[: limit - len(ranked)]
    return [(int(corpus.echoes[each]), lowest * float(scores[each]) / 2, []) for each in best]
