"""The base of every widget that reads memory, and the one way to do so off the UI thread."""

from __future__ import annotations

import asyncio
from collections import defaultdict
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor, wait
from functools import cached_property, partial
from inspect import isawaitable
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar, cast

from textual.geometry import Region
from textual.strip import Strip
from textual.widget import Widget
from textual.worker import WorkType

from engram_store.errors import EngramError
from engram_store.text.plain import strip_controls

if TYPE_CHECKING:
    from engram_store.memory import Memory
    from engram_tui.app import EngramApp
    from engram_tui.screens.shell import Shell

T = TypeVar("T")

_unfinished: set[Future[Any]] = set()


def finish_loads() -> None:
    """Wait for the work that outlasts a closed app, before its memory goes."""
    wait(_unfinished.copy())


def styles_beside(module_file: str, name: str = "") -> str:
    """The stylesheet that is named like the module, unless another name is given."""
    module = Path(module_file)
    return module.with_name(f"{name or module.stem}.tcss").read_text(encoding="utf-8")


def explained(error: Exception) -> str:
    if isinstance(error, EngramError):
        return str(error)
    return f"{type(error).__name__}: {error}\n`engram doctor` checks what is stored."


class Panel(Widget):
    @cached_property
    def shell(self) -> Shell:
        return cast("EngramApp", self.app).shell

    @property
    def memory(self) -> Memory:
        return self.shell.memory

    @property
    def project_id(self) -> str:
        """Of the project in view; empty for all."""
        return self.shell.project.id if self.shell.project else ""

    def render_lines(self, crop: Region) -> list[Strip]:
        """With no look of its own, it lets the screen show through: each layer drawn costs every frame."""
        return super().render_lines(crop) if self.styles.border or self.styles.background.a else []

    def load(
        self, work: Callable[[], T], show: Callable[[T], object] | None = None, channel: str = ""
    ) -> None:
        """Run `work` in a thread, then `show` its result on the UI thread.

        A later load on the same widget and channel takes this one's place, so an old result never
        replaces a newer one. If either function raises, `failed` is told.
        """
        fetch: WorkType[Any] = partial(self._fetch, work, show, self._lanes[channel])
        self.run_worker(fetch, group=f"load {channel}", description=channel or "load", exclusive=True)

    def failed(self, error: Exception) -> None:
        self.notify(strip_controls(explained(error)), severity="error", markup=False)

    def tell(self, message: str) -> None:
        self.notify(strip_controls(message), markup=False)

    def warn(self, message: str) -> None:
        self.notify(strip_controls(message), severity="warning", markup=False)

    @cached_property
    def _lanes(self) -> dict[str, ThreadPoolExecutor]:
        """With one thread a channel, work that is replaced while it waits never starts."""
        return defaultdict(partial(ThreadPoolExecutor, 1))

    async def _fetch(
        self, work: Callable[[], T], show: Callable[[T], object] | None, lane: ThreadPoolExecutor
    ) -> None:
        _unfinished.add(future := lane.submit(work))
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
