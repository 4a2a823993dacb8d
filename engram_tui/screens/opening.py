"""What the app must know before its first view."""

from contextlib import suppress
from pathlib import Path

from msgspec import Struct

from engram_store.memory import Memory
from engram_store.model.records import Project


class Opening(Struct, frozen=True):
    state: str
    project: Project | None
    first_run: bool
    watch: bool


def read_opening(memory: Memory) -> Opening:
    settings, state, project = memory.settings, memory.state, None
    # Read here, alone: beside the panes' threads, each row would wait for the GIL.
    documents = memory.library.by_number()
    with suppress(OSError):  # the working directory may be gone
        project = memory.library.project_at(Path.cwd())
    first_run = settings.sessions.ingest is None and not documents
    return Opening(state, project, first_run, settings.app.watch)
