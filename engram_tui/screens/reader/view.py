"""One session: its transcript, changes, outline, recaps and audit trail, beside what it has to do with."""

import re
from datetime import datetime
from functools import partial
from pathlib import Path
from typing import NamedTuple

from textual import on

from engram_store.errors import EngramError
from engram_store.home import write_atomically
from engram_store.library.documents import Library
from engram_store.memory import Memory
from engram_store.model.labels import counted, day
from engram_store.model.records import Document, Event
from engram_store.queries.handover import edited_files
from engram_store.queries.questions.changes import ShowChanges
from engram_store.queries.questions.related import FindRelated
from engram_store.queries.transcript import session_markdown
from engram_store.sources.agents import short_id
from engram_store.text.plain import fold
from engram_tui.screens.dialogs import Prompt
from engram_tui.screens.marking import MarkingView
from engram_tui.screens.reader.changes import change_blocks
from engram_tui.screens.reader.outline import outline
from engram_tui.screens.reader.transcript import Transcript
from engram_tui.screens.reader.why import ask_why
from engram_tui.screens.reading import ReadingView, notice
from engram_tui.ui.keys import Key, bindings
from engram_tui.ui.navigation import OpenDocument, OpenFile
from engram_tui.widgets.documents import facts_of
from engram_tui.widgets.links import LinkPane, LinkRow, decision_links, document_link, relation_links
from engram_tui.widgets.pager.blocks import Block
from engram_tui.widgets.pager.pager import Pager
from engram_tui.widgets.pager.sheet import Position
from engram_tui.widgets.subtabs import SubTabs
from engram_tui.widgets.text import short_count

_TRANSCRIPT, _CHANGES, _OUTLINE, _RECAPS, _TRAIL = "Transcript", "Changes", "Outline", "Recaps", "Audit trail"
_WHEN_EMPTY = {
    _TRANSCRIPT: (
        "This session has no messages of its own.",
        "What a fork copied is with the session it continues.",
    ),
    _CHANGES: ("This session edited no file and made no commit.", "`]` goes on."),
    _OUTLINE: ("This session has no prompts of its own.", "`]` goes on."),
    _RECAPS: ("The agent wrote no recap of this session.", "The side panel has a summary. `]` goes on."),
    _TRAIL: ("Nothing was edited or run in this session.", "`]` goes back to the transcript."),
}
_STOPS = {_TRANSCRIPT: "prompt", _OUTLINE: "day", _RECAPS: "recap", _TRAIL: "prompt"}


class _Session(NamedTuple):
    document: Document
    transcript: Transcript
    conversation: list[Block]


class ReaderView(ReadingView, MarkingView):
    BINDINGS = bindings(
        "Reader",
        Key("w", "why", "Ask why the edit or commit under the cursor was made", footer="why"),
        Key("d", "changes", "Show the changes, or go back to the transcript", footer="changes"),
        Key("o", "outline", "Show the outline of prompts, or go back to the transcript", footer="outline"),
        Key("x", "export", "Export the session as Markdown", footer="export"),
    )

    def __init__(self, request: OpenDocument) -> None:
        self._family = LinkPane("Forks", lines=2)
        self._related = LinkPane("Related notes", 2, "No note shares an entity with this session.")
        self._decisions = LinkPane("Decisions", lines=2)
        self._files = LinkPane("Files", when_empty="No file was edited.", fills=True)
        side = (self._family, self._related, self._decisions, self._files)
        super().__init__(request, SubTabs(*_WHEN_EMPTY), *side)
        self._session: _Session | None = None
        self._views: dict[str, list[Block]] = {}
        self._shown_tab = ""
        self._find_tab = ""  # the view in which the last find began
        self._places: dict[str, tuple[Position, int]] = {}  # the top line and the cursor of each view left

    def reload(self) -> None:
        known = self._session
        self._pane.load(lambda: _read(self.memory.library, self.stored(), known), self._show)

    def show_tab(self, keep_place: bool = False) -> None:
        tab = self._tabs.current
        if tab in self._views:
            self._show_blocks(tab, keep_place, self._views[tab])
        elif self._session:
            make = partial(_blocks, self.memory, self._session, tab)
            self.load(make, partial(self._show_blocks, tab, keep_place), "view")

    def show_side(self) -> None:
        memory, document, session = self.memory, self._document, self._session
        self._about.load(
            partial(memory.marks.tags, document),
            lambda tags: self._about.show(document.summary_parts, _facts(document, tags)),
        )
        self._family.load(lambda: _family(memory.library, document), self._family.show)
        related = FindRelated(document.id)
        self._related.load(lambda: relation_links(related.run(memory.browse())), self._related.show)
        self._decisions.load(lambda: _decisions(memory, document), self._decisions.show)
        self._files.load(lambda: _file_links(session) if session else [], self._files.show)

    async def search_within(self) -> bool:
        self._find_tab = self._tabs.current
        return await super().search_within()

    def step_back(self) -> bool:
        """Out of a find or the side panel, else to the transcript. A find that began there is kept."""
        was_elsewhere = self._tabs.current != _TRANSCRIPT
        keeps_find = was_elsewhere and self._find_tab == _TRANSCRIPT and self._pane.display
        if not keeps_find and super().step_back():
            return True
        self._tabs.choose(_TRANSCRIPT)
        return was_elsewhere

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        if action == "why":
            return bool(self._pane.change_key)
        return super().check_action(action, parameters)

    def leave_forgotten(self) -> None:
        self.shell.close_view()

    def action_changes(self) -> None:
        self._toggle(_CHANGES)

    def action_outline(self) -> None:
        self._toggle(_OUTLINE)

    def action_why(self) -> None:
        ask_why(self, self._document, self._pane.change_key, self._read_from)

    def action_export(self) -> None:
        name = "-".join(re.findall(r"\w+", fold(self._document.title)))[:60].strip("-") or "session"
        path = f"./{day(self._document.started)}-{name}.md"
        self.app.push_screen(Prompt("Export as Markdown", "Write the session to", path), self._export)

    def _export(self, name: str | None) -> None:
        if name:
            self.load(partial(_write, self.memory.library, self._document, name), self.tell, f"export {name}")

    def _toggle(self, tab: str) -> None:
        if not self._pane.display:
            self.action_details()
        self.screen.set_focus(self._pane.pager)
        self._tabs.choose(_TRANSCRIPT if self._tabs.current == tab else tab)

    def _read_from(self, event: Event) -> None:
        self._jump_to(event.key)

    @on(Pager.Selected)
    def _follow_block(self, selected: Pager.Selected) -> None:
        self._jump_to(selected.block.key)

    def _jump_to(self, key: str) -> None:
        """To an event in the transcript."""
        self._tabs.current = _TRANSCRIPT
        self._tabs.refresh()
        self.show_tab()
        self._pane.go_to_key(key)

    def _show_blocks(self, tab: str, keep_place: bool, blocks: list[Block]) -> None:
        """A view opens where it was left, and the outline at the prompt that is being read."""
        self._views[tab] = blocks
        if tab != self._tabs.current:
            return
        pager, left = self._pane.pager, self._shown_tab
        prompts = [each.key for each in pager.sheet.shown[: pager.cursor + 1] if each.landmark]
        if left != tab:
            self._places[left] = pager.top, pager.cursor
        self._shown_tab, self._pane.stops = tab, _STOPS.get(tab, "")
        pager.opens_blocks = tab != _TRANSCRIPT
        self._pane.show(blocks or notice(*_WHEN_EMPTY[tab]), keep_place and left == tab)
        if (left, tab) == (_TRANSCRIPT, _OUTLINE) and prompts:
            self._pane.go_to_key(prompts[-1])
        elif left != tab and blocks and tab in self._places:
            pager.show_from(*self._places[tab])

    def _show(self, session: _Session) -> None:
        earlier, self._session, self._document = self._session, session, session.document
        if session is not earlier:
            self._views, self._places = {_TRANSCRIPT: session.conversation}, {}
            recaps, audited = session.transcript.counts()
            files = len(edited_files(session.document, session.transcript.events))
            prompts = session.document.prompts
            counts = {_TRANSCRIPT: None, _CHANGES: files, _OUTLINE: prompts, _RECAPS: recaps, _TRAIL: audited}
            self._tabs.show(counts, facts_of(session.document))
            self._pane.retitle(session.document.title)
            self.show_tab(keep_place=earlier is not None)
        if earlier is None:
            self.open_as_asked()
        self.refresh_side()


