"""The JSON forms that several commands share. Keys may be added, but never renamed or removed."""

from typing import Any

from msgspec import to_builtins

from engram_store.model.labels import iso
from engram_store.model.records import Document
from engram_store.recall.results import RecallHit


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


def hit_json(hit: RecallHit) -> dict[str, Any]:
    passage = hit.passage
    return document_json(hit.document) | {
        "ref": passage.ref,
        "heading": passage.heading,
        "text": passage.text,
        "origin": passage.origin,
        "at": iso(passage.at),
        "score": round(hit.score, 4),
        "via": to_builtins(hit.via),
    }
