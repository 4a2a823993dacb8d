"""The progress bar of an ingest."""

import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from functools import cache

from engram_store.ingest.report import STAGES, OnProgress, Progress, quietly


@contextmanager
def progress_bar() -> Iterator[OnProgress]:
    """Shown only on a terminal, and only once there is work to show."""
    with ExitStack() as stack:
        bar = cache(lambda: stack.enter_context(_rich_bar()))
        yield (lambda progress: bar()(progress)) if sys.stderr.isatty() else quietly


@contextmanager
def _rich_bar() -> Iterator[OnProgress]:
    from rich import progress as rich
    from rich.console import Console

    columns = (rich.SpinnerColumn(), "{task.description}", rich.BarColumn(), rich.TaskProgressColumn())
    with rich.Progress(
        *columns, rich.TimeElapsedColumn(), console=Console(stderr=True), transient=True
    ) as bar:
        task = bar.add_task("", total=None)

        def show(progress: Progress) -> None:
            bar.tasks[0].total = progress.total or None
            bar.update(task, description=STAGES[progress.stage], completed=progress.done)

        yield show
