"""Find, explore and correct the entities that sessions and notes mention."""

from __future__ import annotations

import heapq
import math
from collections import Counter, defaultdict
from functools import cached_property, lru_cache
from typing import TYPE_CHECKING

from msgspec.structs import replace

from engram_store.errors import EngramError, NotFoundError
from engram_store.graph import Graph, dashboard, explore
from engram_store.library.documents import Library
from engram_store.model.records import Document, Passage, Scope, Term
from engram_store.model.refs import document_of
from engram_store.queries.cloud import Candidate, rank_cloud
from engram_store.queries.profile import Appearance, Neighbour, Profile
from engram_store.text.names import entity_key
from engram_store.text.plain import fold, strip_controls

if TYPE_CHECKING:
    from engram_store.ingest.run import Ingest
    from engram_store.library.authored import AuthoredRecords
    from engram_store.queries.topics import Topic

LONGEST_NAME = 200
_NEIGHBOURS = 12
_MAPPED = 200


class _Index:
    """The entities of one project, or of all, in one generation of the graph."""

    def __init__(self, entities: list[Candidate]) -> None:
        self.by_key = {entity.key: entity for entity in entities}

    @cached_property
    def telling(self) -> dict[str, Candidate]:
        return {entity.key: entity for entity in rank_cloud(self.by_key.values(), 0)}


class Entities:
    def __init__(self, graph: Graph, library: Library, authored: AuthoredRecords, ingest: Ingest) -> None:
        self._graph = graph
        self._library = library
        self._authored = authored
        self._ingest = ingest
        self._cached_index = lru_cache(4)(self._read_index)

    def get(self, name: str) -> Candidate | None:
        """By its key or any of its spellings and aliases."""
        redirects, entities = self._graph.generation().redirects, self._index().by_key
        keys = (redirects.get(key, key) for key in (name, entity_key(name)))
        return next((entities[key] for key in keys if key in entities), None)

    def find(self, name: str) -> Candidate:
        if entity := self.get(name):
            return entity
        if self._term(name).hidden:
            raise NotFoundError(f"{name!r} is hidden. `engram entities undo` brings it back.")
        raise NotFoundError(f"Nothing mentions an entity {name!r}. `engram entities list` shows them.")

    def listed(self, matching: str = "", project_id: str = "", limit: int = 0) -> list[Candidate]:
        """The most telling first. A filter also finds those that tell too little to be listed."""
        index, wanted = self._index(project_id), fold(matching.strip())
        if not wanted:
            return list(index.telling.values())[: limit or None]
        key, named = entity_key(wanted), self.get(wanted)
        found = [e for e in (index.telling | index.by_key).values() if key in e.key or wanted in fold(e.name)]
        exact = [index.by_key[named.key]] if named and named.key in index.by_key else []
        return list(dict.fromkeys(exact + found))[: limit or None]

    def profiles(self, entities: list[Candidate], scope: Scope | None = None) -> list[Profile]:
        """One for each entity, from what the scope admits. Asking for many at once costs one query."""
        documents = {n: d for n, d in self._library.by_number().items() if not scope or scope.admits(d)}
        company = explore.company_of(self._graph, [entity.key for entity in entities])
        mentions: dict[str, list[Passage]] = {entity.key: [] for entity in entities}
        for passage in self._library.passages_by_id(
            sorted(p for p in company if document_of(p) in documents)
        ):
            for key in mentions.keys() & company[passage.id]:
                mentions[key].append(passage)
        telling = self._index().telling
        return [
            Profile(
                entity,
                _appearances(mentions[entity.key], documents),
                _neighbours(entity, [company[passage.id] for passage in mentions[entity.key]], telling),
            )
            for entity in entities
        ]

    def topics(self, project_id: str = "") -> list[Topic]:
        from engram_store.queries.topics import find_topics

        entities = self.listed(project_id=project_id, limit=_MAPPED)
        numbers = {n for n, each in self._library.by_number().items() if project_id in ("", each.project_id)}
        passages = explore.passages_mentioning(self._graph, [entity.key for entity in entities])
        return find_topics(
            entities, {key: [p for p in ids if document_of(p) in numbers] for key, ids in passages.items()}
        )

    def terms(self) -> list[Term]:
        """What the person has taught, merged and hidden, the latest last."""
        return self._authored.all(Term)

    def teach(self, name: str) -> None:
        """Look for this name everywhere, in any case, and spell it this way."""
        self._put(_taught(name))

    def alias(self, name: str, target: str) -> None:
        """Count `name` as `target` from now on. Either is taught if it has to be."""
        alias, own = _taught(name), _taught(target)
        if alias.key == own.key:
            raise EngramError(f"{name!r} and {target!r} are one name already. Give two that differ.")
        if (entity := self.get(target)) and entity.key != alias.key:
            self._put(replace(alias, alias_of=entity.key))
        else:
            self._put(own, replace(alias, alias_of=own.key))

    def hide(self, name: str) -> None:
        entity, term = self.get(name), self._term(name)
        if not term.hidden:
            entity = entity or self.find(name)
            term = self._authored.get(Term, entity.key) or Term(key=entity.key, name=entity.name)
            self._put(replace(term, hidden=True))

    def undo(self, name: str) -> Term:
        """Take back the person's last word on a name, and return it."""
        term = self._term(name)
        if not (term.hidden or term.taught):
            raise NotFoundError(
                f"{name!r} was not taught, merged or hidden. `engram entities terms` shows what was."
            )
        with self._ingest.writing():
            if term.hidden and term.taught:
                self._authored.put(replace(term, hidden=False))
            else:
                self._authored.remove(Term, term.key)
        return term

    def _term(self, name: str) -> Term:
        stored = (term for term in self.terms() if entity_key(name) in (term.key, entity_key(term.name)))
        return next(stored, Term(key=entity_key(name), name=name))

    def _put(self, *terms: Term) -> None:
        with self._ingest.writing(), self._authored.writing():
            for term in terms:
                self._authored.put(term)

    def _index(self, project_id: str = "") -> _Index:
        return self._cached_index(self._graph.generation().state, project_id)

    def _read_index(self, state: str, project_id: str) -> _Index:
        return _Index([Candidate(*row) for row in dashboard.entity_use(self._graph, project_id, limit=0)])


