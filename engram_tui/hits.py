"""A recalled passage, as commands and tools show it."""

from typing import Any

from msgspec import to_builtins

from engram_store.recall.results import RecallHit
from engram_tui.shapes import document_json, iso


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


def trail(hit: RecallHit) -> str:
    """The way that the walk took to a hit, on one line."""
    return " → ".join(hop.name for hop in hit.via)
