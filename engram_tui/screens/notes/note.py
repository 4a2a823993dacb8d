"""One note: its text and its earlier versions, beside its links and the sessions that go with it."""

from datetime import date
from functools import partial
from pathlib import Path
from typing import NamedTuple

from msgspec.structs import replace

from engram_store.errors import NotFoundError
from engram_store.library.documents import Library
from engram_store.model.labels import counted
from engram_store.model.records import Document, NoteVersion, Scope
from engram_store.queries.related import NoteLinks
from engram_tui.screens.notes.pages import history_blocks, text_blocks
from engram_tui.screens.reading import ReadingView, notice
from engram_tui.screens.view import View
from engram_tui.ui.editor import open_in_editor
from engram_tui.ui.keys import Key, bindings
from engram_tui.ui.navigation import OpenDocument
from engram_tui.widgets.links import LinkPane, decision_links, document_link, relation_links
from engram_tui.widgets.pager.blocks import Block
from engram_tui.widgets.subtabs import SubTabs
from engram_tui.widgets.text import line, long_date

_TEXT, _HISTORY = "Note", "History"


class _Note(NamedTuple):
    document: Document
    versions: list[NoteVersion]


def edit_note(view: View, note: Document, at_line: int = 1) -> None:
    """What was saved is read in at once."""
    if open_in_editor(view.app, note.path, at_line):
        refresh = partial(view.memory.ingest.refresh, [Path(note.path)])
        view.load(refresh, lambda _: view.shell.action_reload(), f"edited {note.id}")


class NoteView(ReadingView):
    BINDINGS = bindings(
        "Note",
        Key("e", "edit", "Open the note in $EDITOR", footer="edit"),
        Key("v", "version", "Read the version under the cursor in full", footer="read version"),
    )

    def __init__(self, request: OpenDocument) -> None:
        self._incoming = LinkPane("Backlinks")
        self._outgoing = LinkPane("Links to")
        self._decisions = LinkPane("Decisions", lines=2)
        self._related = LinkPane(
            "Related sessions", 2, "No session shares an entity with this note.", fills=True
        )
        side = (self._incoming, self._outgoing, self._decisions, self._related)
        super().__init__(request, SubTabs(_TEXT, _HISTORY), *side)
        self._versions: list[NoteVersion] = []
        self._earlier: NoteVersion | None = None  # has a tab of its own
        self._opening = True

    def reload(self) -> None:
        self.load(lambda: _read(self.memory.library, self.stored()), self._show)

    def failed(self, error: Exception) -> None:
        if self._opening or isinstance(error, NotFoundError):
            self._pane.failed(error)
        else:
            super().failed(error)

    def show_tab(self, keep_place: bool = False) -> None:
        self.refresh_bindings()
        if not self._versions:
            return
        tab, note, versions = self._tabs.current, self._document, self._versions
        version = self._earlier if self._earlier and tab != _TEXT else versions[-1]
        blocks = partial(history_blocks, versions) if tab == _HISTORY else partial(text_blocks, note, version)
        self._pane.stops = "" if tab == _HISTORY else "section"
        self._pane.load(blocks, partial(self._show_blocks, keep_place))

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        return action != "version" or self._tabs.current == _HISTORY

    def action_edit(self) -> None:
        block, in_text = self._pane.pager.block, self._tabs.current == _TEXT
        above = self._versions[-1].text.count("\n", 0, block.start) if block and in_text else 0
        edit_note(self, self._document, above + 1)

    def action_version(self) -> None:
        if block := self._pane.pager.block:
            self._tabs.choose(self._tab_for(block.key))

    def _tab_for(self, anchor: str) -> str:
        """An earlier version is given one."""
        self._earlier = next(
            (each for each in self._versions[:-1] if each.anchor == anchor != self._versions[-1].anchor), None
        )
        self._show_tabs()
        return f"Version {self._earlier.number}" if self._earlier else _TEXT

    def _show_tabs(self) -> None:
        earlier = {f"Version {self._earlier.number}": None} if self._earlier else {}
        gone = "The file is gone; this is the text it last had." if self._document.removed else ""
        aside = line(gone, "$text-warning") or line(self._document.project, "$text-secondary")
        self._tabs.show({_TEXT: None, _HISTORY: len(self._versions), **earlier}, aside)

    def _show(self, note: _Note) -> None:
        changed = note.versions != self._versions
        self._document, self._versions = note
        self._pane.retitle(note.document.title)
        if self._opening and self._ref:
            if version := self._ref.version_among(self._versions):
                self._ref = replace(self._ref, anchor=version.anchor)
            self._tabs.current = self._tab_for(self._ref.anchor)
        self._show_tabs()
        if changed:
            self.show_tab(keep_place=not self._opening)
        self.refresh_side()

    def _show_blocks(self, keep_place: bool, blocks: list[Block]) -> None:
        self._pane.show(blocks or notice("This note is empty.", "`e` opens it in your editor."), keep_place)
        if self._opening:
            self._opening = False
            self.open_as_asked()

    def show_side(self) -> None:
        memory, document, versions = self.memory, self._document, self._versions
        facts = {
            "File": document.path,
            "Saved": long_date(date.fromtimestamp(versions[-1].at)),
            "Size": counted(len(versions[-1].text.split()), "word"),
        }
        self._about.show({}, facts)
        scope = Scope(document_id=document.id)
        relations = memory.browse().relations
        self._incoming.load(partial(relations.links, document), self._show_links)
        self._decisions.load(lambda: decision_links(memory.decisions.find(scope)), self._decisions.show)
        self._related.load(lambda: relation_links(relations.of(document, 20)), self._related.show)

    def _show_links(self, links: NoteLinks) -> None:
        self._incoming.show([document_link(each) for each in links.incoming])
        self._outgoing.show([document_link(each) for each in links.outgoing])


def _read(library: Library, note: Document) -> _Note:
    return _Note(note, library.versions(note))
