"""The notes tab: a list to filter, with the note under the cursor beside it."""

from functools import partial
from pathlib import Path

from textual import on
from textual.app import ComposeResult
from textual.widgets import Input

from engram_store.memory import Memory
from engram_store.model.labels import counted
from engram_store.model.paths import base_name
from engram_store.model.records import Document
from engram_store.model.refs import Ref
from engram_store.queries.questions.search import FindWords
from engram_store.queries.scoped import ScopedMemory
from engram_tui.screens.notes.note import edit_note
from engram_tui.screens.notes.pages import text_blocks
from engram_tui.screens.view import View
from engram_tui.ui.keys import Key, bindings
from engram_tui.widgets.documents import DocumentList, ListEntry
from engram_tui.widgets.filter import FilterBar
from engram_tui.widgets.pager.blocks import Block
from engram_tui.widgets.pager.pane import PagerPane
from engram_tui.widgets.pane import Pane
from engram_tui.widgets.rows import Rows

_MOST_HITS = 200


class NotesView(View):
    DEFAULT_CSS = """
    NotesView {
        layout: horizontal;
        & > .list { width: 40%; max-width: 70; }
        &.-narrow > .list, &.-empty > .list { width: 1fr; max-width: 100%; }
        &.-narrow > PagerPane, &.-empty > PagerPane { display: none; }
    }
    """
    FOCUS = "DocumentList"
    ROW_ACTIONS = ("edit",)
    BINDINGS = bindings("Notes", Key("e", "edit", "Open the note in $EDITOR", footer="edit"))

    def __init__(self) -> None:
        super().__init__()
        self._list = DocumentList(columns=False)
        self._filter = FilterBar("Search the notes", self._list)
        self._pane = Pane(self._filter, self._list, title="Notes", classes="list -filtered")
        self._preview = PagerPane()

    @property
    def document(self) -> Document | None:
        return self._list.document

    def compose(self) -> ComposeResult:
        yield self._pane
        yield self._preview

    def reload(self, keep_cursor: bool = True) -> None:
        notes = self.memory.browse(self.project_id).narrowed(kind="note")
        self._pane.load(partial(_notes, notes, self._filter.text), partial(self._show, keep_cursor))

    async def search_within(self) -> bool:
        self._filter.enter()
        return True

    def step_back(self) -> bool:
        return self._filter.step_back()

    def action_edit(self) -> None:
        if self.document:
            edit_note(self, self.document)

    @on(Input.Changed)
    def _typed(self) -> None:
        self.reload(keep_cursor=False)

    def _show(self, keep_cursor: bool, found: tuple[list[ListEntry], list[str]]) -> None:
        entries, words = found
        self._list.highlight(words, self._filter.text)
        self._list.show(entries, keep_cursor)
        self._pane.retitle("Notes", _count(entries, self.project_id) if entries else "")
        self.set_class(not (entries or self._filter.text), "-empty")
        if entries:
            return
        if self._filter.text:
            self._pane.empty("No note matches", "`esc` drops the filter.")
        elif self.project_id:
            self._pane.empty("This project has no notes", "`p` shows those of all projects.")
        else:
            self._pane.empty("No notes yet", "`engram ingest FOLDER` reads a folder of them.")

    @on(Rows.Highlighted)
    def _follow(self) -> None:
        entry = self._list.current
        self._preview.retitle(base_name(entry.document.path) if entry else "")
        self._preview.load(partial(_text, self.memory, entry), partial(self._show_preview, entry))

    def _show_preview(self, entry: ListEntry | None, blocks: list[Block]) -> None:
        self._preview.show(blocks)
        self._preview.open_at(Ref.parse(entry.ref) if entry else None, self._list.words)


def _notes(memory: ScopedMemory, text: str) -> tuple[list[ListEntry], list[str]]:
    if not text:
        return [_listed(note) for note in memory.library.documents("note")], []
    results = FindWords(text, limit=_MOST_HITS).run(memory).results
    return [ListEntry(hit.document, hit.passage.text, hit.passage.ref) for hit in results.hits], results.words


def _count(entries: list[ListEntry], project_id: str) -> str:
    """The overview counts only a project's own notes, so the shared ones are counted apart."""
    shared = sum(not entry.document.project_id for entry in entries) if project_id else 0
    return counted(len(entries) - shared, "note") + (f" · {shared:,} of no project" if shared else "")


def _listed(note: Document) -> ListEntry:
    return ListEntry(note, " · ".join(filter(None, ("/".join(Path(note.path).parts[-2:]), note.summary))))


def _text(memory: Memory, entry: ListEntry | None) -> list[Block]:
    return text_blocks(entry.document, memory.library.versions(entry.document)[-1]) if entry else []
