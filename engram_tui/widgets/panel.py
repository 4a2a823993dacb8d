"""The base of every widget that reads memory, and the one way to do so off the UI thread."""

from __future__ import annotations

import asyncio
from collections import defaultdict
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor, wait
from functools import cached_property, partial
from inspect import isawaitable
from pathlib import Path
from typing import TYPE_CHECKING, Any, Protocol, TypeVar, cast

from textual.geometry import Region
from textual.strip import Strip
from textual.widget import Widget
from textual.worker import WorkType

from engram_store.errors import EngramError
from engram_store.text.plain import strip_controls

if TYPE_CHECKING:
    from engram_store.memory import Memory
    from engram_store.model.records import Project

T = TypeVar("T")

_unfinished: set[Future[Any]] = set()


def finish_loads() -> None:
    """Wait for background loads to end, so that Memory can be closed after the app."""
    wait(_unfinished.copy())


def styles_beside(module_file: str, name: str = "") -> str:
    """The stylesheet that is named like the module, unless another name is given."""
    module = Path(module_file)
    return module.with_name(f"{name or module.stem}.tcss").read_text(encoding="utf-8")


def explained(error: Exception) -> str:
    if isinstance(error, EngramError):
        return str(error)
    return f"{type(error).__name__}: {error}\n`engram doctor` checks what is stored."


class Host(Protocol):
    """What a widget may know of the screen that holds it."""

    project: Project | None

    @property
    def memory(self) -> Memory: ...

    def choose_project(self, project: Project | None) -> None: ...


class Panel(Widget):
    @cached_property
    def host(self) -> Host:
        return cast(Host, self.app.screen_stack[0])

    @property
    def memory(self) -> Memory:
        return self.host.memory

    @property
    def project_id(self) -> str:
        """The id of the project in view, or empty for all projects."""
        return self.host.project.id if self.host.project else ""

    def on_unmount(self) -> None:
        """Let the threads end once their work is done. An executor that nothing refers to shuts down."""
        self._executors.clear()

    def render_lines(self, crop: Region) -> list[Strip]:
        """Draw nothing without a border or background, since every drawn layer slows each frame."""
        return super().render_lines(crop) if self.styles.border or self.styles.background.a else []

    def load(
        self, work: Callable[[], T], show: Callable[[T], object] | None = None, channel: str = ""
    ) -> None:
        """Run `work` in a thread, then `show` its result on the UI thread.

        A later load on the same widget and channel takes this one's place, so an old result never
        replaces a newer one. If either function raises, `failed` is told.
        """
        fetch: WorkType[Any] = partial(self._fetch, work, show, self._executors[channel])
        self.run_worker(fetch, group=f"load {channel}", description=channel or "load", exclusive=True)

    def failed(self, error: Exception) -> None:
        self.notify(strip_controls(explained(error)), severity="error", markup=False)

    def tell(self, message: str) -> None:
        self.notify(strip_controls(message), markup=False)

    def warn(self, message: str) -> None:
        self.notify(strip_controls(message), severity="warning", markup=False)

    @cached_property
    def _executors(self) -> dict[str, ThreadPoolExecutor]:
        """One thread for each channel, so that queued work can be cancelled before it starts."""
        return defaultdict(partial(ThreadPoolExecutor, 1))

    async def _fetch(
        self, work: Callable[[], T], show: Callable[[T], object] | None, executor: ThreadPoolExecutor
    ) -> None:
        _unfinished.add(future := executor.submit(work))
        future.add_done_callback(_unfinished.discard)
        try:
            result = await asyncio.wrap_future(future)
            self._loaded()
            if show and isawaitable(shown := show(result)):
                await shown
        except Exception as error:
            self.log.error(error)
            self.failed(error)

    def _loaded(self) -> None:
        """Called when a result has come, before it is shown."""
