"""The first run: what was found, the question whether to read it, and then the reading."""

from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from msgspec import Struct
from textual.app import ComposeResult
from textual.content import Content
from textual.widgets import Static

from engram_store.ingest.note_folders import NoteFolder
from engram_store.model.labels import counted
from engram_tui.agents.setup import SETUPS, found_setups
from engram_tui.agents.setup.edits import SettingsEdit, apply_all
from engram_tui.screens.chores import found_notes
from engram_tui.screens.dialogs import Confirm
from engram_tui.screens.first_reading import FirstIngestView
from engram_tui.screens.view import View
from engram_tui.ui.keys import Key, bindings
from engram_tui.widgets.pane import Pane
from engram_tui.widgets.panel import styles_beside
from engram_tui.widgets.text import FAINT, MUTED, fit, hint, home_path, line, spread, tail

if TYPE_CHECKING:
    from engram_store.ingest.discover import File

_CONSENT = "This also lets engram read your sessions, which the hooks need in order to save them."
_NONE_FOUND = "○ No sessions were found in any agent's usual folder."
_WIDTH = 66
_HEIGHT_WITHOUT_ROWS = 16
_LOGO = """\
┏━╸┏┓╻┏━╸┏━┓┏━┓┏┳┓
┣╸ ┃┗┫┃╺┓┣┳┛┣━┫┃┃┃
┗━╸╹ ╹┗━┛╹┗╸╹ ╹╹ ╹"""
_PROMISE = (
    "Nothing has been opened yet. engram only reads these files, takes out the secrets that it recognises, "
    "and keeps its copy on this machine."
)


class Source(Struct, frozen=True):
    agent: str
    folder: Path
    files: "list[File]"

    @property
    def transcripts(self) -> int:
        return len(self.files)

    @property
    def size(self) -> int:
        return sum(file.size for file in self.files)


def survey() -> list[Source]:
    """The agents that have transcripts. Goes by names and sizes alone: no file is opened."""
    from engram_store.ingest.discover import Discovery
    from engram_store.sources.agents import agent_named, usual_folders

    sources = []
    for agent, folders in usual_folders().items():
        found = Discovery()
        found.add(folder for folder in folders if folder.is_dir())
        if files := [*found.transcripts.values()]:
            folder = next((each for each in folders if files[0].path.is_relative_to(each)), folders[0])
            sources.append(Source(agent_named(agent).label, folder, files))
    return sorted(sources, key=lambda source: (-source.size, source.agent))


def _source_row(source: Source) -> Content:
    size = f"{source.size / 1e6:,.0f} MB" if source.size >= 1e6 else f"{source.size / 1e3:.0f} kB"
    found = line(f"{counted(source.transcripts, 'transcript')} · {size}")
    name = fit(line(source.agent, "bold"), 13)
    place = Content.styled("● ", "$success") + name + line(tail(home_path(source.folder), 24), MUTED)
    return spread(place, found, _WIDTH)


def _notes_row(folders: list[NoteFolder]) -> Content:
    place = home_path(folders[0].path) if len(folders) == 1 else counted(len(folders), "folder")
    found = line(f"{counted(sum(each.notes for each in folders), 'note')} · asked next", MUTED)
    name = Content.styled("○ ", FAINT) + fit(line(folders[0].origin, "bold"), 13)
    return spread(name + line(tail(place, 24), MUTED), found, _WIDTH)


class WelcomeView(View, can_focus=True):
    DEFAULT_CSS = styles_beside(__file__)
    BINDINGS = bindings(
        "First run",
        Key("enter,y", "read", "Read the sessions that were found", footer="read them"),
        Key("s", "set_up", "Connect your agents to engram", footer="connect agents"),
    )

    def __init__(self) -> None:
        super().__init__()
        self._text = Static()
        self._pane = Pane(self._text)
        self._files: list[File] = []

    def compose(self) -> ComposeResult:
        yield self._pane

    def focus_target(self) -> View:
        return self

    def reload(self) -> None:
        self._pane.load(lambda: (survey(), found_notes(self.memory)), lambda found: self._show(*found))
        self.load(lambda: self.memory.settings.sessions.ingest, self._agreed_elsewhere, "switch")

    def _agreed_elsewhere(self, agreed: bool | None) -> None:
        if agreed:
            self._consented([])

    def action_read(self) -> None:
        self.load(lambda: self.memory.ingest.consent(), self._consented, "consent")

    def _consented(self, switches: list[str]) -> None:
        if switches:
            self.tell(f"Turned on {' and '.join(switches)}. To undo: engram config set KEY false")
        self.shell.replace_overview(FirstIngestView(self._files))

    def action_set_up(self) -> None:
        self.load(_pending_changes, self._offer_set_up, "set up")

    def _offer_set_up(self, changes: list[SettingsEdit]) -> None:
        if changes:
            text = "\n\n".join([_CONSENT, *map(str, changes)])
            question = Confirm(f"Connect {_agents_offered()}", text, "connect")
            self.app.push_screen(question, partial(self._set_up, changes))
        else:
            self.tell("Connected already.")

    def _set_up(self, changes: list[SettingsEdit], agreed: bool | None) -> None:
        if agreed:
            self.load(partial(self._connect, changes), self.tell, "connect")

    def _connect(self, changes: list[SettingsEdit]) -> str:
        apply_all(changes)
        self.memory.ingest.consent()
        steps = (setup.next_step() for setup in found_setups())
        return " ".join(filter(None, ["Connected. `engram setup --remove` undoes it.", *steps]))

    def _show(self, sources: list[Source], notes: list[NoteFolder]) -> None:
        self._files = [file for source in sources for file in source.files]
        read = "Read them, and new ones as they come" if sources else "Read sessions as soon as there are any"
        choices = (
            f"`enter`  {read}",
            f"`s    `  Connect {_agents_offered()} to this memory (engram setup)",
            "`q    `  Leave. `engram demo` shows the app on sample data",
        )
        rows = list(map(_source_row, sources)) or [line(_NONE_FOUND, FAINT)]
        rows += [_notes_row(notes)] if notes else []
        blocks = (
            Content.styled(_LOGO, "$text-primary")
            + line("")
            + Content.styled("  the memory of your work with agents", MUTED),
            Content("\n").join(rows),
            line(_PROMISE, MUTED),
            Content("\n").join(hint(choice, "$foreground") for choice in choices),
        )
        self._pane.styles.height = _HEIGHT_WITHOUT_ROWS + len(rows)
        self._text.update(Content("\n\n").join(blocks))


def _pending_changes() -> list[SettingsEdit]:
    return [change for setup in found_setups() or SETUPS[:1] for change in setup.pending_changes()]


def _agents_offered() -> str:
    setups = found_setups() or SETUPS[:1]
    return setups[0].agent.label if len(setups) == 1 else f"your {len(setups)} agents"
