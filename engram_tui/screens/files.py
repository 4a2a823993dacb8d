"""A file's history: the sessions that edited it, what each was asked, and what it changed."""

from collections.abc import Sequence
from functools import partial

from textual import on
from textual.app import ComposeResult
from textual.containers import Vertical

from engram_store.memory import Memory
from engram_store.model.labels import counted
from engram_store.model.records import Document
from engram_store.model.refs import Ref
from engram_store.queries.files import ProjectFile, SessionEdits
from engram_store.queries.profile import Timeline
from engram_tui.screens.reader.actions import action_block
from engram_tui.screens.reader.transcript import request
from engram_tui.screens.reader.why import ask_why
from engram_tui.screens.view import View
from engram_tui.ui.keys import Key, bindings
from engram_tui.ui.navigation import OpenDocument, OpenFile
from engram_tui.widgets.documents import DocumentList, ListEntry
from engram_tui.widgets.pager.blocks import Block, first_change
from engram_tui.widgets.pager.pager import Pager
from engram_tui.widgets.pager.pane import PagerPane
from engram_tui.widgets.pane import Pane
from engram_tui.widgets.rows import Rows
from engram_tui.widgets.timeline import TimelinePane


class FileView(View):
    DEFAULT_CSS = """
    FileView {
        layout: horizontal;
        & > Vertical { width: 36%; max-width: 64; }
        &.-narrow { layout: vertical; }
        &.-narrow > Vertical { layout: horizontal; width: 1fr; max-width: 100%; height: 8; }
        &.-narrow TimelinePane { width: 40%; height: 100%; }
    }
    """
    FOCUS = "DocumentList"
    BINDINGS = bindings("File", Key("w", "why", "Ask why the edit under the cursor was made", footer="why"))

    def __init__(self, request: OpenFile) -> None:
        super().__init__()
        self._file = ProjectFile(request.project_id, request.path)
        self._first_session = request.session_id
        self._visits: dict[str, SessionEdits] = {}
        self._list, self._timeline = DocumentList(columns=False), TimelinePane()
        self._sessions = Pane(self._list, title="Sessions")
        self._changes = PagerPane(title="Changes")
        self._changes.pager.opens_blocks = True

    @property
    def document(self) -> Document | None:
        return self._list.document

    @property
    def _edit_key(self) -> str:
        """Of the edit under the cursor, or else of the next one."""
        pager = self._changes.pager
        return first_change(pager.sheet.shown[pager.cursor :])

    def compose(self) -> ComposeResult:
        yield Vertical(self._timeline, self._sessions)
        yield self._changes

    def reload(self) -> None:
        self._sessions.load(partial(_history, self.memory, self._file), self._show)

    async def search_within(self) -> bool:
        self._changes.start_finding()
        return True

    def step_back(self) -> bool:
        return self._changes.stop_finding()

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        return action != "why" or bool(self._edit_key)

    def action_why(self) -> None:
        if session := self.document:
            ask_why(self, session, self._edit_key, lambda event: self._open_event(event.key))

    def _show(self, history: Sequence[tuple[SessionEdits, ListEntry]]) -> None:
        self._visits = {visit.session.id: visit for visit, _ in history}
        times = [at for visit in self._visits.values() for at in visit.times]
        figures = f"{counted(len(times), 'edit')} in {counted(len(history), 'session')}"
        self._timeline.show(self._file.path, figures, Timeline.of(times))
        self._list.show([entry for _, entry in history])
        if self._first_session in self._visits:
            self._list.move_to(list(self._visits).index(self._first_session))
        self._first_session = ""
        if not history:
            self._sessions.empty("No stored session edited this file", "`esc` goes back.")

    @on(Rows.Highlighted)
    def _follow(self) -> None:
        if session := self.document:
            self._changes.retitle(session.title)
            self._changes.load(partial(_changes, self.memory, self._visits[session.id]), self._changes.show)

    @on(Pager.Selected)
    def _open_at(self, event: Pager.Selected) -> None:
        self._open_event(event.block.key)

    def _open_event(self, key: str) -> None:
        if session := self.document:
            self.post_message(OpenDocument(session, str(Ref(session.id, key, 0, 1))))


def _history(memory: Memory, file: ProjectFile) -> list[tuple[SessionEdits, ListEntry]]:
    visits = memory.browse().files.history(file)
    firsts = memory.library.passages_by_id(visit.passages[0] for visit in visits)
    refs = {passage.id: passage.ref for passage in firsts}
    return [
        (visit, ListEntry(visit.session, _figures(visit), refs.get(visit.passages[0], "")))
        for visit in visits
    ]


def _figures(visit: SessionEdits) -> str:
    session = visit.session
    return " · ".join(filter(None, (counted(len(visit.times), "edit"), session.agent, session.branch)))


def _changes(memory: Memory, visit: SessionEdits) -> list[Block]:
    blocks = []
    for change in memory.browse().files.by_prompt(visit):
        blocks += [request(change.prompt)] if change.prompt else []
        for edit in change.edits:
            if edit.action:
                blocks.append(action_block(visit.session, edit, edit.action, timed=True))
                blocks[-1].folded, blocks[-1].spaced = False, True
    return blocks
