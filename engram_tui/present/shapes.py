"""Records as the JSON of commands and tools shows them. Keys may be added, but never renamed or removed."""

from typing import Any

from engram_store.model.labels import iso
from engram_store.model.records import Document


def document_json(document: Document) -> dict[str, Any]:
    return {
        "id": document.id,
        "kind": document.kind,
        "title": document.title,
        "path": document.path,
        "project": document.project,
        "date": iso(document.ended),
    }


def session_json(session: Document) -> dict[str, Any]:
    names = ("agent", "summary", "cwd", "branch", "host", "forked_from", "prompts", "edits", "output_tokens")
    times = {"started": iso(session.started), "ended": iso(session.ended)}
    return document_json(session) | {name: getattr(session, name) for name in names} | times


def sparkline(counts: list[int]) -> str:
    """A week with anything in it always stands above one with nothing."""
    most = max(counts, default=0)
    return "".join("▂▃▄▅▆▇█"[(count * 7 - 1) // most] if count else "▁" for count in counts)
