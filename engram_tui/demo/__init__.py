"""A sample history in a throw-away home."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from engram_store.home import Home
from engram_tui.demo.isolation import living_in


@contextmanager
def sample_home() -> Iterator[Home]:
    with TemporaryDirectory(prefix="engram-demo-") as folder, living_in(Path(folder).resolve()):
        yield Home.locate()
