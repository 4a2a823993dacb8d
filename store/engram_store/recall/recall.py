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
from engram_store.recall.certainty import certainty_of
from engram_store.recall.corpus import Corpus
from engram_store.recall.match import QuestionMatch
from engram_store.recall.pagerank import Walk
from engram_store.recall.question import read_question
from engram_store.recall.results import Hop, Recalled, RecallHit
from engram_store.recall.saved_facts import ON_THE_SUBJECT, saved_facts
from engram_store.recall.scope_index import ScopeIndex, ScopeIndexes
from engram_store.recall.seeds import seeds, shares
from engram_store.recall.semantic import Semantic
from engram_store.recall.walk_graph import WalkGraph

Ranked = list[tuple[int, float, list[Hop]]]  # position, score and via

_SHORTENED = "The question is long, so only its start and its end were searched for."
_EARLIER_TOLD, _AFTER_TOLD = 0.75, 0.25  # of the score of what was told last


class RankingStage(IntEnum):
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
        self._indexes = ScopeIndexes(archive, graph, library)
        self._lock = threading.Lock()

    def __call__(
        self, question: str, scope: Scope, limit: int = 10, stage: RankingStage = RankingStage.WALK
    ) -> Recalled:
        """At most three passages a document. A limit of 0 means all."""
        with self._lock, self._archive.snapshot():
            index, asked = self._indexes.of(scope), read_question(question, date.today())
            corpus = index.corpus
            if not len(corpus):
                return Recalled("absent", [], [word.text for word in asked.words if word.is_subject])
            match, limit = QuestionMatch(asked, corpus, index.terms), limit or len(corpus)
            if match.asks_for_overview(one_document=bool(scope.document_id)):
                wanted = match.hints.in_project & match.hints.in_period
                hits = self._hits(corpus, [(*each, []) for each in ranking.latest(corpus, wanted, limit)])
                return Recalled("found" if hits else "absent", hits, is_overview=True)
            return self._on_a_subject(question, index, match, limit, stage)

    def _on_a_subject(
        self, question: str, index: ScopeIndex, match: QuestionMatch, limit: int, stage: RankingStage
    ) -> Recalled:
        corpus = index.corpus
        scores = match.bm25() if stage == RankingStage.BM25 else match.scores()
        own_answers = scores[corpus.own_answers]
        scores[corpus.own_answers] = 0
        scores /= scores.max() or 1
        certainty = certainty_of(match, scores)
        if stage > RankingStage.BM25 and match.words:
            scores = self._semantic.blend(question, corpus, scores)
            scores[corpus.own_answers] = 0
        ranked = self._ranked(index, match, scores, limit, stage)
        if stage > RankingStage.BM25 and (statements := saved_facts(self._archive, match)):
            certainty = "found" if statements[0][1] >= ON_THE_SUBJECT else certainty
            ranked = _with_saved_facts(ranked, statements)[:limit]
        hits = self._hits(corpus, ranked + _own_answers(corpus, own_answers, ranked, limit))
        notice = _SHORTENED if match.question.is_shortened else ""
        return Recalled(certainty if ranked else "absent", hits, match.unknown_words(), notice=notice)

    def _ranked(
        self, index: ScopeIndex, match: QuestionMatch, scores: Floats, limit: int, stage: RankingStage
    ) -> Ranked:
        corpus, own = index.corpus, shares(scores)
        if stage < RankingStage.WALK:
            documents = corpus.best(own)
            documents = ranking.within_projects(corpus, documents) if stage > RankingStage.BM25 else documents
            return [(*each, []) for each in ranking.best_passages(corpus, documents, own, limit)]
        graph = index.graph()
        walk = Walk(graph.network, seeds(match, graph, own))
        carried = walk.carried[: len(corpus)]
        documents = ranking.within_projects(corpus, ranking.document_scores(corpus, scores, own, carried))
        return [
            (
                position,
                score,
                self._via(corpus, graph, walk.path(position)) if carried[position] > own[position] else [],
            )
            for position, score in ranking.best_passages(corpus, documents, own + carried, limit)
        ]

    def _via(self, corpus: Corpus, graph: WalkGraph, path: list[int]) -> list[Hop]:
        """A document's own node is left out: the passage before it already names the document."""
        hops = (self._passage_hop(corpus, node) if node < len(corpus) else graph.hub(node) for node in path)
        return [hop for hop in hops if hop]

    def _passage_hop(self, corpus: Corpus, position: int) -> Hop:
        return Hop("passage", corpus.document_at(position).title, self._passage(corpus, position).ref)

    def _hits(self, corpus: Corpus, ranked: Ranked) -> list[RecallHit]:
        return [
            RecallHit(corpus.document_at(position), self._passage(corpus, position), score, via)
            for position, score, via in ranked
        ]

    def _passage(self, corpus: Corpus, position: int) -> Passage:
        return self._archive.passages.get([int(corpus.ids[position])])[0]


def _with_saved_facts(ranked: Ranked, statements: list[tuple[int, float]]) -> Ranked:
    """What was told on the very subject leads by far. What is only near it scores at least its fit."""
    indices = {position for position, _ in statements}
    leading = [position for position, fit in statements if fit >= ON_THE_SUBJECT]
    others = [each for each in ranked if each[0] not in indices]
    scores = {position: score for position, score, _ in ranked}
    near: Ranked = [
        (position, max(fit, scores.get(position, 0)), []) for position, fit in statements[len(leading) :]
    ]
    scale = _AFTER_TOLD if leading else 1
    following = [(position, score * scale, via) for position, score, via in others + near]
    following.sort(key=lambda each: -each[1])
    return [*((position, _EARLIER_TOLD**rank, []) for rank, position in enumerate(leading)), *following]


def _own_answers(corpus: Corpus, scores: Floats, ranked: Ranked, limit: int) -> Ranked:
    """engram's own answers only fill the room that their sources leave."""
    if len(ranked) == limit:
        return []
    lowest = ranked[-1][1] if ranked else 1.0
    best = largest(scores, ranking.MOST_A_DOCUMENT)[: limit - len(ranked)]
    return [(int(corpus.own_answers[each]), lowest * float(scores[each]) / 2, []) for each in best]
