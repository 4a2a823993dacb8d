"""Notices changes to memory, be they from the app's own watcher or from any other process."""

from collections.abc import Callable
from contextlib import ExitStack
from dataclasses import dataclass

from textual.content import Content
from textual.message import Message
from textual.signal import Signal

from engram_store.ingest.report import STAGES, Progress
from engram_tui.widgets.bars import TabBar
from engram_tui.widgets.panel import Panel
from engram_tui.widgets.text import MUTED

_POLL_SECONDS = 0.5
_WORTH_SHOWING = {"sessions": 2 << 20, "notes": 20, "index": 20}  # smaller jobs end too quickly to show
_STATES = {
    "watching": ("●", "$success", "watching"),
    "standby": ("●", "$success", "watching"),
    "fault": ("▲", "$warning", "not watching"),
}


@dataclass
class WatcherUpdate(Message, bubble=False):
    """A state, progress or fault that the watcher reported."""

    state: str = ""
    progress: Progress | None = None
    fault: str = ""

    def can_replace(self, message: Message) -> bool:
        return isinstance(message, WatcherUpdate) and bool(self.progress and message.progress)


class Live(Panel):
    DEFAULT_CSS = "Live { display: none; }"

    class Changed(Message):
        pass

    def __init__(self, tab_bar: TabBar, is_loading: Callable[[], bool]) -> None:
        super().__init__()
        self._tab_bar = tab_bar
        self._is_loading = is_loading
        self._watcher: ExitStack | None = None
        self._seen = self._fault = ""
        self._polling = False
        self.updates: Signal[WatcherUpdate] = Signal(self, "updates")

    def poll_from(self, state: str) -> None:
        self._seen = state
        self.set_interval(_POLL_SECONDS, self._poll)

    def start(self) -> None:
        from engram_tui.ui.watcher import follow

        if self._watcher is None:
            self._watcher = ExitStack()
            self._watcher.enter_context(
                follow(
                    self.memory.home,
                    on_progress=lambda progress: self._post_update(progress=progress),
                    on_state=lambda state: self._post_update(state),
                    on_fault=lambda fault: self._post_update("fault", fault=fault),
                )
            )

    def stop(self) -> None:
        if self._watcher:
            self._watcher.close()
        self._watcher = None
        self._tab_bar.status = Content("")

    def on_unmount(self) -> None:
        self.stop()

    def failed(self, error: Exception) -> None:
        """The panes say what is wrong. A toast twice a second would not help."""
        self._polling = False

    def _post_update(self, state: str = "", progress: Progress | None = None, fault: str = "") -> None:
        self.post_message(WatcherUpdate(state, progress, fault))

    def on_watcher_update(self, update: WatcherUpdate) -> None:
        if self._watcher is None:
            return
        self.updates.publish(update)
        self._poll()
        if update.fault and update.fault != self._fault:
            self.warn(update.fault)
        self._fault = update.fault or self._fault
        if (progress := update.progress) is None:
            mark, colour, word = _STATES[update.state]
            self._tab_bar.status = Content.assemble((mark, colour), " ", (word, MUTED))
        elif progress.total >= _WORTH_SHOWING.get(progress.stage, 1):
            words = f"{STAGES[progress.stage].split()[0].lower()} {progress.done / progress.total:.0%}"
            self._tab_bar.status = Content.assemble(("◐", "$accent"), " ", (words, MUTED))

    def _poll(self) -> None:
        """Not while the view is loading: during a long ingest, no load would ever get to its end."""
        if not (self._polling or self._is_loading()):
            self._polling = True
            self.load(lambda: self.memory.state, self._compare)

    def _compare(self, state: str) -> None:
        self._polling = False
        if state != self._seen:
            self._seen = state
            self.post_message(self.Changed())
