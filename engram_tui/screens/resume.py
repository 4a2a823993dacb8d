"""Resume a session from the app, or offer a hand-over summary in its place."""

from functools import partial

from textual.app import ComposeResult
from textual.widgets import Static

from engram_store.errors import EngramError
from engram_store.library.documents import Library
from engram_store.model.records import Document
from engram_store.queries.resume import CannotResumeError, Resumption, handover, resumption
from engram_tui.screens.dialogs import Confirm, Dialog
from engram_tui.ui.clipboard import copy
from engram_tui.ui.editor import run_suspended
from engram_tui.ui.keys import Key, bindings
from engram_tui.widgets.pager.markdown import prose
from engram_tui.widgets.pager.pager import Pager
from engram_tui.widgets.panel import Panel
from engram_tui.widgets.text import plain

_INTERRUPTED = 130


class Handover(Dialog[None]):
    DEFAULT_CSS = "Handover > .box { width: 96; height: 34; }"
    BINDINGS = bindings("Hand-over", Key("y,enter", "copy", "Copy the summary", priority=True))

    def __init__(self, reason: str, summary: str) -> None:
        super().__init__()
        self._reason, self._summary, self._pager = reason, summary, Pager()

    def compose(self) -> ComposeResult:
        advice = plain(f"{self._reason}\n", "$text-warning") + "Paste this into a new session to carry on."
        keys = "`y` copy  `esc` close"
        yield self.box("Hand over", keys, Static(advice, classes="question"), self._pager)

    def on_mount(self) -> None:
        self._pager.show(prose("", self._summary, piece=0))

    def action_copy(self) -> None:
        copy(self.app, self._summary)
        self.notify("Copied the summary.")
        self.dismiss(None)


def resume(shell: Panel, session: Document) -> None:
    shell.load(partial(_prepare, shell.memory.library, session), partial(_carry_out, shell), "resuming")


def _prepare(library: Library, session: Document) -> Resumption | tuple[str, str]:
    try:
        return resumption(library, session)
    except CannotResumeError as error:
        return str(error), handover(session, library.events(session))


def _carry_out(shell: Panel, plan: Resumption | tuple[str, str]) -> None:
    def start(agreed: bool | None) -> None:
        if agreed and isinstance(plan, Resumption):
            _start(shell, plan)

    if isinstance(plan, tuple):
        shell.app.push_screen(Handover(*plan))
    elif plan.offer:
        shell.app.push_screen(Confirm("Resume", plan.offer, "resume"), start)
    else:
        _start(shell, plan)


def _start(shell: Panel, plan: Resumption) -> None:
    try:
        status = run_suspended(shell.app, plan.command, plan.folder)
    except EngramError as error:
        shell.failed(error)
        return
    if status not in (0, _INTERRUPTED):
        shell.warn(f"The agent ended with status {status}. Its output shows when you quit engram.")
