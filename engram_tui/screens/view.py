"""The base of what fills the shell."""

from collections.abc import Callable
from functools import cached_property
from typing import Protocol, TypeVar, cast

from textual.geometry import Size
from textual.widget import Widget

from engram_store.model.records import Document
from engram_tui.screens.live import Live
from engram_tui.widgets.pane import Pane
from engram_tui.widgets.panel import Host, Panel
from engram_tui.widgets.rows import Rows

T = TypeVar("T")


class ViewHost(Host, Protocol):
    """What a view may ask of the shell."""

    live: Live

    @property
    def view(self) -> "View | None": ...

    @property
    def document(self) -> Document | None: ...

    @property
    def can_go_back(self) -> bool: ...

    def action_reload(self) -> None: ...

    def refresh_bindings(self) -> None: ...

    def tell(self, message: str) -> None: ...

    def load(
        self, work: Callable[[], T], show: Callable[[T], object] | None = None, channel: str = ""
    ) -> None:
        """Like `Panel.load`, for work that must go on after the view is closed."""

    async def open_view(self, view: "View") -> None: ...

    def close_view(self) -> None:
        """Go back from the view in front."""

    def replace_overview(self, view: "View | None" = None) -> None:
        """Show this view, or else the usual one, in the overview's tab."""

    def release_overview(self) -> None:
        """The overview's tab gets its usual view when it is next opened."""


class View(Panel):
    """Stays mounted while others are opened over it, so going back finds its cursor where it was.

    Its classes: `-narrow` under 100 columns, `-tiny` under 66, `-wide` from 150, `-short` under 30 rows.
    """

    DEFAULT_CSS = "View { width: 1fr; height: 1fr; }"
    FOCUS = "*"  # selects the widget that has the focus at first
    NARROW_BELOW = 100
    ROW_ACTIONS: tuple[str, ...] = ()  # offered only while the list that has the focus at first has a row

    stale = True
    last_focused: Widget | None = None

    @cached_property
    def shell(self) -> ViewHost:
        return cast(ViewHost, self.host)

    @property
    def document(self) -> Document | None:
        """The one that is open or under the cursor: what is resumed, and what the chat can be asked about."""
        return None

    def reload(self) -> None:
        """Load, moving no cursor. Called when first shown, and when memory or the project changes."""

    async def search_within(self) -> bool:
        """A view with a search of its own starts it here, and returns True."""
        return False

    def step_back(self) -> bool:
        """A view that has something of its own to close does so here, and returns True."""
        return False

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        return action not in self.ROW_ACTIONS or any(
            each.items for each in self.query(self.FOCUS).results(Rows)
        )

    def adapt_to(self, size: Size) -> None:
        width, height = size
        self.update_classes(
            {
                "-tiny": width < 66,
                "-narrow": width < self.NARROW_BELOW,
                "-wide": width >= 150,
                "-short": height < 30,
            }
        )

    def on_resize(self) -> None:
        self.adapt_to(self.outer_size)
        self.call_after_refresh(self._reveal_focus)

    def _reveal_focus(self) -> None:
        for pane in self.query("Pane:focus-within"):
            pane.scroll_visible(animate=False)

    def focus_target(self) -> Widget | None:
        candidates = [self.last_focused, *self.query(self.FOCUS), *self.query("*")]
        return next((each for each in candidates if each and _takes_focus(each)), None)


def _takes_focus(widget: Widget) -> bool:
    return (
        widget.is_attached and widget.focusable and all(each.display for each in widget.ancestors_with_self)
    )


def view_or_failure(make: Callable[[], View]) -> View:
    try:
        return make()
    except Exception as error:
        return FailedView(error)


class FailedView(View):
    """Stands in for a view that could not be made."""

    def __init__(self, error: Exception) -> None:
        self._pane = Pane()
        super().__init__(self._pane)
        self._error = error

    def reload(self) -> None:
        self._pane.failed(self._error, "`esc` goes back." if self.shell.can_go_back else "`q` quits.")
