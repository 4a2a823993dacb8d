"""Resume a session from the app, or hand it over: to another agent, or as a summary."""

import shutil
from functools import partial

from textual.app import ComposeResult
from textual.widgets import Static

from engram_store.errors import EngramError
from engram_store.library.documents import Library
from engram_store.model.records import Document
from engram_store.queries.handover import handover
from engram_store.queries.resume import CannotResumeError, Resumption, restoring_agents, resumption
from engram_tui.screens.dialogs import Confirm, Dialog
from engram_tui.ui.clipboard import copy
from engram_tui.ui.editor import run_suspended
from engram_tui.ui.keys import Key, bindings
from engram_tui.widgets.pager.markdown import prose
from engram_tui.widgets.pager.pager import Pager
from engram_tui.widgets.panel import Panel
from engram_tui.widgets.text import hint, plain

_INTERRUPTED = 130


class Handover(Dialog[str]):
    """Dismissed with the name of the agent that was chosen."""

    DEFAULT_CSS = "Handover > .box { width: 96; height: 34; }"
    BINDINGS = bindings(
        "Hand-over",
        Key("y,enter", "copy", "Copy the summary", priority=True),
        *(
            Key(str(number), f"choose('{agent.name}')", f"Go on in {agent.label}", priority=True)
            for number, agent in enumerate(restoring_agents(), 1)
        ),
    )

    def __init__(self, reason: str, summary: str) -> None:
        super().__init__()
        self._reason, self._summary, self._pager = reason, summary, Pager()

    def compose(self) -> ComposeResult:
        choices = "   ".join(
            f"`{number}` {agent.label}"
            for number, agent in enumerate(restoring_agents(), 1)
            if shutil.which(agent.resume_command[0])
        )
        ways = f"Go on with the whole conversation in   {choices}\nOr paste" if choices else "Paste"
        advice = plain(self._reason and f"{self._reason}\n", "$text-warning")
        advice += hint(f"{ways} this summary into a new session.")
        keys = "`y` copy  `esc` close"
        yield self.box("Hand over", keys, Static(advice, classes="question"), self._pager)

    def on_mount(self) -> None:
        self._pager.show(prose("", self._summary, piece=0))

    def action_copy(self) -> None:
        copy(self.app, self._summary)
        self.notify("Copied the summary.")
        self.dismiss(None)

    def action_choose(self, agent: str) -> None:
        self.dismiss(agent)


def resume(shell: Panel, session: Document, into: str = "") -> None:
    prepare = partial(_prepare, shell.memory.library, session, into)
    shell.load(prepare, partial(_carry_out, shell, session), "resuming")


def hand_over(shell: Panel, session: Document) -> None:
    library = shell.memory.library
    shell.load(
        lambda: handover(session, library.events(session)), partial(_offer, shell, session, ""), "resuming"
    )


def _prepare(library: Library, session: Document, into: str) -> Resumption | tuple[str, str]:
    try:
        return resumption(library, session, into)
    except CannotResumeError as error:
        return str(error), handover(session, library.events(session))


def _offer(shell: Panel, session: Document, reason: str, summary: str) -> None:
    def chosen(agent: str | None) -> None:
        if agent:
            resume(shell, session, agent)

    shell.app.push_screen(Handover(reason, summary), chosen)


def _carry_out(shell: Panel, session: Document, plan: Resumption | tuple[str, str]) -> None:
    def start(agreed: bool | None) -> None:
        if agreed and isinstance(plan, Resumption):
            _start(shell, plan)

    if isinstance(plan, tuple):
        _offer(shell, session, *plan)
    elif plan.offer:
        shell.app.push_screen(Confirm("Resume", f"{plan.offer}\n\n{plan.remark}".strip(), "resume"), start)
    else:
        _start(shell, plan)


def _start(shell: Panel, plan: Resumption) -> None:
    try:
        with plan.prepared() as command:
            status = run_suspended(shell.app, command, plan.folder, plan.environment)
    except EngramError as error:
        shell.failed(error)
        return
    if status not in (0, _INTERRUPTED):
        shell.warn(f"The agent ended with status {status}. Its output shows when you quit engram.")
