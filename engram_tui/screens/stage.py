"""The views that have been opened, and the way back through them."""

from collections.abc import Callable

from textual.message import Message
from textual.widget import Widget
from textual.widgets import Input

from engram_tui.screens.view import FailedView, View, view_or_failure
from engram_tui.widgets.panel import Panel

_LONGEST_HISTORY = 40


class Stage(Panel):
    DEFAULT_CSS = "Stage { width: 1fr; height: 1fr; }"

    class Switched(Message):
        pass

    def __init__(self, tab_view: Callable[[str], View]) -> None:
        super().__init__()
        self._tab_view = tab_view
        self._history: list[tuple[str, View]] = []  # each with the tab that it was reached from
        self._tabs: dict[str, View] = {}

    @property
    def view(self) -> View | None:
        return self._history[-1][1] if self._history else None

    @property
    def tab(self) -> str:
        return self._history[-1][0] if self._history else ""

    @property
    def can_go_back(self) -> bool:
        return len(self._history) > 1

    @property
    def is_loading(self) -> bool:
        running = (worker.node for worker in self.workers if not worker.is_finished)
        return any(self.view in node.ancestors_with_self for node in running)

    async def open_tab(self, name: str) -> None:
        if name not in self._tabs or isinstance(self._tabs[name], FailedView):
            self._tabs[name] = view_or_failure(lambda: self._tab_view(name))
        view = self._tabs[name]
        if isinstance(view.last_focused, Input):
            view.last_focused = None  # or the next tab's digit would be typed into it
        await self.open(view, name)

    async def set_tab(self, name: str, view: View) -> None:
        """Replace the tab's view, in the history too. A tab with no view yet goes first in the history."""
        former, self._tabs[name] = self._tabs.get(name), view
        history = [(tab, view if each is former else each) for tab, each in self._history]
        await self._switch(history if former else [(name, view), *history])

    def release_tab(self, name: str) -> None:
        """The tab gets its usual view when it is next opened."""
        self._tabs.pop(name, None)

    async def open(self, view: View, tab: str = "") -> None:
        if view is not self.view:
            kept = self._history[:1] + self._history[1:][-_LONGEST_HISTORY:]
            await self._switch([*kept, (tab or self.tab, view)])

    async def back(self) -> None:
        if self.can_go_back:
            await self._switch(self._history[:-1])

    def reload(self) -> None:
        """Reload the visible view now, and hidden ones when they are next shown."""
        for view in self.query_children(View):
            view.stale = True
        self._reload_if_stale()

    def focus_view(self) -> None:
        self.screen.set_focus(self.view.focus_target() if self.view else None, scroll_visible=False)

    async def _switch(self, history: list[tuple[str, View]]) -> None:
        leaving, view, focused = self.view, history[-1][1], self.screen.focused
        self._history = history
        if view is not leaving:
            await self._present(view, leaving, focused)
        self._drop_unreachable()
        self.post_message(self.Switched())

    async def _present(self, view: View, leaving: View | None, focused: Widget | None) -> None:
        with self.app.batch_update():
            self.screen.maximized = None
            if leaving:
                leaving.last_focused = focused if focused and leaving in focused.ancestors_with_self else None
                self.screen.set_focus(None)
                leaving.display = False
            view.adapt_to(self.size)
            view.display = True
            if not view.is_attached:
                await self.mount(view)
            self.focus_view()
            self._reload_if_stale()

    def _reload_if_stale(self) -> None:
        if (view := self.view) and view.stale and view.is_mounted:
            view.stale = False
            view.reload()

    def _drop_unreachable(self) -> None:
        kept = {*self._tabs.values(), *(view for _, view in self._history)}
        if unreachable := [view for view in self.children if view not in kept]:
            self.remove_children(unreachable)
