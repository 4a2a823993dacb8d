"""Records as the JSON of commands and tools shows them. Keys may be added, but never renamed or removed."""

from datetime import datetime
from typing import Any

from engram_store.records import Document


def iso(at: float) -> str:
    return datetime.fromtimestamp(at).astimezone().isoformat(timespec="seconds")


def day(at: float) -> str:
    return iso(at)[:10]


def short_id(document: Document) -> str:
    """Enough of an id to tell it from the rest. Codex's ids begin with the time, so they need more."""
    if document.kind != "session":
        return document.id
    return document.id[: 13 if document.id[14:15] == "7" else 8]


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


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'s' * (count != 1)}"
