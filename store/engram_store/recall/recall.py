"""Recall: seed a walk with the passages and entities that a question names, and rank where it goes."""

import threading
from collections.abc import Callable

import numpy as np

from engram_store.archive import Archive
from engram_store.graph import Graph
from engram_store.library import Library
from engram_store.recall.arrays import largest, relative, summed
from engram_store.recall.corpus import ECHO, TITLE, Outlines
from engram_store.recall.edges import Edges
from engram_store.recall.pagerank import Walk
from engram_store.recall.question import WORDS, Glossary
from engram_store.recall.results import Hop, Recalled, RecallHit
from engram_store.recall.web import Web
from engram_store.records import Scope
from engram_store.settings import Settings
from engram_store.text import fold


class Recall:
    def __init__(
        self, archive: Archive, graph: Graph, library: Library, settings: Callable[[], Settings]
    ) -> None:
        self._archive, self._library = archive, library
        self._outlines, self._edges = Outlines(archive), Edges(graph)
        self._lock = threading.Lock()
        self._key: object = None

    def view(self, scope):
        self._edges.catch_up()
        key = scope, self._archive.state, self._edges.generation
        if key != self._key:
            corpus = self._outlines.corpus(filter(scope.admits, self._library.by_number().values()))
            self._key, self._view = key, (corpus, Glossary(self._archive, corpus), Web(corpus, self._edges))
        return self._view

    def __call__(self, question: str, scope: Scope, limit: int = 10) -> Recalled:
        with self._lock, self._archive.snapshot():
            corpus, glossary, web = self.view(scope)
            terms, size, count = glossary.terms(question), len(corpus), len(corpus.documents)
            unknown = [term.word for term in terms if not len(term.places)]
            if len(unknown) == len(terms):
                return Recalled(False, [], unknown)
            weights, total = (
                corpus.by_role({"edit": 0.3, "tool": 0.5, "echo": 0}),
                sum(t.rarity for t in terms),
            )
            lengths = summed(corpus.owners, corpus.sizes * weights, count)
            score, cover, whole, held = np.zeros(size), np.zeros(size), np.zeros(count), np.zeros(count)
            for term in terms:
                norm = 0.25 + 0.75 * corpus.sizes[term.places] / corpus.sizes.mean()
                score[term.places] += term.rarity * term.counts / (term.counts + 1.2 * norm)
                cover[term.places] += term.rarity
                counts = summed(corpus.owners[term.places], term.counts * weights[term.places], count)
                rarity = np.log((count + 1) / (np.count_nonzero(counts) + 0.5))
                whole += rarity * counts / (counts + 4 * (0.1 + 0.9 * lengths / (lengths.mean() or 1)))
                held += term.rarity * (counts > 0)
            score = relative(score * np.sqrt(cover) * whole[corpus.owners] * (corpus.roles != ECHO))
            seeds, top = np.zeros(web.network.size), largest(score, 20)
            seeds[top] = score[top] ** 2 / (score[top] ** 2).sum()
            words, rarities, at, named = (
                WORDS.findall(fold(question))[:64],
                {t.word: t.rarity for t in terms},
                0,
                {},
            )
            while at < len(words):
                ends = range(min(at + 12, len(words)), at, -1)
                end, node = next(
                    ((e, n) for e in ends if (n := web.entity("".join(words[at:e])))), (at + 1, 0)
                )
                if node:
                    named[node] = sum(rarities.get(word, 0) for word in words[at:end])
                at = end
            pull = {node: rarity / max(web.spread[node], 1) for node, rarity in named.items() if rarity}
            for node, each in pull.items():
                seeds[node] = min(2 * sum(named.values()) / total, 1) ** 2 * each / sum(pull.values())
            walk = Walk(web.network, seeds)
            mass = walk.mass[:size] * (score + 0.1) ** 0.25 * np.where(corpus.roles == TITLE, 0.3, 1)
            hits, taken = [], np.zeros(count)
            for place in largest(mass, 500):
                taken[corpus.owners[place]] += 1
                if taken[corpus.owners[place]] <= 3 and len(hits) < (limit or size):
                    via = [web.hub(n) if n >= size else self._hop(corpus, n) for n in walk.path(place)]
                    [passage] = self._archive.passages.get([int(corpus.ids[place])])
                    hits.append(
                        RecallHit(corpus.documents[corpus.owners[place]], passage, float(mass[place]), via)
                    )
            return Recalled(bool(held.max() >= total * (0.5 if size > 500 else 0.3)), hits, unknown)

    def _hop(self, corpus, place):
        [passage] = self._archive.passages.get([int(corpus.ids[place])])
        return Hop("passage", corpus.documents[corpus.owners[place]].title, passage.ref)
