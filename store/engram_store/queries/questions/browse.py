"""engram sessions, engram projects, engram show"""

import shlex
from collections.abc import Iterator
from typing import Annotated, Any

from msgspec import Struct
from msgspec.structs import asdict

from engram_store.library.documents import Citation
from engram_store.model.labels import day, iso
from engram_store.model.records import Document, Event, NoteVersion, Project
from engram_store.model.refs import Ref
from engram_store.queries.lookalikes import lookalikes
from engram_store.queries.query import About, InProject, Limit, Query
from engram_store.queries.rendering import Remark, Row, Styled, Table, line
from engram_store.queries.scoped import ScopedMemory
from engram_store.queries.shapes import document_json, session_json
from engram_store.queries.transcript import document_text
from engram_store.sources.agents import short_id


class SessionPage(Struct, frozen=True):
    sessions: list[Document]
    total: int
    several_hosts: bool


class ListSessions(Query[SessionPage], frozen=True):
    """List sessions, newest first."""

    command = "sessions"
    browses = True

    project: InProject = None
    limit: Limit = 30

    def run(self, memory: ScopedMemory) -> SessionPage:
        found = memory.narrowed(self.project).library.documents("session")
        hosts = {session.host for session in found}
        return SessionPage(found[: self.limit or None], len(found), len(hosts) > 1)

    def as_json(self, result: SessionPage) -> dict[str, Any]:
        return {"total": result.total, "sessions": [session_json(each) for each in result.sessions]}

    def as_text(self, result: SessionPage, width: int) -> Iterator[Row]:
        rows = []
        for session in result.sessions:
            agent = f"{session.agent}@{session.host}" if result.several_hosts else session.agent
            rows.append((short_id(session), day(session.ended), agent, session.project, session.title))
        yield Table(rows, ("cyan", "dim", "dim", "green"))
        if not result.total:
            yield Remark("No sessions. Run `engram ingest`.")
        elif len(rows) < result.total:
            yield Remark(f"{len(rows)} of {result.total}; --limit 0 lists all.")


class ProjectList(Struct, frozen=True):
    projects: list[Project]
    lookalikes: list[list[Project]]


class ListProjects(Query[ProjectList], frozen=True):
    """List projects, the one last worked on first."""

    command = "projects list"
    browses = True

    def run(self, memory: ScopedMemory) -> ProjectList:
        return ProjectList(memory.library.projects(), lookalikes(memory.library))

    def as_json(self, result: ProjectList) -> dict[str, Any]:
        names = ("id", "name", "roots", "sessions", "notes")
        projects = [
            {name: getattr(each, name) for name in names} | {"ended": iso(each.ended)}
            for each in result.projects
        ]
        return {
            "projects": projects,
            "lookalikes": [[each.id for each in group] for group in result.lookalikes],
        }

    def as_text(self, result: ProjectList, width: int) -> Iterator[Row]:
        rows = [
            (each.name, each.sessions, day(each.ended), ", ".join(each.roots)) for each in result.projects
        ]
        yield Table(rows, ("green", "", "dim")) if rows else Remark("No projects. Run `engram ingest`.")
        for into, *others in result.lookalikes:
            command = shlex.join(["engram", "projects", "merge", *(each.name for each in (*others, into))])
            yield Remark(f"{len(others) + 1} projects called {into.short_name} look like one: {command}")


class WholeDocument(Struct, frozen=True):
    document: Document
    text: str
    events: list[Event]
    versions: list[NoteVersion]
    citation: Citation | None


class ShowDocument(Query[WholeDocument], frozen=True):
    """Print a session or a note as Markdown, or the passage that a ref names."""

    command = "show"
    browses = True

    id: Annotated[str, About("An id or its start, a note's path, or a ref.", "ID-OR-REF")]

    def run(self, memory: ScopedMemory) -> WholeDocument:
        library, ref = memory.library, Ref.parse(self.id)
        citation = library.cite(ref) if ref else None
        document = citation.document if citation else library.find(self.id)
        events = library.events(document)
        text = document_text(library, document, events)
        return WholeDocument(document, text, events, library.versions(document), citation)

    def as_json(self, result: WholeDocument) -> dict[str, Any]:
        document, events = result.document, result.events
        whole = session_json(document) if document.kind == "session" else document_json(document)
        whole["text"] = result.text
        whole["messages"] = [
            _event_json(event) for event in events if event.kind in ("prompt", "reply", "brief", "notice")
        ]
        whole["recaps"] = [_event_json(event) for event in events if event.kind == "recap"]
        whole["actions"] = [_event_json(event) | asdict(event.action) for event in events if event.action]
        if document.kind == "note":
            whole["removed"] = document.removed
            whole["versions"] = [{"number": each.number, "at": iso(each.at)} for each in result.versions]
        if result.citation:
            whole |= {"ref": str(result.citation.ref), "passage": result.citation.text}
        return whole

    def as_text(self, result: WholeDocument, width: int) -> Iterator[Row]:
        document, citation = result.document, result.citation
        if citation:
            about = Styled(f"{document.kind} {document.id}", "dim")
            yield line(Styled(document.title, "bold"), about, separator="  ")
            yield line(f"\n{citation.text.strip()}", ref=str(citation.ref))
        else:
            yield line(result.text)


def _event_json(event: Event) -> dict[str, Any]:
    return {
        "kind": event.kind,
        "label": event.label,
        "at": iso(event.at),
        "thread": event.thread,
        "text": event.text,
    }
