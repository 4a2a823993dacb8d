"""engram sessions, engram show"""

from typing import Annotated, Any

import typer
from msgspec.structs import asdict

from engram_store.library.documents import Citation, Library
from engram_store.memory import Memory
from engram_store.model.labels import day, iso
from engram_store.model.records import Document, Event
from engram_store.model.refs import Ref
from engram_store.sources.agents import short_id
from engram_tui.cli.options import Json, Limit, ProjectName, project_id
from engram_tui.cli.output import emit, say, style, table, warn
from engram_tui.present.shapes import document_json, session_json
from engram_tui.present.transcript import session_markdown

app = typer.Typer()


@app.command()
def sessions(project: ProjectName = None, limit: Limit = 30, json: Json = False) -> None:
    """List sessions, newest first."""
    with Memory() as memory:
        found = memory.library.documents("session", project_id(memory, project))
    listed = found[: limit or None]
    if json:
        emit(total=len(found), sessions=[session_json(session) for session in listed])
        return
    several_hosts = len({session.host for session in found}) > 1
    rows = [
        (short_id(s), day(s.ended), f"{s.agent}@{s.host}" if several_hosts else s.agent, s.project, s.title)
        for s in listed
    ]
    table(rows, ("cyan", "dim", "dim", "green"))
    if len(listed) < len(found) or not found:
        warn(
            f"{len(listed)} of {len(found)}; --limit 0 lists all."
            if found
            else "No sessions. Run `engram ingest`."
        )


@app.command()
def show(
    name: Annotated[
        str, typer.Argument(metavar="ID-OR-REF", help="An id or its start, a note's path, or a ref.")
    ],
    json: Json = False,
) -> None:
    """Print a session or a note as Markdown, or the passage that a ref names."""
    with Memory() as memory:
        library, ref = memory.library, Ref.parse(name)
        citation = library.cite(ref) if ref else None
        document = citation.document if citation else library.find(name)
        if json:
            emit(**_whole(library, document) | (_cited(citation) if citation else {}))
        elif citation:
            say(style(document.title, "bold"), style(f"{document.kind} {document.id}", "dim"), separator="  ")
            say(f"\n{citation.text.strip()}")
        else:
            say(_text(library, document))


def _text(library: Library, document: Document) -> str:
    if document.kind == "session":
        return session_markdown(document, library.events(document))
    if document.kind == "note":
        return library.versions(document)[-1].text
    return "\n\n".join(passage.text for passage in library.passages(document))


def _cited(citation: Citation) -> dict[str, Any]:
    return {"ref": str(citation.ref), "passage": citation.text}


def _whole(library: Library, document: Document) -> dict[str, Any]:
    events = library.events(document)
    whole = (session_json if document.kind == "session" else document_json)(document)
    whole["text"] = _text(library, document)
    whole["messages"] = [
        _event(event) for event in events if event.kind in ("prompt", "reply", "brief", "notice")
    ]
    whole["recaps"] = [_event(event) for event in events if event.kind == "recap"]
    whole["actions"] = [_event(event) | asdict(event.action) for event in events if event.action]
    if document.kind == "note":
        whole["removed"] = document.removed
        whole["versions"] = [
            {"number": each.number, "at": iso(each.at)} for each in library.versions(document)
        ]
    return whole


def _event(event: Event) -> dict[str, Any]:
    return {
        "kind": event.kind,
        "label": event.label,
        "at": iso(event.at),
        "thread": event.thread,
        "text": event.text,
    }
