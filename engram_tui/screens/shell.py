"""The one screen: tabs above, keys below, and between them a view with the chat beside it."""

import time
from functools import partial

from textual import on
from textual.app import ComposeResult
from textual.screen import Screen
from textual.widget import Widget

from engram_store.memory import Memory
from engram_store.model.records import Document, Project
from engram_tui.screens.live import Live
from engram_tui.screens.opening import Opening, read_opening
from engram_tui.screens.stage import Stage
from engram_tui.screens.view import FailedView, View, view_or_failure
from engram_tui.ui import navigation as go
from engram_tui.ui.keys import Key, bindings
from engram_tui.widgets.bars import KeyBar, TabBar
from engram_tui.widgets.pane import Pane
from engram_tui.widgets.panel import Panel, styles_beside
from engram_tui.widgets.rows import Rows

_SETTLING_SECONDS = 0.7  # background work waits this long, so that the overview loads first
_SIGNS = {"search": ("slash", "/"), "zoom": ("plus", "+")}  # Textual does not know that an input takes these


class Shell(Screen[None], Panel, inherit_bindings=False):
    DEFAULT_CSS = styles_beside(__file__)
    AUTO_FOCUS = ""
    ALLOW_IN_MAXIMIZED_VIEW = "Bar"
    # A key that opens an input has priority, so that what is typed right after it lands in that input.
    BINDINGS = bindings(
        "App",
        Key("slash", "search", "Search", footer="search", priority=True),
        Key("escape", "back", "Go back", footer="back"),
        Key("c", "chat", "Ask in the chat", footer="chat", priority=True),
        Key("r,ctrl+r", "resume", "Resume the session in its agent", footer="resume"),
        Key("R", "hand_over", "Go on with the session in another agent"),
        Key("C", "close_chat", "Close the chat"),
        Key("p,ctrl+t", "switch_project", "Switch between this project and all", footer="project/all"),
        Key("tab", "app.focus_next", "Go to the next pane", footer="pane"),
        Key("shift+tab", "app.focus_previous", "Go to the pane before"),
        Key("plus", "zoom", "Zoom the pane in or out", footer="zoom"),
        *(Key(str(n), f"tab('{name}')", f"Open {name.title()}") for n, name in enumerate(go.TABS, 1)),
        Key("P", "pins", "Open the pinned facts", footer="pins"),
        Key("f5", "reload", "Load again"),
        Key("ctrl+c,super+c", "copy_text", "Copy the text selected with the mouse"),
        Key("question_mark,f1", "help", "List the keys", footer="help"),
        Key("q", "app.quit", "Quit", footer="quit"),
    )

    def __init__(self, memory: Memory) -> None:
        super().__init__()
        self._memory = memory
        self.project: Project | None = None
        self._last_project: Project | None = None
        self.stage, self.tab_bar = Stage(_tab_view), TabBar()
        self.live = Live(self.tab_bar, lambda: self.stage.is_loading)
        self.chat: View | None = None
        self._started = time.time()

    @property
    def memory(self) -> Memory:
        return self._memory

    @property
    def view(self) -> View | None:
        return self.stage.view

    @property
    def document(self) -> Document | None:
        return self.view.document if self.view else None

    @property
    def can_go_back(self) -> bool:
        return self.stage.can_go_back

    def compose(self) -> ComposeResult:
        yield from (self.tab_bar, Panel(self.stage, id="body"), KeyBar(), self.live)

    def on_mount(self) -> None:
        self.call_after_refresh(self.load, self._read_opening, self._start, "start")

    def _read_opening(self) -> Opening | Exception:
        try:
            return read_opening(self.memory)
        except Exception as error:
            return error

    async def _start(self, opening: Opening | Exception) -> None:
        if isinstance(opening, Exception):
            await self.stage.set_tab("overview", FailedView(opening))
            return
        self.choose_project(opening.project)
        await self.stage.set_tab("overview", view_or_failure(_welcome if opening.first_run else _overview))
        self.live.poll_from(opening.state)
        if not opening.first_run:
            self.set_timer(_SETTLING_SECONDS, partial(self._settle, opening.watch))

    def _settle(self, watch: bool) -> None:
        self.load(partial(_warm_up, self.memory, self._started), channel="warm up")
        if watch:
            self.live.start()

    def choose_project(self, project: Project | None) -> None:
        self.project, self._last_project = project, project or self._last_project
        self.tab_bar.project = project.name if project else ""
        self.action_reload()

    async def open_view(self, view: View) -> None:
        await self.stage.open(view)

    def close_view(self) -> None:
        self.call_later(self.stage.back)

    def replace_overview(self, view: View | None = None) -> None:
        self.call_later(self.stage.set_tab, "overview", view or view_or_failure(_overview))

    def release_overview(self) -> None:
        self.stage.release_tab("overview")

    def action_switch_project(self) -> None:
        """With no project chosen so far, "this" is that of the document in view."""
        if self.project or self._last_project:
            self.choose_project(None if self.project else self._last_project)
        elif (document := self.document) and document.project_id:
            self.load(
                partial(self.memory.library.project, document.project_id), self.choose_project, "project"
            )
        else:
            self.tell("Pick a project first: in the overview, or by its name in the palette.")

    @on(Live.Changed)
    def action_reload(self) -> None:
        self.stage.reload()
        if self.chat:
            self.chat.reload()

    async def action_tab(self, name: str) -> None:
        await self.stage.open_tab(name)

    async def action_search(self) -> None:
        if not (self.view and await self.view.search_within()):
            await self.stage.open_tab("sessions")
            if self.view:
                await self.view.search_within()

    async def action_back(self) -> None:
        if self.maximized:
            self.maximized = None
        elif self.chat and self.chat.has_focus_within:
            if not self.chat.step_back():
                self.stage.focus_view()
        elif self.view and self.view.step_back():
            return
        elif self.stage.can_go_back:
            await self.stage.back()
        else:
            self.action_close_chat()

    def action_resume(self) -> None:
        if self.document:
            self.post_message(go.Resume(self.document))

    def action_hand_over(self) -> None:
        from engram_tui.screens.resume import hand_over

        if self.document:
            hand_over(self, self.document)

    def action_pins(self) -> None:
        if self.stage.tab != "pins":
            self.post_message(go.OpenPins())

    async def action_chat(self) -> None:
        from engram_tui.screens.chat import ChatPane

        self.maximized = None
        if self.chat is None:
            self.chat = view_or_failure(ChatPane).add_class("-docked")
            await self.query_one("#body").mount(self.chat)
            self.chat.reload()
        self.chat.display = True
        self.set_focus(self.chat.focus_target())

    def action_close_chat(self) -> None:
        if self.chat and self.chat.display:
            self.maximized = None
            if self.chat.has_focus_within:
                self.stage.focus_view()
            self.chat.display = False

    def action_zoom(self) -> None:
        panes = (
            (each for each in self.focused.ancestors if isinstance(each, Pane)) if self.focused else iter(())
        )
        self.maximized = None if self.maximized else next(panes, None)

    def action_help(self) -> None:
        from engram_tui.screens.help import Help

        active = [each.binding.id for each in self.active_bindings.values() if each.binding.id]
        if self.is_active:
            self.app.push_screen(Help(active, self.memory.settings.keys))

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        if action in ("resume", "hand_over"):
            return self.document is not None and self.document.kind == "session"
        if action == "close_chat":
            return bool(self.chat and self.chat.display)
        if action == "back":
            return self.stage.can_go_back or bool(self.maximized or (self.chat and self.chat.display))
        if action in _SIGNS:
            return not (self.focused and self.focused.check_consume_key(*_SIGNS[action]))
        return True

    @on(go.Go)
    async def _open(self, request: go.Go) -> None:
        from engram_tui.screens.routes import view_for

        tab = "pins" if isinstance(request, go.OpenPins) else ""
        await self.stage.open(view_or_failure(partial(view_for, request)), tab)

    @on(go.OpenTab)
    async def _open_tab(self, request: go.OpenTab) -> None:
        await self.stage.open_tab(request.name)

    @on(go.Resume)
    def _resume(self, request: go.Resume) -> None:
        from engram_tui.screens.resume import resume

        resume(self, request.session)

    @on(go.ResumeChat)
    async def _resume_chat(self, request: go.ResumeChat) -> None:
        from engram_tui.screens.chat import ChatPane

        await self.action_chat()
        await self.query_one(ChatPane).resume(request.conversation_id)

    def watch_focused(self, focused: Widget | None) -> None:
        """Textual drops the focus when a widget is hidden, even if it is back by then."""
        if focused is None and self.view:
            self.call_after_refresh(self._regain_focus)

    def _regain_focus(self) -> None:
        if self.focused is None:
            self.stage.focus_view()

    def on_screen_suspend(self) -> None:
        """A dialog shows the toasts itself. Textual brings these back when it closes."""
        self.query("ToastRack").set(display=False)

    def on_stage_switched(self) -> None:
        self.tab_bar.tab = self.stage.tab
        self.refresh_bindings()

    @on(Rows.Highlighted)
    def _cursor_moved(self) -> None:
        self.query_one(KeyBar).update()


def _overview() -> View:
    from engram_tui.screens.overview import OverviewView

    return OverviewView()


def _welcome() -> View:
    from engram_tui.screens.welcome import WelcomeView

    return WelcomeView()


def _tab_view(name: str) -> View:
    from engram_tui.screens.routes import TAB_VIEWS

    return TAB_VIEWS[name]()


def _warm_up(memory: Memory, started: float) -> None:
    """Import the other views before they are opened, and consolidate any chat that was killed."""
    import engram_tui.screens.routes  # noqa: F401
    from engram_store.chat.consolidation import catch_up

    catch_up(memory.chats, until=started)
