"""The Audit tab: what has drifted in a folder of notes."""

from functools import partial
from pathlib import Path

from msgspec.structs import replace
from textual import on
from textual.app import ComposeResult
from textual.containers import Container
from textual.content import Content

from engram_store.audit import AuditFinding, AuditReport
from engram_store.model.labels import counted
from engram_store.model.refs import Ref
from engram_tui.screens.audit.evidence import EvidencePanel
from engram_tui.screens.audit.folders import FolderPicker, known_folders, shortened
from engram_tui.screens.audit.rows import Item, draw_item, item_key, lists_of
from engram_tui.screens.view import View
from engram_tui.ui.editor import open_in_editor
from engram_tui.ui.keys import Key, bindings
from engram_tui.ui.navigation import OpenDocument
from engram_tui.widgets.pane import Pane
from engram_tui.widgets.panel import styles_beside
from engram_tui.widgets.rows import Rows
from engram_tui.widgets.subtabs import SubTabs
from engram_tui.widgets.text import MUTED, line

# Each list, with what it says when it is empty.
_LISTS = {
    "Findings": ("Nothing to mend", "`f` picks another folder. `]` shows the other lists."),
    "Dismissed": ("Nothing is dismissed", "`d` on a finding dismisses it, and here restores it."),
    "Communities": ("No note links to another", "`f` picks another folder."),
    "Hubs": ("No note has many links", "`f` picks another folder."),
}
_FEWEST_ROWS = 3


class AuditView(View):
    DEFAULT_CSS = styles_beside(__file__, "audit")
    FOCUS = "Rows"
    ROW_ACTIONS = ("edit",)
    BINDINGS = bindings(
        "Audit",
        Key("e", "edit", "Open the editor at the line", footer="edit"),
        Key("E", "edit_other", "Open the other file, or the session that says otherwise"),
        Key("d", "dismiss", "Dismiss the finding, or restore a dismissed one", footer="dismiss"),
        Key("f", "folder", "Pick the folder", footer="folder"),
        Key("right_square_bracket", "next_list", "Show the next list", footer="lists"),
        Key("left_square_bracket", "previous_list", "Show the previous list"),
    )

    def __init__(self) -> None:
        super().__init__()
        self._folder: Path | None = None  # until one is picked, the likeliest
        self._report: AuditReport | None = None
        self._tabs = SubTabs(*_LISTS)
        self._rows = Rows[Item](self._draw, item_key)
        self._pane = Pane(self._rows, classes="list")
        self._evidence = EvidencePanel()

    def compose(self) -> ComposeResult:
        yield Container(self._tabs, self._pane, self._evidence)

    def reload(self) -> None:
        self._pane.load(self._audit, self._show)

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        if action in ("dismiss", "edit_other"):
            return isinstance(self._rows.current, AuditFinding)
        return super().check_action(action, parameters)

    def action_folder(self) -> None:
        def ask(folders: list[tuple[Path, str]]) -> None:
            self.app.push_screen(FolderPicker(folders), self._switch_to)

        self.load(lambda: known_folders(self.memory, self.project_id), ask, "folders")

    def action_next_list(self) -> None:
        self._tabs.step(1)

    def action_previous_list(self) -> None:
        self._tabs.step(-1)

    @on(Rows.Selected)
    def action_edit(self) -> None:
        if isinstance(item := self._rows.current, AuditFinding):
            self._edit(item.path, item.line)
        elif item:
            self._edit(item.paths[0], 1)

    def action_edit_other(self) -> None:
        item = self._rows.current
        if isinstance(item, AuditFinding) and item.other:
            self._edit(item.other, item.other_line or 1)
        elif isinstance(item, AuditFinding) and (ref := Ref.parse(item.ref)):
            cite = partial(self.memory.library.cite, ref)
            self.load(cite, lambda cited: self.post_message(OpenDocument(cited.document, str(ref))), "cite")

    def action_dismiss(self) -> None:
        finding, report = self._rows.current, self._report
        if not report or not isinstance(finding, AuditFinding):
            return
        dismissals = self.memory.audit.dismissals
        change = dismissals.remove if finding in report.dismissed else dismissals.add
        self.load(lambda: change(finding), channel=f"dismiss {finding.fingerprint}")
        self._show(_toggled(report, finding))

    def on_rows_highlighted(self) -> None:
        if self._report:
            self._evidence.follow(self._rows.current, Path(self._report.folder))

    def _audit(self) -> AuditReport | None:
        known = (folder for folder, _ in known_folders(self.memory, self.project_id, unasked=True))
        folder = self._folder or next(known, None)
        return self.memory.audit.run(folder, self.memory.settings.audit) if folder else None

    def _switch_to(self, folder: Path | None) -> None:
        if folder:
            self._folder = folder
            self._show(None)
            self._pane.empty(f"Reading {shortened(folder)}…")
            self.reload()

    def _edit(self, path: str, number: int) -> None:
        if open_in_editor(self.app, path, number):
            self.reload()

    @on(SubTabs.Changed)
    def _turned(self) -> None:
        self._rows.show([])
        self._show(self._report)

    def _show(self, report: AuditReport | None) -> None:
        self._report = report
        lists = dict(zip(_LISTS, lists_of(report), strict=True)) if report else {name: [] for name in _LISTS}
        items = lists[self._tabs.current]
        files = line(counted(report.notes, "Markdown file"), MUTED) if report else None
        self._tabs.show({name: len(each) for name, each in lists.items()}, files)
        self._rows.show(items)
        self._evidence.display = bool(items)
        self._pane.set_class(bool(items), "-fitted")
        self._pane.styles.height = max(len(items), _FEWEST_ROWS) + 2 if items else None
        self._pane.retitle(shortened(Path(report.folder)) if report else "")
        if not report:
            self._pane.empty("No folder of notes yet", "`f` picks one to check for drift and broken links.")
        elif not report.notes:
            self._pane.empty("This folder holds no Markdown", "`f` picks another.")
        elif items:
            self._pane.uncover()
        else:
            self._pane.empty(*_LISTS[self._tabs.current])

    def _draw(self, item: Item, width: int) -> Content:
        return draw_item(item, Path(self._report.folder if self._report else ""), width)


def _toggled(report: AuditReport, finding: AuditFinding) -> AuditReport:
    """Without auditing again, which takes seconds in a large vault."""
    findings, dismissed = (
        [each for each in findings if each != finding] if finding in findings else [finding, *findings]
        for findings in (report.findings, report.dismissed)
    )
    return replace(report, findings=findings, dismissed=dismissed)
