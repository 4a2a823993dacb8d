"""The views that have been opened, and the way back through them."""

from textual.widget import Widget

from engram_tui.navigation import TABS, imported
from engram_tui.screens.view import FailedView, View

_LONGEST_HISTORY = 40


def made(path: str, *arguments: object) -> View:
    try:
        view: View = imported(path)(*arguments)
    except Exception as error:
        return FailedView(error)
    return view


class Stage(Widget):
    DEFAULT_CSS = "Stage { width: 1fr; height: 1fr; }"

    def __init__(self) -> None:
        super().__init__()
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

    async def open_tab(self, name: str) -> View:
        if name not in self._tabs:
            self._tabs[name] = made(TABS[name])
        await self.open(self._tabs[name], name)
        return self._tabs[name]

    async def open(self, view: View, tab: str = "") -> None:
        if view is not self.view:
            await self._switch([*self._history[-_LONGEST_HISTORY:], (tab or self.tab, view)])

    async def back(self) -> None:
        if self.can_go_back:
            await self._switch(self._history[:-1])

    def forget_history(self) -> None:
        del self._history[:-1]
        self._drop_unreachable()

    def reload(self) -> None:
        """Those out of sight wait until they are shown."""
        for view in self.query_children(View):
            view.stale = True
        self._freshen()

    def focus_view(self) -> None:
        self.screen.set_focus(self.view.focus_target() if self.view else None, scroll_visible=False)

    async def _switch(self, history: list[tuple[str, View]]) -> None:
        leaving, view, focused = self.view, history[-1][1], self.screen.focused
        self._history = history
        with self.app.batch_update():
            if leaving:
                leaving.last_focused = focused if focused and leaving in focused.ancestors_with_self else None
                self.screen.set_focus(None)
                leaving.display = False
            view.adapt_to(self.size)
            view.display = True
            if not view.is_attached:
                await self.mount(view)
            self.focus_view()
            self._freshen()
        self._drop_unreachable()

    def _freshen(self) -> None:
        if (view := self.view) and view.stale and view.is_mounted:
            view.stale = False
            view.reload()

    def _drop_unreachable(self) -> None:
        kept = {*self._tabs.values(), *(view for _, view in self._history)}
        if unreachable := [view for view in self.children if view not in kept]:
            self.remove_children(unreachable)
