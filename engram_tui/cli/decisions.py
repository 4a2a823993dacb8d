"""engram decisions"""

from typing import Annotated

import typer

from engram_store.errors import EngramError
from engram_store.memory import Memory
from engram_store.model.decisions import Counterfactual, Decision, Draft
from engram_store.model.records import Scope
from engram_store.queries.questions.decisions import ListDecisions, ShowDecision
from engram_tui.cli.options import (
    Json,
    ProjectName,
    Words,
    project_id,
    texts,
)
from engram_tui.cli.queries import add_command, add_default_command, print_answer

app = typer.Typer()
decisions = typer.Typer()
app.add_typer(decisions, name="decisions")

Id = Annotated[str, typer.Argument(metavar="ID", help="A decision's id, or the start of it.")]
Reason = Annotated[str | None, typer.Option("--reason", help="Why.")]
Subject = Annotated[str | None, typer.Option("--subject", help="What the decision is about.")]
Rejected = Annotated[
    list[str] | None, typer.Option("--rejected", help="An option turned down; may be repeated.")
]


add_default_command(decisions, ListDecisions)
add_command(decisions, ShowDecision)


@decisions.command()
def confirm(name: Id, json: Json = False) -> None:
    """Vouch for a decision. It gains weight, and agents are told of it."""
    with Memory() as memory:
        _report(memory, memory.decisions.editor.confirm(memory.decisions.get(name, Scope())), json)


@decisions.command()
def dismiss(name: Id, json: Json = False) -> None:
    """Say that this is no decision. `confirm` brings it back."""
    with Memory() as memory:
        _report(memory, memory.decisions.editor.dismiss(memory.decisions.get(name, Scope())), json)


@decisions.command()
def edit(
    name: Id,
    chosen: Annotated[str | None, typer.Option("--chosen", help="What was chosen.")] = None,
    reason: Reason = None,
    subject: Subject = None,
    rejected: Rejected = None,
    json: Json = False,
) -> None:
    """Put a decision in your own words, which also confirms it."""
    if (chosen, reason, subject, rejected) == (None,) * 4:
        raise EngramError("Nothing to change. Give --chosen, --reason, --subject or --rejected.")
    with Memory() as memory:
        decision = memory.decisions.get(name, Scope())
        _report(memory, memory.decisions.editor.edit(decision, chosen, reason, subject, rejected), json)


@decisions.command()
def add(
    words: Words = None,
    reason: Reason = None,
    subject: Subject = None,
    rejected: Rejected = None,
    project: ProjectName = None,
    supersedes: Annotated[
        list[str] | None, typer.Option("--supersedes", metavar="ID", help="What it replaces.")
    ] = None,
    json: Json = False,
) -> None:
    """Record a decision, for one project or for all. "X instead of Y, because Z" is taken apart."""
    from engram_store.decisions.rules.commitments import drafted

    if not words:
        raise EngramError(
            'Say what was decided, such as "Use SQLite instead of Redis, because it is enough".'
        )
    draft: Draft = drafted(next(texts(words)))
    draft.reason, draft.subject = reason or draft.reason, subject or draft.subject
    draft.rejected += tuple(map(Counterfactual, rejected or ()))
    with Memory() as memory:
        draft.project_id = project_id(memory, project)
        draft.supersedes = tuple(supersedes or ())
        _report(memory, memory.decisions.editor.add(draft)[0], json)


@decisions.command()
def outcome(name: Id, words: Words = None, json: Json = False) -> None:
    """Say what came of a decision. That marks it as used."""
    text = next(texts(words)) if words else ""
    with Memory() as memory:
        _report(
            memory, memory.decisions.editor.report(memory.decisions.get(name, Scope()), text, "person"), json
        )


def _report(memory: Memory, decision: Decision, json: bool) -> None:
    print_answer(memory, ShowDecision(decision.id), json)
