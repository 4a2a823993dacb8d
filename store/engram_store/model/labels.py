"""How times, ids and counts are written for people."""

from datetime import datetime

from engram_store.model.records import Document


def iso(at: float) -> str:
    return datetime.fromtimestamp(at).astimezone().isoformat(timespec="seconds")


def day(at: float) -> str:
    return iso(at)[:10]


def short_id(document: Document) -> str:
    """Enough of an id to tell it from the rest. Codex's ids begin with the time, so they need more."""
    if document.kind != "session":
        return document.id
    return document.id[: 13 if document.id[14:15] == "7" else 8]


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'s' * (count != 1)}"
