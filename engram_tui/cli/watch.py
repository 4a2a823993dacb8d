"""engram watch"""

import os
import signal
import sys
import threading
import time
from contextlib import suppress
from typing import Annotated

import typer
from msgspec.structs import asdict

from engram_store.ingest.report import Report, quietly
from engram_store.memory import Memory
from engram_tui.cli.ingest import described, warn_of_skip
from engram_tui.cli.output import emit, say, style, warn

app = typer.Typer()

_GRACE_SECONDS = 1.5
_STATES = {
    "watching": "Watching for new sessions and notes. Press ctrl+c to stop.",
    "standby": "Another watcher is running. This one takes over when that one ends.",
}


@app.command()
def watch(
    json: Annotated[bool, typer.Option("--json", help="Print one JSON object for each event.")] = False,
    attached: Annotated[bool, typer.Option("--attached", hidden=True, help="End when stdin closes.")] = False,
) -> None:
    """Keep reading sessions and notes as they change."""
    from engram_store.ingest.watch import Listener, Watcher

    states: list[str] = []

    def announce(state: str) -> None:
        if states[-1:] != [state]:
            states[:] = [state]
            warn(_STATES[state])

    if json:
        listener = Listener(
            lambda progress: emit(event="progress", **asdict(progress)),
            lambda report: emit(event="report", **asdict(report)),
            lambda state: emit(event="state", state=state),
            lambda error: emit(event="fault", message=str(error)),
        )
    else:
        listener = Listener(quietly, _log, announce, lambda error: warn(f"engram: {error}"))
    with Memory() as memory:
        if memory.settings.sessions.ingest is None:
            warn("Only notes are followed until you agree to sessions being read: run `engram ingest` once.")
        stop = _stop_signal(attached)
        Watcher(memory.home, memory.ingest, lambda: memory.settings, listener, stop).run(
            lambda: _embed(memory, stop)
        )


def _embed(memory: Memory, stop: threading.Event) -> None:
    if memory.settings.semantic.enabled:
        memory.semantic.catch_up(lambda done, total: None, stop.is_set)


def _log(report: Report) -> None:
    for skip in report.skipped:
        warn_of_skip(skip)
    for name, tally in (("Sessions", report.sessions), ("Notes", report.notes)):
        tally.unchanged = 0
        if any(asdict(tally).values()):
            say(style(time.strftime("%X"), "dim"), f"{name}: {described(tally)}")
            sys.stdout.flush()


def _stop_signal(attached: bool) -> threading.Event:
    """Set on a signal, or when whoever started this has gone."""
    stop, parent = threading.Event(), os.getppid()
    for name in ("SIGINT", "SIGTERM", "SIGHUP"):
        if hasattr(signal, name):
            signal.signal(getattr(signal, name), lambda *_: stop.set())

    def exit_with_parent() -> None:
        while os.getppid() == parent and not stop.wait(0.5):
            continue
        stop.set()
        # A long ingest is not waited for: it is safe to cut short at any moment.
        time.sleep(_GRACE_SECONDS)
        os._exit(0)

    def stop_at_end_of_input() -> None:
        with suppress(OSError):
            while os.read(0, 1024):
                continue
        stop.set()

    for guard in (exit_with_parent, stop_at_end_of_input) if attached else (exit_with_parent,):
        threading.Thread(target=guard, daemon=True).start()
    return stop
