"""One session: its transcript, recaps and audit trail, beside what it has to do with."""

import re
from datetime import datetime
from functools import partial
from pathlib import Path
from typing import NamedTuple

from textual.content import Content

from engram_store.errors import EngramError
from engram_store.library import Library
from engram_store.memory import Memory
from engram_store.records import Document, Event, Scope
from engram_store.text import fold
from engram_tui.keys import Key, bindings
from engram_tui.navigation import OpenDocument, OpenFile
from engram_tui.resume import edited_files
from engram_tui.screens.dialogs import Prompt
from engram_tui.screens.reader.transcript import Transcript
from engram_tui.screens.reading import ReadingView, notice
from engram_tui.shapes import counted, day, short_id
from engram_tui.transcript import session_markdown
from engram_tui.widgets.documents import facts_of
from engram_tui.widgets.links import Link, LinkPane, decision_links, document_link, relation_links
from engram_tui.widgets.pager.blocks import Block
from engram_tui.widgets.subtabs import SubTabs
from engram_tui.widgets.text import FAINT, MUTED, line, long_date, short_count

_WHEN_EMPTY = {
    "Transcript": (
        "This session has no messages of its own.",
        "What a fork copied is with the session it continues.",
    ),
    "Recaps": ("The agent wrote no recap of this session.", "The side panel has a summary. `]` goes on."),
    "Audit trail": ("Nothing was edited or run in this session.", "`]` goes back to the transcript."),
}


class _Session(NamedTuple):
    document: Document
    events: list[Event]
    views: dict[str, list[Block]]


class ReaderView(ReadingView):
    BINDINGS = bindings("Reader", Key("x", "export", "Export the session as Markdown", footer="export"))

    def __init__(self, request: OpenDocument) -> None:
        self._family = LinkPane("Forks", lines=2)
        self._related = LinkPane("Related notes", 2, "No note shares an entity with this session.")
        self._decisions = LinkPane("Decisions", lines=2)
        self._files = LinkPane("Files", when_empty="No file was edited.", fills=True)
        side = (self._family, self._related, self._decisions, self._files)
        super().__init__(request, SubTabs(*_WHEN_EMPTY), *side, stops="prompt")
        self._views: dict[str, list[Block]] = {}

    def reload(self) -> None:
        known = self._document if self._views else None
        self._pane.load(lambda: _read(self.memory.library, self.stored(), known), self._show)

    def show_tab(self, keep_place: bool = False) -> None:
        blocks = self._views.get(self._tabs.current, [])
        self._pane.show(blocks or notice(*_WHEN_EMPTY[self._tabs.current]), keep_place)

    def action_export(self) -> None:
        name = "-".join(re.findall(r"\w+", fold(self._document.title)))[:60].strip("-") or "session"
        path = Path.cwd() / f"{day(self._document.started)}-{name}.md"
        self.app.push_screen(Prompt("Export as Markdown", "Write the session to", str(path)), self._export)

    def _export(self, name: str | None) -> None:
        if name:
            self.load(partial(_write, self.memory.library, self._document, name), self.tell, f"export {name}")

    def _show(self, session: _Session | None) -> None:
        if session:
            self._show_session(session)
        memory, document = self.memory, self._document
        self._related.load(lambda: relation_links(memory.related(document)), self._related.show)
        self._decisions.load(lambda: _decisions(memory, document), self._decisions.show)
        self._family.load(lambda: _family(memory.library, document), self._family.show)

    def _show_session(self, session: _Session) -> None:
        opening, document = not self._views, session.document
        self._document, self._views = document, session.views
        self._pane.retitle(document.title)
        self._tabs.show(_counts(session), _byline(document))
        self.show_tab(keep_place=not opening)
        if opening:
            self._pane.open_at(self._ref, self._words)
        self._about.show(document.summary, _facts(document))
        self._files.show(_file_links(session))


def _read(library: Library, document: Document, known: Document | None) -> _Session | None:
    """None if it is as it was."""
    if document == known:
        return None
    events = library.events(document)
    transcript = Transcript(document, events)
    views = (transcript.conversation(), transcript.recaps(), transcript.audit_trail())
    return _Session(document, events, dict(zip(_WHEN_EMPTY, views, strict=True)))


def _counts(session: _Session) -> dict[str, int | None]:
    _, recaps, trail = session.views.values()
    counts = (None, sum(block.landmark for block in recaps), sum(not block.landmark for block in trail))
    return dict(zip(session.views, counts, strict=True))


def _byline(session: Document) -> Content:
    return facts_of(session) + Content.styled(" · ", FAINT) + line(day(session.ended), MUTED)


def _facts(session: Document) -> dict[str, str]:
    started = datetime.fromtimestamp(session.started)
    sizes = (counted(session.prompts, "prompt"), f"{short_count(session.output_tokens)} tokens out")
    return {
        "Started": f"{long_date(started.date())}, {started:%H:%M}" * (session.started > 0),
        "Size": " · ".join(
            (*sizes[: 1 + bool(session.output_tokens)], _duration(session.ended - session.started))
        ),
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
    files, project_id = edited_files(session.document, session.events), session.document.project_id
    return [
        Link(path, partial(OpenFile, path, project_id), str(files[path]), is_path=True)
        for path in sorted(files, key=lambda path: -files[path])
    ]


def _decisions(memory: Memory, session: Document) -> list[Link]:
    return decision_links(reversed(memory.decisions.find(Scope(document_id=session.id))))


def _family(library: Library, session: Document) -> list[Link]:
    parent = library.get(session.forked_from)
    forks = [each for each in library.documents("session") if each.forked_from == session.id]
    above = [document_link(parent, "this session was forked from it")] if parent else []
    return above + [document_link(fork, "forked from this session") for fork in forks]


def _write(library: Library, session: Document, name: str) -> str:
    try:
        path = Path(name).expanduser().absolute()
        with path.open("x", encoding="utf-8") as file:
            file.write(session_markdown(session, library.events(session)))
    except (OSError, RuntimeError) as error:
        raise EngramError(
            f"Cannot write {name}: {getattr(error, 'strerror', error)}. Give another path."
        ) from error
    return f"Wrote {path}"
