"""The pins, beside the brief that they go into."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from msgspec import Struct
from textual import on
from textual.app import ComposeResult
from textual.containers import VerticalScroll
from textual.content import Content
from textual.widgets import Static

from engram_store.library.pins import ROOM, LoadedPin, Pin, total_size
from engram_store.text.plain import one_line
from engram_tui.agents.brief import brief
from engram_tui.screens.dialogs import Confirm, Prompt
from engram_tui.screens.view import View
from engram_tui.ui.editor import open_in_editor
from engram_tui.ui.keys import Key, bindings
from engram_tui.ui.navigation import OpenPins
from engram_tui.widgets.pane import Pane
from engram_tui.widgets.panel import styles_beside
from engram_tui.widgets.rows import Rows
from engram_tui.widgets.text import FAINT, MUTED, fit, line, plain, spread, tail

_PROJECT_WIDTH = 20
_LINE_BREAK = "↵"  # an input has one line


class PinRow(Struct, frozen=True):
    loaded: LoadedPin
    project: str


def _draw(row: PinRow, width: int) -> Content:
    pin, state = row.loaded.pin, row.loaded.state
    project = line(row.project, "$text-secondary") if row.project else line("all projects", MUTED)
    file = line("file", MUTED) + " " + line(tail(pin.file, max(width - _PROJECT_WIDTH - 18, 8)))
    size = line(f"{row.loaded.size:,}", FAINT) if state == "whole" else line(state, "bold $text-error")
    return spread(fit(project, _PROJECT_WIDTH) + " " + (file if pin.file else line(pin.text)), size, width)


def _styled(brief_line: str) -> Content:
    if brief_line.startswith(("<engram-memory", "</engram-memory")):
        return plain(brief_line, FAINT)
    return plain(brief_line, "bold $text-primary" if brief_line.startswith("# ") else "")


class PinsView(View):
    DEFAULT_CSS = styles_beside(__file__)
    FOCUS = "Rows"
    ROW_ACTIONS = ("edit", "remove")
    BINDINGS = bindings(
        "Pins",
        Key("a", "add", "Pin a fact for the project in view", footer="add"),
        Key("A", "add_everywhere", "Pin a fact for all projects"),
        Key("f", "add_file", "Pin an index file", footer="file"),
        Key("e", "edit", "Reword the fact, or edit the file", footer="edit"),
        Key("d,delete", "remove", "Remove the pin", footer="remove"),
    )

    def __init__(self, request: OpenPins) -> None:
        super().__init__()
        self._rows = Rows[PinRow](_draw, lambda row: row.loaded.pin.key)
        self._pane = Pane(self._rows, title="Pins", id="pins")
        self._brief = Static()
        self._brief_pane = Pane(VerticalScroll(self._brief), id="brief")

    def compose(self) -> ComposeResult:
        yield self._pane
        yield self._brief_pane

    @property
    def _root(self) -> str:
        return self.shell.project.roots[0] if self.shell.project else ""

    @property
    def _project_label(self) -> str:
        return self.shell.project.name if self.shell.project else "all projects"

    def reload(self) -> None:
        self._pane.load(partial(self._listed, self._root), self._show)
        self._brief_pane.load(partial(brief, self.memory, self._root, self.log.error), self._show_brief)

    def _listed(self, root: str) -> list[PinRow]:
        pins = self.memory.pins
        return [PinRow(each, pins.project_name(each.pin)) for each in (pins.at(root) if root else pins.all())]

    def _show(self, rows: list[PinRow]) -> None:
        self._rows.show(rows)
        size = total_size([row.loaded for row in rows if self._root or not row.project])
        self._pane.retitle(f"Pins · {self._project_label}", f"{size:,} of {ROOM:,} characters")
        if not rows:
            advice = "`a` pins a fact that an agent must never miss; `f` pins an index file."
            self._pane.empty("Nothing is pinned", advice)

    def _show_brief(self, text: str) -> None:
        where = f"in {self._project_label}" if self._root else "outside any project"
        self._brief_pane.retitle(f"What an agent is told {where}")
        self._brief.update(Content("\n").join(map(_styled, text.splitlines())))

    def action_add(self) -> None:
        root = self._root
        self._ask(
            Prompt(f"Pin a fact for {self._project_label}"), lambda text: self.memory.pins.add(text, root)
        )

    def action_add_everywhere(self) -> None:
        self._ask(Prompt("Pin a fact for all projects"), self.memory.pins.add)

    def action_add_file(self) -> None:
        root = self._root
        prompt = Prompt(f"Pin a file for {self._project_label}", "Its path. It is read each time.")
        self._ask(prompt, lambda path: self.memory.pins.add_file(Path(path), root))

    @on(Rows.Selected)
    def action_edit(self) -> None:
        if row := self._rows.current:
            self._edit(row.loaded.pin)

    def _edit(self, pin: Pin) -> None:
        if pin.file:
            open_in_editor(self.app, pin.file)
            self.reload()
        else:
            prompt = Prompt("Reword the pin", value=pin.text.replace("\n", _LINE_BREAK))
            self._ask(prompt, lambda text: self.memory.pins.reword(pin, text.replace(_LINE_BREAK, "\n")))

    def action_remove(self) -> None:
        if row := self._rows.current:
            pin = row.loaded.pin
            question = Confirm("Remove this pin?", one_line(pin.text or pin.file, 300), "remove")
            remove = partial(self.memory.pins.remove, pin)
            self.app.push_screen(question, lambda agreed: self._write(remove) if agreed else None)

    def _ask(self, prompt: Prompt, write: Callable[[str], object]) -> None:
        self.app.push_screen(prompt, lambda text: self._write(partial(write, text)) if text else None)

    def _write(self, work: Callable[[], object]) -> None:
        self.load(work, lambda _: self.reload(), channel=f"write {id(work)}")
