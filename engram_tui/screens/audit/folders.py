"""The folders that can be audited, and the dialog that picks one."""

from collections import Counter
from pathlib import Path

from textual import on
from textual.app import ComposeResult
from textual.content import Content

from engram_store.memory import Memory
from engram_store.model.labels import counted
from engram_store.model.paths import is_catch_all
from engram_store.sources.agents import is_agent_memory
from engram_tui.screens.dialogs import Dialog
from engram_tui.widgets.rows import Rows
from engram_tui.widgets.text import MUTED, line, spread, tail

Choice = tuple[Path, str]  # a folder, and what it is


def known_folders(memory: Memory, project_id: str, unasked: bool = False) -> list[Choice]:
    """The likeliest first. A whole home folder is offered, but never read `unasked`."""
    sources, here = set(memory.ingest.sources()), Path.cwd()
    notes, own = Counter[Path](), set()
    for note in memory.library.documents("note"):
        path = Path(note.path)
        folder = (
            path.parent
            if is_agent_memory(path)
            else next((each for each in path.parents if each in sources), None)
        )
        if folder:
            notes[folder] += 1
        if project_id and note.project_id == project_id:
            own.add(folder)
    ranked = sorted(
        notes, key=lambda each: (each not in own, not here.is_relative_to(each), -notes[each], each)
    )
    choices = [(folder, counted(notes[folder], "note")) for folder in ranked if folder.is_dir()]
    if here in notes or (unasked and is_catch_all(here.as_posix())):
        return choices
    return [*choices, (here, "working directory")]


def shortened(folder: Path, width: int = 60) -> str:
    home = Path.home()
    return tail(str(Path("~", folder.relative_to(home)) if folder.is_relative_to(home) else folder), width)


class FolderPicker(Dialog[Path]):
    def __init__(self, choices: list[Choice]) -> None:
        super().__init__()
        self._choices = choices
        self._rows = Rows[Choice](_draw)

    def compose(self) -> ComposeResult:
        yield self.box("Audit a folder", "`enter` audit  `esc` cancel", self._rows)

    def on_mount(self) -> None:
        self._rows.styles.height = min(len(self._choices), 14)
        self._rows.show(self._choices)

    @on(Rows.Selected)
    def _picked(self, event: Rows.Selected) -> None:
        self.dismiss(event.item[0])


def _draw(choice: Choice, width: int) -> Content:
    folder, about = choice
    return spread(
        line(shortened(folder, width - len(about) - 2), "$text-secondary"), line(about, MUTED), width
    )
