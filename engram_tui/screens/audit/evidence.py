"""What lies behind the row under the cursor: one passage, or two side by side, and the fix."""

import re
from pathlib import Path

from msgspec import Struct
from textual.app import ComposeResult
from textual.containers import Horizontal, VerticalScroll
from textual.content import Content
from textual.widgets import Static

from engram_store.audit import AuditFinding
from engram_store.errors import UnreadableError
from engram_store.sources.notes.files import read_note
from engram_tui.screens.audit.rows import Group, Item, within
from engram_tui.widgets.pane import Pane
from engram_tui.widgets.panel import Panel
from engram_tui.widgets.text import MUTED, hint, line, plain

_BEFORE, _AFTER = 120, 1500  # characters around the evidence


class EvidenceSide(Struct, frozen=True):
    title: str
    text: Content
    key: str = ""  # what a key does with it


class PassagePane(Pane):
    def __init__(self) -> None:
        self._text = Static()
        self._scroller = VerticalScroll(self._text)
        super().__init__(self._scroller)

    def show(self, passage: EvidenceSide | None) -> None:
        self.display = passage is not None
        if passage:
            self.retitle(passage.title)
            self.border_subtitle = hint(passage.key) if passage.key else None
            self._text.update(passage.text)
            self._scroller.scroll_home(animate=False)


class EvidencePanel(Panel):
    def __init__(self) -> None:
        super().__init__()
        self._sides = PassagePane(), PassagePane()
        self._advice = Static(classes="advice")

    def compose(self) -> ComposeResult:
        yield self._advice
        yield Horizontal(*self._sides)

    def follow(self, item: Item | None, folder: Path) -> None:
        if item:
            self.load(lambda: _passages(item, folder), lambda passages: self._show(item, passages))

    def _show(self, item: Item, passages: tuple[EvidenceSide, EvidenceSide | None]) -> None:
        for side, passage in zip(self._sides, passages, strict=True):
            side.show(passage)
        self._advice.display = isinstance(item, AuditFinding)
        if isinstance(item, AuditFinding):
            sure = line(f"{item.confidence:.0%} sure" if item.confidence < 1 else "", MUTED)
            self._advice.update(
                Content.assemble(line(item.message), "  ", sure, "\n", line(f"→ {item.fix}", "$text-success"))
            )


def _passages(item: Item, folder: Path) -> tuple[EvidenceSide, EvidenceSide | None]:
    if isinstance(item, Group):
        members = plain("\n".join(within(folder, path) for path in item.paths), "$text-secondary")
        if item.kind == "hub":
            return _in_file(folder, item.paths[0], 1, "", "`e` edit"), None
        return EvidenceSide("Members, the best connected first", members, "`e` edit the first"), None
    first = _in_file(folder, item.path, item.line, item.evidence, "`e` edit")
    if item.other:
        return first, _in_file(folder, item.other, item.other_line or 1, item.other_evidence, "`E` edit")
    history = EvidenceSide(
        "In the history", plain(item.other_evidence, "bold"), "`E` open" if item.ref else ""
    )
    return first, history if item.other_evidence else None


def _in_file(folder: Path, path: str, number: int, evidence: str, key: str) -> EvidenceSide:
    """The evidence is highlighted, with so little before it that it shows without scrolling."""
    title = f"{within(folder, path)}:{number}"
    try:
        lines = read_note(Path(path)).split("\n")
    except UnreadableError:
        return EvidenceSide(title, plain(evidence, "bold"), key)
    lead = "\n".join(["", *lines[max(number - 3, 0) : number - 1], ""])
    rest = "\n".join(lines[number - 1 : number + 30])
    words = r"\s+".join(map(re.escape, evidence.removesuffix("…").split()))
    start, end = found.span() if (found := re.search(words, rest)) else (0, 0)
    before = _ending(lead + rest[:start])
    text = (
        plain(before, MUTED)
        + plain(rest[start:end], "bold on $accent 15%")
        + plain(rest[end : end + _AFTER], MUTED if words else "")
    )
    return EvidenceSide(title, text, key)


def _ending(text: str) -> str:
    text = text.lstrip("\n")
    return text if len(text) <= _BEFORE else "…" + text[-_BEFORE:].partition(" ")[2]
