"""Why an edit or a commit was made: the request, the agent's reasoning, its report and the decisions."""

from collections.abc import Callable, Iterator

from textual.app import ComposeResult
from textual.containers import VerticalScroll
from textual.content import Content
from textual.widgets import Static

from engram_store.model.commits import SHORT_HASH
from engram_store.model.records import Document, Event
from engram_store.model.refs import Ref
from engram_store.queries.attribution import Attribution
from engram_store.queries.questions.why import CodeOrigin, origin_of, quote_of
from engram_tui.screens.dialogs import Dialog
from engram_tui.screens.view import View
from engram_tui.ui.keys import Key, bindings
from engram_tui.widgets.text import FAINT, MUTED, line, short_moment

_LONGEST_QUOTE, _SHORTEST_QUOTE = 600, 160
_CELLS_A_CHARACTER = 10  # of the screen, so that all the parts fit on it


class WhyDialog(Dialog[Event]):
    """Dismissed with the event to read in the transcript. `about` names what was asked about."""

    DEFAULT_CSS = "WhyDialog > .box { width: 100; }"
    BINDINGS = bindings("Why", Key("enter", "read", "Read on from the prompt"))

    def __init__(self, origin: CodeOrigin, about: str = "") -> None:
        super().__init__()
        self._about = about or _change_name(origin)
        self._turn, self._decisions = origin.turn, origin.decisions

    def compose(self) -> ComposeResult:
        parts = list(self._parts()) or [line("Nothing that was said about it is stored.", MUTED)]
        if self._about:
            parts.insert(0, line(self._about, "bold"))
        keys = "`enter` read on from the prompt  `esc` close"
        yield self.box(
            "Why this change?", keys, VerticalScroll(Static(Content("\n\n").join(parts)), classes="long")
        )

    def action_read(self) -> None:
        self.dismiss(self._turn.prompt or self._turn.action)

    def _parts(self) -> Iterator[Content]:
        turn = self._turn
        length = max(min(self.app.size.area // _CELLS_A_CHARACTER, _LONGEST_QUOTE), _SHORTEST_QUOTE)
        quotes = (
            ("You asked", turn.prompt, "$text-primary"),
            ("Then you said", turn.go_ahead, "$text-primary"),
            ("Reasoning", turn.reasoning, "$text-secondary"),
            ("Result", turn.result, "$text-secondary"),
        )
        for label, event, colour in quotes:
            if event:
                quote = quote_of(event, length, keep_ticks=False)
                when = line(short_moment(event.at), FAINT)
                yield Content.assemble((label, f"bold {colour}"), "  ", when, "\n", line(quote))
        for decision in self._decisions:
            label = "Decided" if decision.status == "active" else decision.status.capitalize()
            reason = line(decision.reason, MUTED)
            yield Content.assemble((label, "bold $text-accent"), "\n", line(decision.chosen), "  ", reason)


def commit_name(commit_hash: str, subject: str) -> str:
    return f"{commit_hash[:SHORT_HASH]} {subject}".strip()


def _change_name(origin: CodeOrigin) -> str:
    action = origin.turn.action.action if origin.turn.action else None
    if action is None:
        return ""
    if action.kind == "edit":
        return origin.attribution.session.path_in_project(action.target)
    return commit_name(action.commit, action.subject)


def ask_why(view: View, session: Document, key: str, read: Callable[[Event], None]) -> None:
    """About the edit or commit with this key. `read` shows an event of the session in its transcript."""
    attribution = Attribution(session, ref=str(Ref(session.id, key, 0, 0)))

    def show(origin: CodeOrigin) -> None:
        if view.shell.view is view and view.screen.is_active:
            view.app.push_screen(WhyDialog(origin), lambda event: read(event) if event else None)

    view.load(lambda: origin_of(view.memory.browse(), attribution), show, "why")
