"""One session: its transcript, recaps and audit trail, beside what it has to do with."""

import re
from datetime import date, datetime
from functools import partial
from pathlib import Path
from typing import NamedTuple

from textual.content import Content

from engram_store.errors import EngramError
from engram_store.home import write_atomically
from engram_store.library.documents import Library
from engram_store.memory import Memory
from engram_store.model.labels import counted, day
from engram_store.model.records import Document
from engram_store.queries.handover import edited_files
from engram_store.queries.questions.related import FindRelated
from engram_store.queries.transcript import session_markdown
from engram_store.sources.agents import short_id
from engram_store.text.plain import fold
from engram_tui.screens.dialogs import Prompt
from engram_tui.screens.reader.transcript import Transcript
from engram_tui.screens.reading import ReadingView, notice
from engram_tui.ui.keys import Key, bindings
from engram_tui.ui.navigation import OpenDocument, OpenFile
from engram_tui.widgets.documents import facts_of
from engram_tui.widgets.links import Link, LinkPane, decision_links, document_link, relation_links
from engram_tui.widgets.pager.blocks import Block
from engram_tui.widgets.subtabs import SubTabs
from engram_tui.widgets.text import FAINT, MUTED, line, long_date, short_count

_TRANSCRIPT, _RECAPS, _TRAIL = "Transcript", "Recaps", "Audit trail"
_WHEN_EMPTY = {
    _TRANSCRIPT: (
        "This session has no messages of its own.",
        "What a fork copied is with the session it continues.",
    ),
    _RECAPS: ("The agent wrote no recap of this session.", "The side panel has a summary. `]` goes on."),
    _TRAIL: ("Nothing was edited or run in this session.", "`]` goes back to the transcript."),
}


class _Session(NamedTuple):
    document: Document
    transcript: Transcript
    conversation: list[Block]


class ReaderView(ReadingView):
    BINDINGS = bindings("Reader", Key("x", "export", "Export the session as Markdown", footer="export"))

    def __init__(self, request: OpenDocument) -> None:
        self._family = LinkPane("Forks", lines=2)
        self._related = LinkPane("Related notes", 2, "No note shares an entity with this session.")
        self._decisions = LinkPane("Decisions", lines=2)
        self._files = LinkPane("Files", when_empty="No file was edited.", fills=True)
        side = (self._family, self._related, self._decisions, self._files)
        super().__init__(request, SubTabs(*_WHEN_EMPTY), *side)
        self._session: _Session | None = None
        self._views: dict[str, list[Block]] = {}

    def reload(self) -> None:
        known = self._session
        self._pane.load(lambda: _read(self.memory.library, self.stored(), known), self._show)

    def show_tab(self, keep_place: bool = False) -> None:
        tab = self._tabs.current
        if self._session and tab not in self._views:
            transcript = self._session.transcript
            self._views[tab] = transcript.recaps() if tab == _RECAPS else transcript.audit_trail()
        self._pane.stops = "recap" if tab == _RECAPS else "prompt"
        self._pane.show(self._views.get(tab) or notice(*_WHEN_EMPTY[tab]), keep_place)

    def show_side(self) -> None:
        memory, document, session = self.memory, self._document, self._session
        self._about.show(document.summary_parts, _facts(document))
        self._family.load(lambda: _family(memory.library, document), self._family.show)
        related = FindRelated(document.id)
        self._related.load(lambda: relation_links(related.run(memory.browse())), self._related.show)
        self._decisions.load(lambda: _decisions(memory, document), self._decisions.show)
        self._files.load(lambda: _file_links(session) if session else [], self._files.show)

    def action_export(self) -> None:
        name = "-".join(re.findall(r"\w+", fold(self._document.title)))[:60].strip("-") or "session"
        path = f"./{day(self._document.started)}-{name}.md"
        self.app.push_screen(Prompt("Export as Markdown", "Write the session to", path), self._export)

    def _export(self, name: str | None) -> None:
        if name:
            self.load(partial(_write, self.memory.library, self._document, name), self.tell, f"export {name}")

    def _show(self, session: _Session) -> None:
        earlier, self._session, self._document = self._session, session, session.document
        if session is not earlier:
            self._views = {_TRANSCRIPT: session.conversation}
            recaps, audited = session.transcript.counts()
            self._tabs.show({_TRANSCRIPT: None, _RECAPS: recaps, _TRAIL: audited}, _byline(session.document))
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


def _byline(session: Document) -> Content:
    return (
        facts_of(session)
        + Content.styled(" · ", FAINT)
        + line(long_date(date.fromtimestamp(session.ended)), MUTED)
    )


def _facts(session: Document) -> dict[str, str]:
    started, lasted = datetime.fromtimestamp(session.started), _duration(session.ended - session.started)
    sizes = (counted(session.prompts, "prompt"), f"{short_count(session.output_tokens)} tokens out")
    return {
        "When": f"{started.day} {started:%b %Y %H:%M} · {lasted}" * (session.started > 0),
        "Size": " · ".join(sizes[: 1 + bool(session.output_tokens)]),
        "Folder": session.cwd,
        "Branch": session.branch,
        "Id": " on ".join(filter(None, (short_id(session), session.host))),
    }


def _duration(seconds: float) -> str:
    minutes = max(round(seconds / 60), 1)
    return (
        f"{minutes} min"
        if minutes < 100
        else f"{minutes / 60:.0f} h"
        if minutes < 2880
        else f"{minutes // 1440} days"
    )


def _file_links(session: _Session) -> list[Link]:
    files, project_id = edited_files(session.document, session.transcript.events), session.document.project_id
    return [
        Link(path, partial(OpenFile, path, project_id, session.document.id), str(files[path]), is_path=True)
        for path in sorted(files, key=lambda path: -files[path])
    ]


def _decisions(memory: Memory, session: Document) -> list[Link]:
    return decision_links(reversed(memory.browse().narrowed(document=session).decisions()))


def _family(library: Library, session: Document) -> list[Link]:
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
