"""Recall: seed a walk with the passages and entities that a question names, and rank where it goes."""

import threading
from collections.abc import Callable
from datetime import date
from enum import IntEnum

import numpy as np

from engram_store.archive import Archive
from engram_store.graph import Graph
from engram_store.library.documents import Library
from engram_store.model.records import Passage, Scope
from engram_store.model.settings import Settings
from engram_store.recall import ranking
from engram_store.recall.arrays import Floats, largest, ranges
from engram_store.recall.certainty import certainty_of
from engram_store.recall.corpus import Corpus
from engram_store.recall.match import QuestionMatch
from engram_store.recall.pagerank import Walk
from engram_store.recall.passage_ranking import best_passages
from engram_store.recall.question import QuestionPart, read_question
from engram_store.recall.results import Hop, Recalled, RecallHit
from engram_store.recall.saved_facts import ON_THE_SUBJECT, saved_facts
from engram_store.recall.scope_index import ScopeIndex, ScopeIndexes
from engram_store.recall.seeds import seeds, shares
from engram_store.recall.semantic import Semantic
from engram_store.recall.walk_graph import WalkGraph

Scores = dict[int, float]  # by the index of a passage, the best first

_SHORTENED = "The question is long, so only its start and its end were searched for."
_PART_SCORE = 0.9  # of the best passage for one half of a two-part question
_EARLIER_FACT, _AFTER_FACTS = 0.75, 0.25  # of the score of the latest saved fact
_MOST_OWN_ANSWERS = 3
_WALK_IN_CONVERSATION = 0.1  # its names are mostly those of the speakers, which lead everywhere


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
        """The best passages first. A limit of 0 means all."""
        with self._lock, self._archive.snapshot():
            index, asked = self._indexes.of(scope), read_question(question, date.today())
            corpus = index.corpus
            if not len(corpus):
                return Recalled("absent", [], [word.text for word in asked.words if word.is_subject])
            match, limit = QuestionMatch(asked, corpus, index.terms), limit or len(corpus)
            if match.asks_for_overview(one_document=bool(scope.document_id)):
                wanted = match.hints.in_project & match.hints.in_period
                hits = self._hits(corpus, ranking.latest(corpus, wanted, limit), lambda _: [])
                return Recalled("found" if hits else "absent", hits, is_overview=True)
            return self._on_a_subject(question, index, match, limit, stage)

    def _on_a_subject(
        self, question: str, index: ScopeIndex, match: QuestionMatch, limit: int, stage: RankingStage
    ) -> Recalled:
        corpus = index.corpus
        scores = match.bm25() if stage == RankingStage.BM25 else match.scores()
        own_answers = scores[corpus.own_answers]
        scores /= _without_own_answers(corpus, scores).max() or 1
        certainty = certainty_of(match, scores)
        if stage == RankingStage.BM25:
            best = {each: float(scores[each]) for each in largest(scores, limit).tolist()}
            return Recalled(certainty, self._hits(corpus, best, lambda _: []))

        if match.words:
            scores = _without_own_answers(corpus, self._semantic.blend(question, corpus, scores))
        own = shares(scores)
        graph = index.graph() if stage == RankingStage.WALK else None
        walk = Walk(graph, seeds(match, graph, own)) if graph else None
        carried = walk.carried[: len(corpus)] if walk else np.zeros_like(own)
        talks = np.flatnonzero(corpus.is_conversation)
        carried[ranges(corpus.starts[talks], corpus.counts[talks])] *= _WALK_IN_CONVERSATION
        ranked = _ranked(match, own, carried, limit)
        if facts := saved_facts(self._archive, match):
            certainty = "found" if facts[0][1] >= ON_THE_SUBJECT else certainty
            ranked = _with_saved_facts(ranked, facts, limit)

        def via(passage: int) -> list[Hop]:
            if graph and walk and carried[passage] > own[passage] and passage not in dict(facts):
                return self._trail(corpus, graph, walk.path(passage))
            return []

        return Recalled(
            certainty if ranked else "absent",
            self._hits(corpus, ranked | _own_answers(corpus, own_answers, ranked, limit), via),
            match.unknown_words(),
            notice=_SHORTENED if match.question.is_shortened else "",
        )

    def _trail(self, corpus: Corpus, graph: WalkGraph, path: list[int]) -> list[Hop]:
        """A document's own node is left out: the passage before it already names the document."""
        hops = (self._passage_hop(corpus, node) if node < len(corpus) else graph.hub(node) for node in path)
        return [hop for hop in hops if hop]

    def _passage_hop(self, corpus: Corpus, passage: int) -> Hop:
        return Hop("passage", corpus.document_at(passage).title, self._passage(corpus, passage).ref)

    def _hits(self, corpus: Corpus, ranked: Scores, via: Callable[[int], list[Hop]]) -> list[RecallHit]:
        return [
            RecallHit(
                corpus.document_at(passage),
                self._passage(corpus, passage),
                score,
                via(passage),
                bool(corpus.is_conversation[corpus.owners[passage]]),
            )
            for passage, score in ranked.items()
        ]

    def _passage(self, corpus: Corpus, passage: int) -> Passage:
        return self._archive.passages.get([int(corpus.ids[passage])])[0]


def _ranked(match: QuestionMatch, own: Floats, carried: Floats, limit: int) -> Scores:
    """Each half of a two-part question is also ranked alone, or one half would take all the places."""
    corpus = match.corpus

    def rank(matched: Floats, part: QuestionPart | None = None) -> Scores:
        documents = ranking.document_scores(corpus, matched, carried)
        return best_passages(corpus, documents, matched, carried, match.weighted_terms(part), limit)

    ranked = rank(own)
    for part in match.question.parts:
        matched = shares(_without_own_answers(corpus, match.scores(part)))
        for passage, score in rank(matched, part).items():
            ranked[passage] = max(ranked.get(passage, 0), _PART_SCORE * score)
    return _best_first(ranked, limit)


def _best_first(scores: Scores, limit: int) -> Scores:
    return dict(sorted(scores.items(), key=lambda pair: -pair[1])[:limit])


def _without_own_answers(corpus: Corpus, scores: Floats) -> Floats:
    scores[corpus.own_answers] = 0
    return scores


def _with_saved_facts(ranked: Scores, facts: list[tuple[int, float]], limit: int) -> Scores:
    """A fact on the very subject leads by far. One that is only near it scores at least its fit."""
    leading = [passage for passage, fit in facts if fit >= ON_THE_SUBJECT]
    ranked = ranked | {passage: max(fit, ranked.get(passage, 0)) for passage, fit in facts}
    if leading:
        ranked = {passage: _AFTER_FACTS * score for passage, score in ranked.items()}
        ranked |= {passage: _EARLIER_FACT**rank for rank, passage in enumerate(leading)}
    return _best_first(ranked, limit)


def _own_answers(corpus: Corpus, scores: Floats, ranked: Scores, limit: int) -> Scores:
    """engram's own answers only fill the room that their sources leave."""
    lowest = min(ranked.values(), default=1.0)
    best = largest(scores, _MOST_OWN_ANSWERS)[: limit - len(ranked)]
    return {int(corpus.own_answers[each]): lowest * float(scores[each]) / 2 for each in best}