def _read(library: Library, document: Document, known: _Session | None) -> _Session:
    if known and known.document == document:
        return known
    transcript = Transcript(document, library.events(document))
    return _Session(document, transcript, transcript.conversation())


def _blocks(memory: Memory, session: _Session, tab: str) -> list[Block]:
    if tab == _CHANGES:
        return change_blocks(ShowChanges(session.document.id).run(memory.browse()))
    if tab == _OUTLINE:
        return outline(session.transcript.events)
    return session.transcript.recaps() if tab == _RECAPS else session.transcript.audit_trail()


def _facts(session: Document, tags: tuple[str, ...]) -> dict[str, str]:
    started = datetime.fromtimestamp(session.started)
    lasted = _duration(session.ended - session.started)
    sizes = [counted(session.prompts, "prompt")]
    if session.output_tokens:
        sizes.append(f"{short_count(session.output_tokens)} tokens out")
    return {
        "When": f"{started.day} {started:%b %Y %H:%M} · {lasted}" if session.started > 0 else "",
        "Size": " · ".join(sizes),
        "Folder": session.cwd,
        "Branch": session.branch,
        "Tags": " ".join(f"#{tag}" for tag in tags),
        "Id": " on ".join(filter(None, (short_id(session), session.host))),
    }


def _duration(seconds: float) -> str:
    minutes = max(round(seconds / 60), 1)
    if minutes < 100:
        return f"{minutes} min"
    hours = minutes / 60
    return f"{hours:.0f} h" if hours < 48 else f"{hours // 24:.0f} days"


def _file_links(session: _Session) -> list[LinkRow]:
    files = edited_files(session.document, session.transcript.events)
    project_id = session.document.project_id
    return [
        LinkRow(
            path, partial(OpenFile, path, project_id, session.document.id), str(files[path]), is_path=True
        )
        for path in sorted(files, key=lambda path: -files[path])
    ]


def _decisions(memory: Memory, session: Document) -> list[LinkRow]:
    return decision_links(reversed(memory.browse().narrowed(document=session).decisions()))


def _family(library: Library, session: Document) -> list[LinkRow]:
    parent = library.get(session.forked_from)
    forks = [each for each in library.documents("session") if each.forked_from == session.id]
    above = [document_link(parent, "this session was forked from it")] if parent else []
    return above + [document_link(fork, "forked from this session") for fork in forks]


def _write(library: Library, session: Document, name: str) -> str:
    try:
        path = Path(name).expanduser().absolute()
        if path.exists():
            raise EngramError(f"{path} exists already. Give another path.")
        write_atomically(path, session_markdown(session, library.events(session)).encode())
    except (OSError, RuntimeError) as error:
        raise EngramError(
            f"Cannot write {name}: {getattr(error, 'strerror', error)}. Give another path."
        ) from error
    return f"Wrote {path}"
