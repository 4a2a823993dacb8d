"""Read decisions. All but `episode` and `context` need only the archive."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager
from functools import cached_property, lru_cache
from typing import TYPE_CHECKING

from msgspec.structs import replace

from engram_store.archive import Archive
from engram_store.decisions.corrections import with_id
from engram_store.library.authored import AuthoredRecords
from engram_store.library.documents import Library
from engram_store.model.decisions import Decision, Episode, RejectionWarning, RelevantDecisions, Speaker
from engram_store.model.records import Scope

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray

    from engram_store.decisions.editor import Editor
    from engram_store.graph import Graph
    from engram_store.recall.semantic import Semantic

_MOST_EMBEDDED = 500  # the newest; older ones are still found by their words
_WEIGHED = 1000  # so many of the newest decisions, and so many that share most words with a text
LONGEST_TEXT = 20_000  # characters of a text that are compared with decisions


class Decisions:
    def __init__(
        self,
        archive: Archive,
        library: Library,
        authored: AuthoredRecords,
        write_lock: Callable[[], AbstractContextManager[None]],
        graph: Callable[[], Graph],
        semantic: Callable[[], Semantic | None],
    ) -> None:
        """Leaving `write_lock` links decisions again. `semantic` gives None while `[semantic]` is off."""
        self._archive = archive
        self._library = library
        self._authored = authored
        self._write_lock = write_lock
        self._semantic = semantic
        self._graph = graph
        self._vectors: dict[str, NDArray[np.float32]] = {}
        self._shown = lru_cache(2)(self._read)

    @cached_property
    def editor(self) -> Editor:
        from engram_store.decisions.editor import Editor

        stored = lru_cache(1)(lambda state: self._archive.decisions.all())
        return Editor(self._library, self._authored, self._write_lock, lambda: stored(self._archive.state))

    def find(
        self,
        scope: Scope,
        about: str = "",
        since: float = 0,
        stated_by: Speaker | None = None,
        dismissed: bool = False,
    ) -> list[Decision]:
        """Newest first, each once however often it was restated. `about` is an entity or a subject."""
        distinct = _distinct(self._visible(scope), dismissed)
        found = [each for each in distinct if each.at >= since and stated_by in (None, each.stated_by)]
        return _about(about, found) if about else found

    def standing(self, scope: Scope, since: float = 0) -> list[Decision]:
        """What an agent may be told unasked: still in force, and stated or confirmed by the person."""
        from engram_store.decisions.weight import weight

        held = [each for each in self.find(scope) if each.status == "active" and each.is_the_persons]
        recent = [each for each in held if max((each.at, *each.reinforced)) >= since]
        return sorted(recent, key=weight, reverse=True)

    def get(self, name: str, scope: Scope) -> Decision:
        """By its id or a unique start of it."""
        return with_id(name, self._visible(scope))

    def episode(self, decision: Decision, scope: Scope) -> Episode:
        return self._episodes([decision], scope)[0]

    def warnings(self, text: str, scope: Scope) -> list[RejectionWarning]:
        """Where the text proposes what was turned down before, the likeliest first."""
        from engram_store.decisions.warnings import rejection_warnings

        return rejection_warnings(text[:LONGEST_TEXT], self._candidates(text[:LONGEST_TEXT], scope))

    def context(self, text: str, scope: Scope, budget: int = 1500, limit: int = 5) -> RelevantDecisions:
        """The nearest decisions with their episodes, and warnings, in about `budget` tokens; 0 is any."""
        from engram_store.decisions.context import nearest, within_budget
        from engram_store.decisions.warnings import rejection_warnings

        text = text[:LONGEST_TEXT]
        decisions = self._candidates(text, scope)
        warnings = rejection_warnings(text, decisions)
        near = [each.decision for each in warnings] + nearest(
            text, decisions, self._similarity(text, decisions)
        )
        distinct = list({each.id: each for each in near}.values())
        return within_budget(self._episodes(distinct[: limit or None], scope), warnings, budget)

    def _candidates(self, text: str, scope: Scope) -> list[Decision]:
        """Like `find`, but of many decisions only those that may bear on the text."""
        from engram_store.decisions.context import words_of

        return _distinct(self._with_keys(words_of(text), scope, _WEIGHED))

    def _similarity(self, text: str, decisions: list[Decision]) -> Sequence[float]:
        """Nothing unless `[semantic]` is on. Each decision is embedded once for as long as this lives."""
        semantic = self._semantic()
        if not decisions or not semantic or not semantic.enabled:
            return ()
        lines = [f"{each.subject} {each.chosen}. {each.reason}" for each in decisions[:_MOST_EMBEDDED]]
        new = [line for line in dict.fromkeys(lines) if line not in self._vectors]
        asked, *vectors = semantic.embed([text, *new])
        self._vectors.update(zip(new, vectors, strict=True))
        return [float(self._vectors[line] @ asked) for line in lines]

    def _episodes(self, decisions: list[Decision], scope: Scope) -> list[Episode]:
        from engram_store.decisions.context import episode_of
        from engram_store.graph.decisions import ancestry

        caused = [each.id for each in decisions if any(tie.relation == "CAUSED_BY" for tie in each.ties)]
        causes = ancestry(self._graph(), caused) if caused else {}
        keys = {key for each in decisions for key in (each.id, each.subject_key)}
        keys.update(tie.other for each in decisions for tie in each.ties)
        keys.update(cause for direct in causes.values() for cause, _ in direct)
        relatives = self._with_keys(frozenset(keys), scope) if decisions else []
        whole = {each.id: each for each in relatives}  # with what their restatements add
        return [episode_of(whole.get(each.id, each), relatives, causes) for each in decisions]

    def _visible(self, scope: Scope) -> list[Decision]:
        return self._shown(self._archive.state, scope)

    def _read(self, state: str, scope: Scope) -> list[Decision]:
        """`state` keys the cache to one state of the archive."""
        stored, document_id = self._archive.decisions, scope.document_id
        return _admitted(stored.of(document_id) if document_id else stored.all(scope.project_id), scope)

    def _with_keys(self, keys: frozenset[str], scope: Scope, limit: int = -1) -> list[Decision]:
        if scope.document_id:
            return self._visible(scope)
        return _admitted(self._archive.decisions.with_keys(keys, scope, limit), scope)


def _admitted(stored: list[Decision], scope: Scope) -> list[Decision]:
    """Every read goes through here, so nothing outside the scope is named or quoted."""
    visible = [each for each in stored if scope.admits_record(each.kind, each.project_id, each.document)]
    restatements: dict[str, list[Decision]] = defaultdict(list)
    for each in reversed(visible):
        if each.restates:
            restatements[each.restates].append(each)
    return [_completed(each, restatements[each.id]) if each.id in restatements else each for each in visible]


def _distinct(visible: list[Decision], dismissed: bool = False) -> list[Decision]:
    """A restatement stands only where its original is not shown."""
    shown = {each.id: each for each in visible if dismissed or each.status != "dismissed"}
    return [each for each in shown.values() if each.restates not in shown]


def _completed(decision: Decision, restatements: list[Decision]) -> Decision:
    """With its restatements' outcomes, and the reason or rejected options that only they give."""
    outcomes = (outcome for each in (decision, *restatements) for outcome in each.outcomes)
    decision = replace(decision, outcomes=tuple(dict.fromkeys(outcomes)))
    for again in () if decision.confirmed else restatements:
        if not decision.reason:
            decision.reason, decision.grounds = again.reason, again.grounds
        if not decision.rejected and decision.status == "active":
            decision.rejected, decision.contra = again.rejected, again.contra
    return decision


def _about(name: str, decisions: list[Decision]) -> list[Decision]:
    from engram_store.decisions.stems import split_humps, stems

    spellings = [set(words) for words in (stems(name), stems(split_humps(name))) if words]
    return [
        each
        for each in decisions
        if any(
            words.issubset(each.pro + each.topic + each.grounds + sum(each.contra, ())) for words in spellings
        )
    ]
