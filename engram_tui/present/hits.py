"""A recalled passage, as commands and tools show it."""

from typing import Any

from msgspec import to_builtins

from engram_store.model.labels import iso
from engram_store.recall.results import RecallHit
from engram_tui.present.shapes import document_json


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
