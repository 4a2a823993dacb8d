"""The search box. It keeps the focus while the arrows move through the results."""

from collections.abc import Sequence

from textual.suggester import Suggester
from textual.widgets import Input

from engram_tui.screens.sessions.completion import FIXED_VALUES, completions
from engram_tui.ui.keys import Key, bindings
from engram_tui.widgets.session_list import SessionList


class FilterSuggester(Suggester):
    def __init__(self) -> None:
        super().__init__(use_cache=False, case_sensitive=True)
        self.values: dict[str, Sequence[str]] = dict(FIXED_VALUES)

    async def get_suggestion(self, value: str) -> str | None:
        return next((text for _, text in completions(value, self.values)[:1] if text.startswith(value)), None)


class SearchBox(Input):
    BINDINGS = bindings(
        "Search",
        Key("enter", "submit", "Open the result", footer="open"),
        Key("down,ctrl+n", "next", "Go to the next result", footer="next"),
        Key("up", "previous", "Go to the result before"),
        Key(
            "right",
            "unfold",
            "Unfold the result into its messages, from the end of the text",
            footer="unfold",
        ),
        Key("pagedown", "next_page", "Go a page of results down"),
        Key("pageup", "previous_page", "Go a page of results up"),
        Key("tab", "complete", "Complete a filter", footer="complete"),
    )

    def __init__(self, results: SessionList) -> None:
        self.filters = FilterSuggester()
        super().__init__(placeholder="Any words that you remember", compact=True, suggester=self.filters)
        self.cursor_blink = self.select_on_focus = False
        self._results = results

    @property
    def completions(self) -> list[tuple[str, str]]:
        return completions(self.value, self.filters.values)

    @property
    def content_width(self) -> int:
        """Constant while the text fits, since each change of it lays the whole screen out again."""
        return max(super().content_width, self.size.width)

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        return action != "complete" or bool(self.completions)

    def action_complete(self) -> None:
        self.value = self.completions[0][1]
        self.action_end()

    def action_unfold(self) -> None:
        """Within the text, or before a suggestion, the key does what it does in any input."""
        is_free = (
            self.cursor_at_end
            and self.selection.is_empty
            and len(self._suggestion.rstrip()) <= len(self.value)
        )
        if is_free and self._results.check_action("unfold", ()):
            self.screen.set_focus(self._results)
            self._results.action_unfold()
        else:
            self.action_cursor_right()

    def action_next(self) -> None:
        self._results.action_down()

    def action_previous(self) -> None:
        self._results.action_up()

    def action_next_page(self) -> None:
        self._results.action_page_down()

    def action_previous_page(self) -> None:
        self._results.action_page_up()

    def on_focus(self) -> None:
        self._results.add_class("-driven")

    def on_blur(self) -> None:
        self._results.remove_class("-driven")