def standing(term: Term) -> str:
    """The person's last word on a name."""
    return "hidden" if term.hidden else f"merged into {term.alias_of}" if term.alias_of else "taught"


def _taught(name: str) -> Term:
    name = " ".join(strip_controls(name).split())
    if len(name) > LONGEST_NAME or not any(map(str.isalnum, name)):
        raise EngramError(f"A name needs a letter or a digit, and at most {LONGEST_NAME} characters.")
    return Term(key=entity_key(name), name=name, taught=True)


def _appearances(passages: list[Passage], documents: dict[int, Document]) -> list[Appearance]:
    by_document = defaultdict(list)
    for passage in sorted(passages, key=lambda each: each.at):
        by_document[document_of(passage.id)].append(passage)
    appearances = [Appearance(documents[number], each) for number, each in by_document.items()]
    return sorted(appearances, key=lambda each: (-len(each.passages), -each.document.ended, each.document.id))


def _neighbours(
    entity: Candidate, company: list[list[str]], telling: dict[str, Candidate]
) -> list[Neighbour]:
    """One that is mentioned everywhere is a neighbour of nothing in particular."""
    shared = Counter(key for keys in company for key in keys if key != entity.key and key in telling)
    closest = heapq.nsmallest(
        _NEIGHBOURS, shared, key=lambda key: (-shared[key] / math.sqrt(10 + telling[key].mentions), key)
    )
    return [Neighbour(telling[key], shared[key]) for key in closest]
