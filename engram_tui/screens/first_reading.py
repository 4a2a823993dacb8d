"""The first ingest. The newest sessions are read first, and can be opened while the rest follow."""

import heapq
from collections.abc import Sequence
from contextlib import suppress
from typing import TYPE_CHECKING

from textual.app import ComposeResult
from textual.content import Content
from textual.widgets import Static

from engram_store.home import BusyError
from engram_store.ingest.note_folders import NoteFolder
from engram_store.ingest.report import STAGES, Progress
from engram_store.model.labels import counted
from engram_store.model.records import Document
from engram_tui.screens.chores import Chores, found_notes
from engram_tui.screens.live import WatcherUpdate
from engram_tui.screens.opening import Opening, read_opening
from engram_tui.screens.sessions.listing import Listing
from engram_tui.widgets.pane import Pane
from engram_tui.widgets.text import FAINT, hint

if TYPE_CHECKING:
    from engram_store.ingest.discover import File

_HEAD_START_FILES, _HEAD_START_BYTES = 8, 3 << 20


class FirstIngestView(Listing):
    """The watcher does the reading, even where `app.watch` says that it is not to stay."""

    def __init__(self, found: "Sequence[File]") -> None:
        super().__init__("Sessions so far")
        self._found = found
        self._bar = Static(hint(" Looking through the folders…"))
        self._bar_pane = Pane(self._bar, title="Starting", classes="search")

    def compose(self) -> ComposeResult:
        yield self._bar_pane
        yield from super().compose()

    def on_mount(self) -> None:
        self.shell.live.updates.subscribe(self, self._follow)
        self.shell.live.start()
        self.shell.load(self._read_newest, lambda _: self.shell.action_reload(), "newest")

    def _read_newest(self) -> None:
        """A few are read here, in the second or two that the watcher and its workers take to start."""
        paths, room = [], _HEAD_START_BYTES
        for file in heapq.nlargest(_HEAD_START_FILES, self._found, key=lambda file: file.modified):
            if file.size <= room:
                paths.append(file.path)
                room -= file.size
        if paths:
            with suppress(BusyError):
                self.memory.ingest.refresh(paths, publish=False, timeout=0)

    def reload(self) -> None:
        self.pane.load(lambda: self.memory.library.documents("session"), self.list_sessions)

    def list_sessions(self, sessions: list[Document]) -> None:
        at_top = self.rows.cursor == 0
        super().list_sessions(sessions)
        if at_top:
            self.rows.move_to(0)
        if not sessions:
            self.pane.empty("Reading the newest sessions first", "They appear here in a moment.")

    def _follow(self, update: WatcherUpdate) -> None:
        if update.progress:
            self._show_progress(update.progress)
        elif update.state in ("watching", "standby"):
            self.shell.live.updates.unsubscribe(self)
            self._show_progress(Progress("graph"))
            self.load(self._published, lambda found: self._finish(*found))
        else:
            self._say("Reading has stopped", update.fault)

    def _published(self) -> tuple[Opening, list[NoteFolder]]:
        self.memory.ingest.publish()
        return read_opening(self.memory), found_notes(self.memory)

    def _finish(self, opening: Opening, notes: list[NoteFolder]) -> None:
        """Switch to the overview and offer the notes, unless the person has begun to look around."""
        shell = self.shell
        if notes and self.rows.cursor == 0 and shell.view is self and self.app.screen is self.screen:
            Chores(self.app, shell).offer_notes(notes)
        elif notes:
            self.tell(f"Found {counted(len(notes), 'folder')} of notes. ctrl+p lists them: Find notes.")
        if not opening.watch:
            shell.live.stop()
        if self.rows.cursor == 0:
            if shell.view is self:
                shell.choose_project(opening.project)
            shell.replace_overview()
        else:
            shell.release_overview()
            self._say("Everything has been read", "`1` opens the overview.")

    def _show_progress(self, progress: Progress) -> None:
        share = progress.done / progress.total if progress.total else 1
        width = max(self._bar.size.width - 7, 0)
        done = round(width * share)
        bar = Content.assemble(" ", ("━" * done, "$primary"), ("─" * (width - done), FAINT), f" {share:4.0%}")
        self._bar_pane.retitle(STAGES[progress.stage])
        self._bar.update(bar, layout=False)

    def _say(self, title: str, advice: str) -> None:
        self._bar_pane.retitle(title)
        self._bar.update(hint(f" {advice}"), layout=False)
