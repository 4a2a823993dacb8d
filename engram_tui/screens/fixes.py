"""The earlier fix of an error that was pasted."""

from textual.app import ComposeResult
from textual.containers import VerticalScroll
from textual.content import Content
from textual.widgets import Static

from engram_store.memory import Memory
from engram_store.model.paths import base_name
from engram_store.queries.actions import event_ref
from engram_store.queries.questions.fix import FindFix, Fixes, Occurrence
from engram_store.queries.rendering import Line
from engram_store.text.error_lines import error_lines
from engram_tui.screens.dialogs import Dialog
from engram_tui.ui.keys import Key, bindings
from engram_tui.ui.pasting import as_pasted
from engram_tui.widgets.text import MUTED, plain

_FEWEST_WORDS = 3  # "error handling" is a search
_STYLES = {
    "bold": "bold",
    "dim": MUTED,
    "red": "$text-error",
    "green": "$text-success",
    "yellow": "$text-warning",
    "cyan": "$text-primary",
}


def earlier_fixes(memory: Memory, typed: str) -> list[Occurrence]:
    """Empty unless the text reads as an error, and a session got past it."""
    text = as_pasted(typed)
    if len(text.split()) < _FEWEST_WORDS or not (text != typed or error_lines(text)):
        return []
    return [hit for hit in FindFix(text).run(memory.browse()).hits if hit.success]


def fix_summary(fix: Occurrence) -> str:
    actions = [step.action for step in fix.steps if step.action]
    edited = dict.fromkeys(base_name(each.target) for each in actions if each.kind == "edit")
    if edited:
        return f"Fixed before by editing {', '.join(edited)}"
    return f"Fixed before by running {actions[-1].target}" if actions else "Passed before on a second try"


def failure_ref(fix: Occurrence) -> str:
    return event_ref(fix.session, fix.failure)


class FixDialog(Dialog[bool]):
    """Dismissed with True to read the session."""

    DEFAULT_CSS = """
    FixDialog > .box { width: 110; }
    FixDialog Static { text-wrap: nowrap; text-overflow: ellipsis; }
    """
    BINDINGS = bindings("Fix", Key("enter", "read", "Read on from the failure"))

    def __init__(self, fix: Occurrence) -> None:
        super().__init__()
        self._fix = fix

    def compose(self) -> ComposeResult:
        rows = FindFix("", diff=True).as_text(Fixes([self._fix], 1), 100)
        lines = [
            Content("").join(plain(piece.text, _STYLES.get(piece.style, "")) for piece in row.pieces)
            for row in rows
            if isinstance(row, Line)
        ]
        steps = VerticalScroll(Static(Content("\n").join(lines)), classes="long")
        yield self.box("How it was fixed", "`enter` read on from the failure  `esc` close", steps)

    def action_read(self) -> None:
        self.dismiss(True)
