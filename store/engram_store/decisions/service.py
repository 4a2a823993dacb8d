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
        self._shown = lru_cache(4)(self._admitted)
        self._cached: tuple[str, list[Decision]] = ("", [])

    @cached_property
    def editor(self) -> Editor:
        from engram_store.decisions.editor import Editor

        return Editor(self._library, self._authored, self._write_lock, self._all)

    def find(
        self,
        scope: Scope,
        about: str = "",
        since: float = 0,
        stated_by: Speaker | None = None,
        dismissed: bool = False,
    ) -> list[Decision]:
        """Newest first, each once however often it was restated. `about` is an entity or a subject."""
        visible = self._visible(scope, dismissed)
        shown = {each.id for each in visible}
        found = [
            each
            for each in visible
            if each.restates not in shown and each.at >= since and stated_by in (None, each.stated_by)
        ]
        return _about(about, found) if about else found

    def standing(self, scope: Scope, since: float = 0) -> list[Decision]:
        """What an agent may be told unasked: still in force, and stated or confirmed by the person."""
        from engram_store.decisions.weight import weight

        held = [each for each in self.find(scope) if each.status == "active" and each.is_the_persons]
        recent = [each for each in held if max((each.at, *each.reinforced)) >= since]
        return sorted(recent, key=weight, reverse=True)

    def get(self, name: str, scope: Scope) -> Decision:
        """By its id or a unique start of it."""
        return with_id(name, self._visible(scope, True))

    def episode(self, decision: Decision, scope: Scope) -> Episode:
        return self._episodes([decision], scope)[0]

    def warnings(self, text: str, scope: Scope) -> list[RejectionWarning]:
        """Where the text proposes what was turned down before, the likeliest first."""
        from engram_store.decisions.warnings import rejection_warnings

        return rejection_warnings(text[:LONGEST_TEXT], self.find(scope))

    def context(self, text: str, scope: Scope, budget: int = 1500, limit: int = 5) -> RelevantDecisions:
        """The nearest decisions with their episodes, and warnings, in about `budget` tokens; 0 is any."""
        from engram_store.decisions.context import nearest, within_budget

        text, decisions = text[:LONGEST_TEXT], self.find(scope)
        warnings = self.warnings(text, scope)
        near = [each.decision for each in warnings] + nearest(
            text, decisions, self._similarity(text, decisions)
        )
        distinct = list({each.id: each for each in near}.values())
        return within_budget(self._episodes(distinct[: limit or None], scope), warnings, budget)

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
        visible = self._visible(scope, True)
        return [episode_of(each, visible, causes) for each in decisions]

    def _visible(self, scope: Scope, dismissed: bool) -> list[Decision]:
        """Every read goes through here, so nothing outside the scope is named or quoted."""
        shown = self._shown(self._archive.state, scope)
        return shown if dismissed else [each for each in shown if each.status != "dismissed"]

    def _admitted(self, state: str, scope: Scope) -> list[Decision]:
        """`state` keys the cache to one state of the archive."""
        stored = self._archive.decisions.of(scope.document_id) if scope.document_id else self._all()
        visible = [each for each in stored if scope.admits_record(each.kind, each.project_id, each.document)]
        restatements: dict[str, list[Decision]] = defaultdict(list)
        for each in reversed(visible):
            if each.restates:
                restatements[each.restates].append(each)
        return [
            _completed(each, restatements[each.id]) if each.id in restatements else each for each in visible
        ]

    def _all(self) -> list[Decision]:
        cached = self._cached
        if cached[0] != (state := self._archive.state):
            cached = self._cached = state, self._archive.decisions.all()
        return cached[1]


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
