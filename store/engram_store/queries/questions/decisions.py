"""engram decisions, engram decisions show, engram context"""

import time
from collections.abc import Iterator
from typing import Annotated, Any

from msgspec import Struct

from engram_store.decisions import describe
from engram_store.decisions.weight import weight, weight_label
from engram_store.library.documents import Library
from engram_store.model.decisions import Decision, Episode, RejectionWarning, RelevantDecisions
from engram_store.model.labels import counted, day, iso
from engram_store.model.periods import parse_period
from engram_store.queries.query import About, InProject, Limit, OfKind, Query
from engram_store.queries.rendering import Line, Remark, Row, Styled, Table, line
from engram_store.queries.scoped import ScopedMemory


class DecisionList(Struct, frozen=True):
    decisions: list[Decision]
    total: int
    library: Library  # for the names of their projects


class ListDecisions(Query[DecisionList], frozen=True):
    """What was decided, why, and what was turned down. With no command, lists the newest."""

    command = "decisions"
    browses = True

    session: Annotated[str | None, About("Only those of this session or note.")] = None
    project: InProject = None
    about: Annotated[str, About("Only those that name this.")] = ""
    since: Annotated[str | None, About("Such as 7d or 2026-05-01.")] = None
    limit: Limit = 30

    def run(self, memory: ScopedMemory) -> DecisionList:
        document = memory.library.find(self.session) if self.session else None
        narrowed = memory.narrowed(self.project, document=document)
        since = parse_period(self.since).start if self.since else 0
        found = narrowed.decisions(self.about, since, dismissed=True)
        return DecisionList(found[: self.limit or None], len(found), memory.library)

    def as_json(self, result: DecisionList) -> dict[str, Any]:
        decisions = [_decision_json(each, result.library) for each in result.decisions]
        return {"total": result.total, "decisions": decisions}

    def as_text(self, result: DecisionList, width: int) -> Iterator[Row]:
        now = time.time()
        rows = [
            (
                each.id,
                day(each.at),
                describe.project_name(each, result.library),
                weight_label(each, now),
                describe.status(each),
                describe.decision_line(each),
            )
            for each in result.decisions
        ]
        yield Table(rows, ("cyan", "dim", "", "dim", "dim"))
        if not result.total:
            yield Remark(
                "No decisions found. `engram ingest` finds them, and `engram decisions add` records one."
            )
        elif len(rows) < result.total:
            yield Remark(f"{len(rows)} of {result.total:,}; --limit 0 lists all.")


class EpisodeAnswer(Struct, frozen=True):
    episode: Episode
    library: Library


class ShowDecision(Query[EpisodeAnswer], frozen=True):
    """One decision with its causes, rejected options, outcomes and successors."""

    command = "decisions show"
    browses = True

    id: Annotated[str, About("A decision's id, or the start of it.", "ID")]

    def run(self, memory: ScopedMemory) -> EpisodeAnswer:
        return EpisodeAnswer(memory.episode(self.id), memory.library)

    def as_json(self, result: EpisodeAnswer) -> dict[str, Any]:
        return _episode_json(result.episode, result.library)

    def as_text(self, result: EpisodeAnswer, width: int) -> Iterator[Row]:
        return episode_lines(result.episode, result.library)


class ContextAnswer(Struct, frozen=True):
    context: RelevantDecisions
    library: Library


class DecisionContext(Query[ContextAnswer], frozen=True):
    """The past decisions that bear on a plan, and a warning if it was turned down before."""

    command = "context"
    tool = "engram_context"
    when_to_call = "Call this before choosing a library, design or convention, and before changing one."

    text: Annotated[
        str, About("The plan or question, in a sentence or two.", "TEXT", free_text=True, longest=100_000)
    ]
    project: InProject = None
    kind: OfKind = None
    budget: Annotated[int, About("About this many tokens; 0 means any.", least=0)] = 1500
    limit: Limit = 5

    def run(self, memory: ScopedMemory) -> ContextAnswer:
        narrowed = memory.narrowed(self.project, self.kind)
        return ContextAnswer(narrowed.decision_context(self.text, self.budget, self.limit), memory.library)

    def as_json(self, result: ContextAnswer) -> dict[str, Any]:
        context, library = result.context, result.library
        return {
            "decisions": [_episode_json(each, library) for each in context.episodes],
            "warnings": [_warning_json(each, library) for each in context.warnings],
            "left_out": context.left_out,
        }

    def as_text(self, result: ContextAnswer, width: int) -> Iterator[Row]:
        context, library = result.context, result.library
        for warning in context.warnings:
            yield line(Styled("Warning:", "yellow"), describe.warning_line(warning, library))
        for index, episode in enumerate(context.episodes):
            if index or context.warnings:
                yield Line()
            yield from episode_lines(episode, library)
        if context.left_out:
            yield Remark(f"No room for {counted(context.left_out, 'more decision')}. Raise the budget.")
        elif not context.episodes:
            yield Remark("No decision bears on this.")


def episode_lines(episode: Episode, library: Library) -> Iterator[Row]:
    decision = episode.decision
    facts = (
        day(decision.at),
        describe.project_name(decision, library),
        f"by {describe.speaker(decision)}",
        decision.category,
        describe.status(decision),
        f"{weight_label(decision)} (weight {weight(decision):.2f})",
    )
    yield line(Styled(decision.id, "cyan"), Styled(decision.chosen, "bold"), separator="  ")
    yield line(" " * 11, Styled(" · ".join(filter(None, facts)), "dim"))
    for label, text in describe.episode_details(episode):
        yield line(Styled(f"{label:>10}", "dim"), text, separator="  ")


def _source_json(decision: Decision, library: Library) -> dict[str, Any]:
    return {
        "session": decision.document if decision.kind == "session" else None,
        "document": decision.document or None,
        "ref": decision.ref or None,
        "project": describe.project_name(decision, library),
        "date": iso(decision.at),
    }


def _decision_json(decision: Decision, library: Library) -> dict[str, Any]:
    names = ("id", "chosen", "reason", "subject", "quote", "status", "confirmed", "stated_by", "signal")
    return {name: getattr(decision, name) for name in names} | {
        **_source_json(decision, library),
        "class": decision.category,
        "weight": float(f"{weight(decision):.4g}"),
        "rejected": [describe.option_text(each) for each in decision.rejected],
        "excerpts": [{"text": each.text, "ref": each.ref} for each in decision.excerpts],
        "concerns": [each.concern for each in decision.rejected],
        "outcomes": [
            {
                "kind": each.kind,
                "text": each.text,
                "date": iso(each.at),
                "ref": each.ref or None,
                "by": each.by,
            }
            for each in decision.outcomes
        ],
    }


def _episode_json(episode: Episode, library: Library) -> dict[str, Any]:
    around = {
        name.replace(" ", "_"): [
            {
                "id": each.decision.id,
                "chosen": each.decision.chosen,
                "evidence": each.evidence,
                "depth": each.depth,
            }
            for each in group
        ]
        for name, group in describe.relatives(episode).items()
    }
    restated = [_source_json(each, library) for each in episode.restatements]
    return _decision_json(episode.decision, library) | around | {"restated": restated}


def _warning_json(warning: RejectionWarning, library: Library) -> dict[str, Any]:
    decision = warning.decision
    words = {"rejected": warning.rejected, "reason": warning.reason, "chosen": decision.chosen}
    return {"id": decision.id, **words, "sure": warning.sure, **_source_json(decision, library)}
