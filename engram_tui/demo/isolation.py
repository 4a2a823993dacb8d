"""Keep this process, and those it starts, away from the person's own files."""

import os
import signal
import sys
from collections.abc import Iterator
from contextlib import chdir, contextmanager
from pathlib import Path

from engram_store.sources.agent import DEMO_VARIABLE


@contextmanager
def living_in(folder: Path) -> Iterator[None]:
    """Make `folder` the home of the user, of every agent and of engram."""
    places = {
        "HOME": folder,
        "USERPROFILE": folder,
        "ENGRAM_HOME": folder / ".engram",
        "CLAUDE_CONFIG_DIR": folder / ".claude",
        "CODEX_HOME": folder / ".codex",
        "GEMINI_CLI_HOME": folder,
        DEMO_VARIABLE: folder,
    }
    before = {name: os.environ[name] for name in places if name in os.environ}
    os.environ.update({name: str(place) for name, place in places.items()})
    try:
        with chdir(folder):
            yield
    finally:
        for name in places:
            del os.environ[name]
        os.environ.update(before)


@contextmanager
def leaving_on_signals() -> Iterator[None]:
    """A closed terminal or a `kill` unwinds the stack as quitting does, so that nothing stays behind."""
    endings = [each for each in signal.Signals if each.name in ("SIGHUP", "SIGTERM")]
    before = {each: signal.signal(each, lambda number, _: sys.exit(128 + number)) for each in endings}
    try:
        yield
    finally:
        for each, handler in before.items():
            signal.signal(each, handler)
