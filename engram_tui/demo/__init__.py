"""A sample history in a throw-away home."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from datetime import datetime
from pathlib import Path
from tempfile import TemporaryDirectory

from engram_store.home import Home
from engram_store.memory import Memory
from engram_tui.demo.history import PROJECTS, fill
from engram_tui.demo.isolation import leaving_on_signals, living_in


@contextmanager
def sample_home(now: datetime | None = None, projects: Sequence[str] = PROJECTS) -> Iterator[Home]:
    """The history ends `now`. Within the block, this process lives in the sample's home folder."""
    with leaving_on_signals(), TemporaryDirectory(prefix="engram-demo-") as name:
        folder = Path(name).resolve()
        with living_in(folder):
            with Memory() as memory:
                fill(memory, folder, now or datetime.now(), projects)
            yield Home.locate()
