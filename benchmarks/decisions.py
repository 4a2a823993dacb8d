"""How well and how fast decisions are found with no model, against the memory in ENGRAM_HOME.

python benchmarks/decisions.py quality LABELS.json
python benchmarks/decisions.py speed
"""

import re
import time
from collections.abc import Callable
from functools import partial
from itertools import cycle, islice
from pathlib import Path

import typer
from msgspec import Struct
from msgspec.json import decode
from msgspec.structs import replace

from engram_store.decisions.finder import DecisionFinder
from engram_store.decisions.linking import link
from engram_store.memory import Memory
from engram_store.model.decisions import Decision
from engram_store.model.records import Event, Scope

LINKED = 2000

app = typer.Typer()


class Label(Struct):
    """A found decision is this one if its quote holds an anchor.

    `proposal` renews a rejected option, and `chosen` rewords the choice, so it must not warn.
    """

    session: str
    anchors: list[str]
    proposal: str | None = None
    chosen: str | None = None


class Labels(Struct):
    sessions: list[str]
    decisions: list[Label]
    harmless: list[str]


@app.command()
def quality(file: Path) -> None:
    labels = decode(file.read_bytes(), type=Labels)
    with Memory() as memory:
        found = [each for each in memory.decisions.find(Scope()) if each.document in labels.sessions]
        warnings = partial(memory.decisions.warnings, scope=Scope())
        renewed = [(each.session, warnings(each.proposal)) for each in labels.decisions if each.proposal]
        alarms = sum(bool(warnings(plan)) for plan in labels.harmless)
        rewordings = [bool(warnings(each.chosen)) for each in labels.decisions if each.chosen]
    right = _matched(found, labels.decisions)
    warned = sum(any(each.decision.document == session for each in given) for session, given in renewed)
    for name, count, total in (
        ("precision", right, len(found)),
        ("recall", right, len(labels.decisions)),
        ("warned", warned, len(renewed)),
        ("false alarms", alarms, len(labels.harmless)),
        ("rewordings", sum(rewordings), len(rewordings)),
    ):
        print(f"{name:13}{count / max(total, 1):4.0%}  {count} of {total}")


@app.command()
def speed() -> None:
    with Memory() as memory:
        sessions = [memory.library.events(each) for each in memory.library.documents("session")]
        decisions = memory.decisions.find(Scope())[::-1]
        warning = _cpu(lambda: memory.decisions.warnings("Put the job queue on Redis", Scope()))
    prompts = sum(event.kind == "prompt" for events in sessions for event in events)
    print(f"finding  {_cpu(lambda: list(map(_find, sessions))):5.0f} ms for {prompts:,} prompts")
    many = [
        _unlinked(each, number, len(decisions))
        for number, each in enumerate(islice(cycle(decisions), LINKED))
    ]
    print(
        f"linking  {_cpu(lambda: link([replace(each) for each in many])):5.0f} ms for {len(many):,} decisions"
    )
    print(f"warning  {warning:5.1f} ms among {len(decisions):,} decisions")


def _matched(found: list[Decision], labels: list[Label]) -> int:
    left = list(labels)
    for decision in found:
        own = (label for label in left if label.session == decision.document)
        quote = _plain(decision.quote)
        if label := next((each for each in own if any(_plain(a) in quote for a in each.anchors)), None):
            left.remove(label)
    return len(labels) - len(left)


def _plain(text: str) -> str:
    return re.sub(r"\W+", " ", text).lower().strip()


def _find(events: list[Event]) -> int:
    finder = DecisionFinder("session")
    for event in events:
        finder.add(event)
    return len(finder.findings())


def _unlinked(decision: Decision, number: int, distinct: int) -> Decision:
    """Each round of copies gets projects of its own, or it would only restate the first."""
    project = f"{decision.project_id} {number // distinct}"
    return replace(decision, id=str(number), project_id=project, ties=(), status="active")


def _cpu(work: Callable[[], object]) -> float:
    """Milliseconds, the best of five."""
    times = []
    for _ in range(5):
        start = time.process_time()
        work()
        times.append(time.process_time() - start)
    return 1000 * min(times)


if __name__ == "__main__":
    app()
