"""A one-line box for narrowing a list or finding text."""

from typing import Any

from textual import on
from textual.app import ComposeResult
from textual.content import Content
from textual.widget import Widget
from textual.widgets import Input, Static

from engram_tui.ui.keys import Key, bindings
from engram_tui.widgets.rows import Rows
from engram_tui.widgets.text import KEY


class FilterBar(Widget):
    """While it has the focus, the arrows and enter still work the list that it drives."""

    DEFAULT_CSS = """
    FilterBar {
        layout: horizontal;
        height: 1;
        background: $foreground 5%;
        & > Static { width: 3; padding: 0 1; }
        & > Input, & > Input:focus { width: 1fr; background: transparent; background-tint: transparent; }
    }
    """
    BINDINGS = bindings(
        "Filter",
        Key("down", "move('down')", "Move down in the list"),
        Key("up", "move('up')", "Move up in the list"),
    )

    def __init__(self, placeholder: str, rows: Rows[Any] | None = None) -> None:
        super().__init__()
        self._input = Input(placeholder=placeholder, compact=True, max_length=500)
        self._input.can_focus = False  # `/` leads here, and tab goes from pane to pane
        self._rows = rows

    @property
    def text(self) -> str:
        return self._input.value.strip()

    def compose(self) -> ComposeResult:
        yield Static(Content.styled("/", KEY))
        yield self._input

    def enter(self) -> None:
        self._input.can_focus = True
        self.screen.set_focus(self._input)

    def clear(self) -> None:
        self._input.clear()

    def step_back(self) -> bool:
        """Give the focus back to the list, or else drop the filter. False if there is neither to do."""
        if self._input.has_focus and self._rows:
            self.screen.set_focus(self._rows)
        elif self.text:
            self.clear()
        else:
            return False
        return True

    def action_move(self, direction: str) -> None:
        if self._rows:
            self._rows.move_to(self._rows.cursor + (1 if direction == "down" else -1))

    def on_click(self) -> None:
        self.enter()

    def on_descendant_focus(self) -> None:
        if self._rows:
            self._rows.add_class("-driven")

    def on_descendant_blur(self) -> None:
        self._input.can_focus = self._input.has_focus
        if self._rows:
            self._rows.remove_class("-driven")

    @on(Input.Submitted)
    def _open(self) -> None:
        if self._rows:
            self.screen.set_focus(self._rows)
            self._rows.action_open()
