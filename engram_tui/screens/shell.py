"""The one screen: tabs above, keys below, and between them a view with the chat beside it."""

from pathlib import Path

from textual import on
from textual.app import ComposeResult
from textual.containers import Horizontal
from textual.screen import Screen

from engram_store.memory import Memory
from engram_store.records import Document, Project
from engram_tui import navigation as go
from engram_tui.keys import Key, bindings
from engram_tui.screens.stage import Stage, made
from engram_tui.screens.view import View
from engram_tui.widgets.bars import KeyBar, TabBar
from engram_tui.widgets.panel import Panel, styles_beside


class Shell(Screen[None], Panel, inherit_bindings=False):
    DEFAULT_CSS = styles_beside(__file__)
    AUTO_FOCUS = ""
    # A key that opens an input has priority, so that what is typed right after it lands in that input.
    BINDINGS = bindings(
        "App",
        Key("slash", "search", "Search", footer="search", priority=True),
        Key("escape", "back", "Go back", footer="back"),
        Key("r,ctrl+r", "resume", "Resume the session in its agent", footer="resume"),
        Key("c", "chat", "Ask in the chat", footer="chat", priority=True),
        Key("C", "close_chat", "Close the chat"),
        Key("p,ctrl+t", "switch_project", "Switch between this project and all", footer="project/all"),
        Key("tab", "app.focus_next", "Go to the next pane", footer="pane"),
        Key("shift+tab", "app.focus_previous", "Go to the previous pane"),
        *(
            Key(str(number), f"tab('{name}')", f"Open {name.title()}")
            for number, name in enumerate(go.TABS, 1)
        ),
        Key("P", "pins", "Open the pinned facts"),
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
        self.stage, self.tab_bar = Stage(), TabBar()
        self.chat: View | None = None

    @property
    def memory(self) -> Memory:
        return self._memory

    @property
    def view(self) -> View | None:
        return self.stage.view

    @property
    def document(self) -> Document | None:
        return self.view.document if self.view else None

    def compose(self) -> ComposeResult:
        yield self.tab_bar
        yield Horizontal(self.stage, id="body")
        yield KeyBar()

    def on_mount(self) -> None:
        self.load(lambda: self.memory.library.project_at(Path.cwd()), self._start)

    async def _start(self, project: Project | None) -> None:
        self.choose_project(project)
        await self.action_tab("overview")

    def choose_project(self, project: Project | None) -> None:
        self.project, self._last_project = project, project or self._last_project
        self.tab_bar.project = project.name if project else "all projects"
        self.action_reload()

    def action_switch_project(self) -> None:
        self.choose_project(None if self.project else self._last_project)

    def action_reload(self) -> None:
        self.stage.reload()
        if self.chat:
            self.chat.reload()

    async def action_tab(self, name: str) -> None:
        await self.stage.open_tab(name)
        self._arrived()

    async def action_search(self) -> None:
        if not (self.view and await self.view.search_within()):
            await self._search(go.Search())

    async def action_back(self) -> None:
        if self.chat and self.chat.has_focus_within:
            if not self.chat.step_back():
                self.stage.focus_view()
        elif not (self.view and self.view.step_back()):
            await self._back()

    def action_resume(self) -> None:
        if self.document:
            self.post_message(go.Resume(self.document))

    def action_pins(self) -> None:
        self.post_message(go.OpenPins())

    async def action_chat(self) -> None:
        if self.chat is None:
            self.chat = made(go.CHAT).add_class("-docked")
            await self.query_one("#body").mount(self.chat)
            self.chat.reload()
        self.chat.display = True
        self.set_focus(self.chat.focus_target())

    def action_close_chat(self) -> None:
        if self.chat:
            self.stage.focus_view()
            self.chat.display = False

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        if action == "resume":
            return self.document is not None and self.document.kind == "session"
        return True

    @on(go.Go)
    async def _open(self, request: go.Go) -> None:
        await self.stage.open(made(go.route(request), request))
        self._arrived()

    @on(go.OpenTab)
    async def _open_tab(self, request: go.OpenTab) -> None:
        await self.action_tab(request.name)

    @on(go.Search)
    async def _search(self, request: go.Search) -> None:
        await self.action_tab("sessions")

    @on(go.Back)
    async def _back(self) -> None:
        await self.stage.back()
        self._arrived()

    @on(go.Resume)
    def _resume(self, request: go.Resume) -> None:
        self.load(lambda: go.imported(go.RESUME), lambda resume: resume(self, request.session), "resume")

    def _arrived(self) -> None:
        self.tab_bar.tab = self.stage.tab
        self.refresh_bindings()
