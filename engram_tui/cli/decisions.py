"""engram decisions, engram context"""

import time
from typing import Annotated

import typer

from engram_store.decisions import describe
from engram_store.decisions.weight import weight
from engram_store.errors import EngramError
from engram_store.library.documents import Library
from engram_store.memory import Memory
from engram_store.model.decisions import Context, Counterfactual, Decision, Draft, Episode
from engram_store.model.labels import counted, day
from engram_store.model.periods import parse_period
from engram_store.model.records import Scope
from engram_tui.cli.options import (
    FREE_TEXT,
    Batch,
    Json,
    Kind,
    Limit,
    ProjectName,
    Words,
    project_id,
    queries,
)
from engram_tui.cli.output import emit, say, style, table, warn
from engram_tui.present import decisions as shapes

app = typer.Typer()
decisions = typer.Typer()
app.add_typer(decisions, name="decisions")

Id = Annotated[str, typer.Argument(metavar="ID", help="A decision's id, or the start of it.")]
Reason = Annotated[str | None, typer.Option("--reason", help="Why.")]
Subject = Annotated[str | None, typer.Option("--subject", help="What the decision is about.")]
Rejected = Annotated[
    list[str] | None, typer.Option("--rejected", help="An option turned down; may be repeated.")
]


@decisions.callback(invoke_without_command=True)
def list_decisions(
    invocation: typer.Context,
    session: Annotated[
        str | None, typer.Option("--session", help="Only those of this session or note.")
    ] = None,
    project: ProjectName = None,
    about: Annotated[str, typer.Option("--about", help="Only those that name this.")] = "",
    since: Annotated[str | None, typer.Option("--since", help="Such as 7d or 2026-05-01.")] = None,
    limit: Limit = 30,
    json: Json = False,
) -> None:
    """What was decided, why, and what was turned down. With no command, lists the newest."""
    if invocation.invoked_subcommand:
        return
    with Memory() as memory:
        document = memory.library.find(session).id if session else None
        scope = Scope(project_id=project_id(memory, project) or None, document_id=document)
        found = memory.decisions.find(scope, about, parse_period(since).start if since else 0, dismissed=True)
        shown = found[: limit or None]
        if json:
            emit(total=len(found), decisions=[shapes.decision_json(each, memory.library) for each in shown])
        else:
            _print_list(shown, len(found), memory.library)


@decisions.command()
def show(name: Id, json: Json = False) -> None:
    """One decision with its causes, rejected options, outcomes and successors."""
    with Memory() as memory:
        _report(memory, memory.decisions.get(name, Scope()), json)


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
    from engram_store.decisions.rules.statements import drafted

    if not words:
        raise EngramError(
            'Say what was decided, such as "Use SQLite instead of Redis, because it is enough".'
        )
    draft: Draft = drafted(next(queries(words)))
    draft.reason, draft.subject = reason or draft.reason, subject or draft.subject
    draft.rejected += tuple(map(Counterfactual, rejected or ()))
    with Memory() as memory:
        draft.project_id, draft.supersedes = project_id(memory, project), tuple(supersedes or ())
        _report(memory, memory.decisions.editor.add(draft)[0], json)


@decisions.command()
def outcome(name: Id, words: Words = None, json: Json = False) -> None:
    """Say what came of a decision. That marks it as used."""
    text = next(queries(words)) if words else ""
    with Memory() as memory:
        _report(
            memory, memory.decisions.editor.report(memory.decisions.get(name, Scope()), text, "person"), json
        )


@app.command(context_settings=FREE_TEXT)
def context(
    words: Words = None,
    project: ProjectName = None,
    kind: Kind = None,
    budget: Annotated[
        int, typer.Option("--budget", min=0, help="About this many tokens; 0 means any.")
    ] = 1500,
    limit: Limit = 5,
    batch: Batch = False,
    json: Json = False,
) -> None:
    """The decisions that bear on a plan or question, and a warning if it was turned down before."""
    with Memory() as memory:
        library, scope = memory.library, memory.scope(kind, project_id(memory, project))
        for text in queries(words, batch):
            answer = memory.decisions.context(text, scope, budget, limit)
            _emit_context(answer, library) if json or batch else _print_context(answer, library)


def _report(memory: Memory, decision: Decision, json: bool) -> None:
    episode = memory.decisions.episode(decision, Scope())
    emit(**shapes.episode_json(episode, memory.library)) if json else _print_episode(episode, memory.library)


def _print_list(shown: list[Decision], total: int, library: Library) -> None:
    now = time.time()
    rows = [
        (
            *(each.id, day(each.at), describe.project_name(each, library)),
            *(f"{weight(each, now):.2f}", describe.status(each), describe.decision_line(each)),
        )
        for each in shown
    ]
    table(rows, ("cyan", "dim", "", "dim", "dim"))
    if not total:
        warn("No decisions found. `engram ingest` finds them, and `engram decisions add` records one.")
    elif total > len(shown):
        warn(f"{len(shown)} of {total:,}. --limit 0 shows all.")


def _print_episode(episode: Episode, library: Library) -> None:
    decision = episode.decision
    about = (day(decision.at), describe.project_name(decision, library), f"by {describe.speaker(decision)}")
    standing = (decision.category, describe.status(decision), f"weight {weight(decision):.2f}")
    say(style(decision.id, "cyan"), style(decision.chosen, "bold"), separator="  ")
    say(" " * 11, style(" · ".join(filter(None, about + standing)), "dim"))
    for label, text in describe.episode_details(episode):
        say(style(f"{label:>10}", "dim"), text, separator="  ")


def _emit_context(answer: Context, library: Library) -> None:
    emit(
        decisions=[shapes.episode_json(each, library) for each in answer.episodes],
        warnings=[shapes.caution_json(each, library) for each in answer.warnings],
        left_out=answer.left_out,
    )


def _print_context(answer: Context, library: Library) -> None:
    for warning in answer.warnings:
        say(style("Warning:", "yellow"), describe.warning_line(warning, library))
    for index, episode in enumerate(answer.episodes):
        if index or answer.warnings:
            say()
        _print_episode(episode, library)
    if answer.left_out:
        warn(f"No room for {counted(answer.left_out, 'more decision')}. Raise --budget.")
    elif not answer.episodes:
        warn("No decision bears on this.")
