"""A titled box that can say that it is loading, empty or failed."""

from collections.abc import Callable

from textual.app import ComposeResult
from textual.content import Content
from textual.geometry import Region
from textual.strip import Strip
from textual.widget import Widget
from textual.widgets import Static

from engram_tui.widgets.panel import Panel, T, explained, styles_beside
from engram_tui.widgets.text import MUTED, hint, line, plain

_TALL = 8
_PATIENCE_SECONDS = 0.5  # a word that is gone sooner is only a flicker


class Placeholder(Static):
    """Lies over a pane's content, which so keeps its focus and its cursor."""


class Pane(Panel):
    DEFAULT_CSS = styles_beside(__file__)
    ALLOW_MAXIMIZE = True

    def __init__(self, *children: Widget, title: str = "", id: str | None = None, classes: str = "") -> None:
        super().__init__(*children, id=id, classes=classes)
        self._placeholder = Placeholder()
        self._has_loaded = False
        self._titles = "", ""
        self.retitle(title)

    def compose(self) -> ComposeResult:
        yield self._placeholder

    def retitle(self, title: str, detail: str = "") -> None:
        """The detail goes in the bottom border."""
        if (title, detail) != self._titles:  # each change redraws the whole pane
            self._titles = title, detail
            self.border_title = line(title) if title else None
            self.border_subtitle = line(detail) if detail else None

    def render_lines(self, crop: Region) -> list[Strip]:
        """Between the borders all lines are alike, so one is drawn for all."""
        if crop.height < _TALL or not self.styles.border:
            return super().render_lines(crop)
        top, middle = super().render_lines(crop._replace(height=2))
        bottom = super().render_lines(crop._replace(y=crop.bottom - 1, height=1))
        return [top, *[middle] * (crop.height - 2), *bottom]

    def load(
        self, work: Callable[[], T], show: Callable[[T], object] | None = None, channel: str = ""
    ) -> None:
        """What the pane shows stays until the new result is there."""
        if not self._has_loaded:
            self.set_timer(_PATIENCE_SECONDS, self._say_loading)
        super().load(work, show, channel)

    def empty(self, message: str, advice: str = "") -> None:
        """In the advice, `backticks` mark keys and commands."""
        self._cover_with(Content("\n").join([plain(message), hint(advice)] if advice else [plain(message)]))

    def failed(self, error: Exception, advice: str = "`f5` tries again.") -> None:
        heading = line("This could not be shown\n", "bold $text-error")
        self._cover_with(Content("\n").join([heading, hint(explained(error)), hint(advice)]))

    def uncover(self) -> None:
        self._placeholder.display = False

    def _say_loading(self) -> None:
        if not (self._has_loaded or self._placeholder.display):
            self._cover_with(line("Loading…", MUTED))

    def _loaded(self) -> None:
        self._has_loaded = True
        self.uncover()

    def _cover_with(self, message: Content) -> None:
        self._placeholder.update(message, layout=False)
        self._placeholder.display = True
