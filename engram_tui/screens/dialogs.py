"""Small questions in a box over the screen."""

from typing import TypeVar

from textual.app import ComposeResult
from textual.await_complete import AwaitComplete
from textual.containers import Vertical, VerticalScroll
from textual.screen import ModalScreen
from textual.widget import Widget
from textual.widgets import Input, Static

from engram_store.text.plain import strip_controls
from engram_tui.ui.keys import Key, bindings
from engram_tui.widgets.panel import styles_beside
from engram_tui.widgets.text import hint, line, plain

T = TypeVar("T")


class Dialog(ModalScreen[T | None]):
    """Dismissed with None when cancelled."""

    DEFAULT_CSS = styles_beside(__file__)
    BINDINGS = bindings("Dialog", Key("escape", "cancel", "Cancel"))

    def box(self, title: str, keys: str, *content: Widget) -> Widget:
        box = Vertical(*content, classes="box")
        box.border_title, box.border_subtitle = line(title), hint(keys)
        return box

    def dismiss(self, result: T | None = None) -> AwaitComplete:
        """Once, though a key that repeats may ask twice."""
        return super().dismiss(result) if self.is_active else AwaitComplete()

    def action_cancel(self) -> None:
        self.dismiss(None)


class Confirm(Dialog[bool]):
    BINDINGS = bindings("Dialog", Key("y,enter", "agree", "Say yes"), Key("n", "decline", "Say no"))

    def __init__(self, title: str, question: str, verb: str = "yes") -> None:
        super().__init__()
        self._heading, self._question, self._verb = title, question, verb

    def compose(self) -> ComposeResult:
        question = VerticalScroll(Static(plain(self._question)), classes="long")
        yield self.box(self._heading, f"`y` {self._verb}  `esc` cancel", question)

    def action_agree(self) -> None:
        self.dismiss(True)

    def action_decline(self) -> None:
        self.dismiss(False)


class Prompt(Dialog[str]):
    def __init__(self, title: str, question: str = "", value: str = "", may_be_empty: bool = False) -> None:
        super().__init__()
        self._if_empty = "" if may_be_empty else None
        self._heading = title
        self._question = question
        self._value = strip_controls(value)

    def compose(self) -> ComposeResult:
        question = [Static(plain(self._question), classes="question")] if self._question else []
        yield self.box(
            self._heading, "`enter` accept  `esc` cancel", *question, Input(self._value, compact=True)
        )

    def on_input_submitted(self, event: Input.Submitted) -> None:
        self.dismiss(event.value.strip() or self._if_empty)
