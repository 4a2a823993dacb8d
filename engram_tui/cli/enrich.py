"""engram enrich"""

from __future__ import annotations

import asyncio
import sys
from typing import TYPE_CHECKING, Annotated

import typer

from engram_store.errors import EngramError
from engram_store.memory import Memory
from engram_store.model.labels import counted
from engram_tui.cli.options import Json, Kind, ProjectName, Yes, confirm, project_id
from engram_tui.cli.output import emit, say, warn

if TYPE_CHECKING:
    from engram_tui.llm.enrich.cached_model import CachedModel
    from engram_tui.llm.enrich.run import Enrichment, Job

app = typer.Typer()


@app.command()
def enrich(
    project: ProjectName = None,
    kind: Kind = None,
    only: Annotated[
        list[str] | None, typer.Option(metavar="JOB", help="Only this job, such as summaries.")
    ] = None,
    budget: Annotated[int, typer.Option(min=0, metavar="TOKENS", help="Stop before spending more.")] = 0,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Show the estimate and send nothing.")] = False,
    yes: Yes = False,
    json: Json = False,
) -> None:
    """Have a model summarise sessions, find decisions and write up the wiki's concepts.

    Shows an estimate and asks first. Stop it at any time: the next run goes on from there.
    """
    from engram_tui.llm.enrich.cached_model import CachedModel
    from engram_tui.llm.enrich.run import Enrichment

    with Memory() as memory, memory.home.lock("enrich", timeout=0):
        model = None if dry_run else CachedModel(memory, budget)
        work = Enrichment(memory, _jobs(memory, only), memory.scope(kind, project_id(memory, project)))
        estimate = _estimate(work)
        _announce(estimate, memory)
        if model and any(work.plan.values()):
            confirm(_question(model, budget, sum(job["tokens"] for job in estimate.values())), yes)
            _run(work, model)
    _report(work, (model.input_tokens, model.output_tokens) if model else (0, 0), json)
    raise typer.Exit(work.report.broken)


def _jobs(memory: Memory, only: list[str] | None) -> dict[str, Job]:
    from engram_tui.llm.enrich.jobs import JOBS

    if unknown := set(only or ()) - set(JOBS):
        raise EngramError(f"There is no job {min(unknown)!r}. The jobs are {', '.join(JOBS)}.")
    return {name: job(memory) for name, job in JOBS.items() if not only or name in only}


def _estimate(work: Enrichment) -> dict[str, dict[str, int]]:
    return {
        name: {"tasks": len(tasks), "tokens": sum(task.tokens for task in tasks)}
        for name, tasks in work.plan.items()
    }


def _announce(estimate: dict[str, dict[str, int]], memory: Memory) -> None:
    if memory.settings.sessions.retrieval is False:
        warn("sessions.retrieval is off, so only notes are sent.")
    for name, job in estimate.items():
        to_do = f"{counted(job['tasks'], 'task')}, about {job['tokens']:,} tokens"
        warn(f"{name}: {to_do if job['tasks'] else 'nothing to do'}")


def _question(model: CachedModel, budget: int, estimate: int) -> str:
    limit = f"at most {budget:,}" if budget else f"about {estimate:,}"
    names = [model.cheap.name] if model.cheap.name != model.strong.name else []
    payer = f", from {model.strong.quota}" if model.strong.quota else ""
    return f"Spend {limit} tokens on {' and '.join([*names, str(model.strong)])}{payer}?"


def _run(work: Enrichment, model: CachedModel) -> None:
    from rich.console import Console
    from rich.progress import Progress

    with Progress(console=Console(stderr=True), transient=True, disable=not sys.stderr.isatty()) as bar:
        task = bar.add_task("Enriching", total=sum(map(len, work.plan.values())))

        def advance() -> None:
            bar.update(task, advance=1, description=f"{model.input_tokens + model.output_tokens:,} tokens")

        try:
            asyncio.run(work.run(model, advance))
        except KeyboardInterrupt:
            work.report.stopped = "Stopped."


def _report(work: Enrichment, tokens: tuple[int, int], json: bool) -> None:
    report, (sent, received) = work.report, tokens
    left = sum(map(len, work.plan.values())) - report.done
    for problem in filter(None, (*report.failures, report.stopped)):
        warn(problem)
    if json:
        emit(
            estimate=_estimate(work),
            made=dict(report.made),
            tokens={"input": sent, "output": received},
            left=left,
            failures=report.failures,
            stopped=report.stopped,
        )
    elif report.made:
        say(", ".join(f"{name.capitalize()}: {count:,}" for name, count in report.made.items()))
        say(f"Tokens: {sent:,} in, {received:,} out")
        if left:
            say(f"{counted(left, 'task')} left. `engram enrich` goes on from here.")
