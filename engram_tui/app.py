"""The terminal app."""

import gc
import sys
from functools import partial

import textual.screen
from textual import events
from textual.app import App
from textual.await_complete import AwaitComplete
from textual.binding import Binding
from textual.screen import Screen
from textual.theme import Theme

from engram_store.errors import EngramError
from engram_store.home import Home
from engram_store.memory import Memory
from engram_tui.screens.shell import Shell
from engram_tui.ui import themes
from engram_tui.ui.background import has_light_background
from engram_tui.ui.keys import Key, bindings, key_label
from engram_tui.ui.pasting import flattened
from engram_tui.widgets.panel import finish_loads, styles_beside

# Textual lets up to two periods pass after a frame. At its 1/60 s, results would wait on the key's echo.
textual.screen.UPDATE_PERIOD = 1 / 200  # type: ignore[misc]


class EngramApp(App[None]):
    TITLE = "engram"
    CSS = styles_beside(__file__)
    BINDINGS = bindings(
        "App",
        Key("ctrl+p", "command_palette", "Go to anything", priority=True),
        Key("ctrl+q", "quit", "Quit, even while typing", priority=True, name="quit anywhere"),
    )

    def __init__(self, memory: Memory, light_terminal: bool = False) -> None:
        super().__init__()
        self.memory = memory
        self.shell = Shell(memory)
        settings = memory.settings
        fitting = (themes.LIGHT if light_terminal else themes.DARK).name
        self._remembered_theme = fitting if settings.app.theme == themes.AUTO else settings.app.theme
        self._remapped = settings.keys
        for name in list(self.available_themes):
            self.unregister_theme(name)
        for theme in themes.OFFERED:
            self.register_theme(theme)
        self.theme = self._remembered_theme if self._remembered_theme in self.available_themes else fitting

    def get_default_screen(self) -> Screen[None]:
        return self.shell

    def pop_screen(self) -> AwaitComplete:
        """Textual's list of themes closes twice on a repeated enter, which would end the app."""
        return super().pop_screen() if len(self.screen_stack) > 1 else AwaitComplete()

    async def on_event(self, event: events.Event) -> None:
        """Every text box has one line, and Textual's would keep only the first line of a paste."""
        if isinstance(event, events.Paste) and len(event.text.splitlines()) > 1:
            event.text = flattened(event.text)
        await super().on_event(event)

    def action_command_palette(self) -> None:
        from engram_tui.screens.palette import Palette
        from engram_tui.screens.palette.finder import Finder
        from engram_tui.screens.palette.offer import PaletteRow

        def run(offer: PaletteRow | None) -> None:
            if offer:
                self.call_later(offer.run)

        if self.screen is self.shell:
            self.push_screen(Palette(Finder(self, self.shell)), run)

    def get_key_display(self, binding: Binding) -> str:
        return key_label(binding.key).replace("ctrl+", "^")

    def on_mount(self) -> None:
        if self._remapped:
            self.set_keymap(self._remapped)
            self.call_after_refresh(self.shell.load, self._check_key_ids, None, "keys")
        if self.theme != self._remembered_theme:
            self.shell.warn(f"There is no theme {self._remembered_theme!r}. Pick one in the palette.")
            self._remembered_theme = self.theme
        self.theme_changed_signal.subscribe(self, self._remember_theme)

    def _check_key_ids(self) -> None:
        from engram_tui.screens.help import key_groups

        known = {row.id for rows in key_groups().values() for row in rows}
        if unknown := sorted(self._remapped.keys() - known):
            raise EngramError(f"No key has the id {', '.join(unknown)}. docs/keys.md lists them.")

    def _remember_theme(self, theme: Theme) -> None:
        from engram_store.model.config import change_setting

        if theme.name != self._remembered_theme:
            self._remembered_theme = theme.name
            self.shell.load(
                partial(change_setting, self.memory.home, "app.theme", theme.name), channel="theme"
            )


def tune_collector() -> None:
    """Collect garbage in small steps, and seldom all of it, since a long pause stalls a keystroke."""
    gc.freeze()
    gc.set_threshold(5_000, 4, 500)


def launch(home: Home | None = None) -> None:
    if not (sys.stdin.isatty() and sys.stdout.isatty()):
        raise EngramError("The app needs a terminal. `engram --help` lists the commands that work without.")
    tune_collector()
    with Memory(home) as memory:
        app = EngramApp(memory, memory.settings.app.theme == themes.AUTO and has_light_background())
        app.run()
        finish_loads()
    if app.return_code:
        sys.exit(app.return_code)
