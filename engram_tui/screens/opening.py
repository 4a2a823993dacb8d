"""What the app must know before its first view, and what can wait until that is up."""

from contextlib import suppress
from pathlib import Path

from msgspec import Struct

from engram_store.memory import Memory
from engram_store.model.records import Project
from engram_tui.ui import navigation as go

SETTLING_SECONDS = 0.7  # the overview has the cores to itself for this long


class Opening(Struct, frozen=True):
    state: str
    project: Project | None
    first_run: bool
    watch: bool


def read_opening(memory: Memory) -> Opening:
    settings, state, project = memory.settings, memory.state, None
    with suppress(OSError):  # the working directory may be gone
        project = memory.library.project_at(Path.cwd())
    first_run = settings.sessions.ingest is None and not memory.library.by_number()
    return Opening(state, project, first_run, settings.app.watch)


def warm_up(memory: Memory) -> None:
    """Import the way from a search to a session before it is taken, and file what a killed chat left."""
    for path in (go.TABS["sessions"], go.READERS["session"]):
        with suppress(Exception):  # a fault shows when the view is opened
            go.imported(path)
    with suppress(ImportError):
        go.imported("llm.chat.consolidation:catch_up")(memory)
