"""Notices changes to memory, be they from the app's own watcher or from any other process."""

from contextlib import ExitStack
from dataclasses import dataclass

from textual.content import Content
from textual.message import Message
from textual.signal import Signal

from engram_store.ingest.report import STAGES, Progress
from engram_tui.widgets.panel import Panel
from engram_tui.widgets.text import MUTED

_POLL_SECONDS = 0.5
_WORTH_SHOWING = {"sessions": 2 << 20, "notes": 20, "index": 20}  # less is over before it could be read
_STATES = {
    "watching": ("●", "$success", "watching"),
    "standby": ("●", "$success", "watching"),
    "fault": ("▲", "$warning", "not watching"),
}


@dataclass
class Heard(Message, bubble=False):
    """A word from the watcher: a state, progress or a fault."""

    state: str = ""
    progress: Progress | None = None
    fault: str = ""

    def can_replace(self, message: Message) -> bool:
        return isinstance(message, Heard) and bool(self.progress and message.progress)


class Live(Panel):
    DEFAULT_CSS = "Live { display: none; }"

    class Changed(Message):
        pass

    def __init__(self) -> None:
        super().__init__()
        self._watcher: ExitStack | None = None
        self._seen = self._fault = ""
        self._polling = False
        self.heard: Signal[Heard] = Signal(self, "heard")

    def poll_from(self, state: str) -> None:
        self._seen = state
        self.set_interval(_POLL_SECONDS, self._poll)

    def start(self) -> None:
        from engram_tui.ui.live import follow

        if self._watcher is None:
            self._watcher = ExitStack()
            self._watcher.enter_context(
                follow(
                    self.memory.home,
                    on_change=lambda report: None,
                    on_progress=lambda progress: self._hear(progress=progress),
                    on_state=lambda state: self._hear(state),
                    on_fault=lambda fault: self._hear("fault", fault=fault),
                )
            )

    def stop(self) -> None:
        if self._watcher:
            self._watcher.close()
        self._watcher = None
        self.shell.tab_bar.status = Content("")

    def on_unmount(self) -> None:
        self.stop()

    def failed(self, error: Exception) -> None:
        """The panes say what is wrong. A toast twice a second would not help."""
        self._polling = False

    def _hear(self, state: str = "", progress: Progress | None = None, fault: str = "") -> None:
        self.post_message(Heard(state, progress, fault))

    def on_heard(self, heard: Heard) -> None:
        if self._watcher is None:
            return
        self.heard.publish(heard)
        self._poll()
        if heard.fault and heard.fault != self._fault:
            self.warn(heard.fault)
        self._fault = heard.fault or self._fault
        if (progress := heard.progress) is None:
            mark, colour, word = _STATES[heard.state]
            self.shell.tab_bar.status = Content.assemble((mark, colour), " ", (word, MUTED))
        elif progress.total >= _WORTH_SHOWING.get(progress.stage, 1):
            words = f"{STAGES[progress.stage].split()[0].lower()} {progress.done / progress.total:.0%}"
            self.shell.tab_bar.status = Content.assemble(("◐", "$accent"), " ", (words, MUTED))

    def _poll(self) -> None:
        """Not while the view is loading: during a long ingest, no load would ever get to its end."""
        if not (self._polling or self.shell.stage.is_loading):
            self._polling = True
            self.load(lambda: self.memory.state, self._compare)

    def _compare(self, state: str) -> None:
        self._polling = False
        if state != self._seen:
            self._seen = state
            self.post_message(self.Changed())
