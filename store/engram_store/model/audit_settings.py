"""The `[audit]` table of the settings: which rules run, and their limits."""

from typing import Annotated, Literal

from msgspec import Meta, Struct

Rule = Literal[
    "broken-link", "unlinked-similar", "stale", "orphan", "too-long", "no-related", "weakly-connected"
]
Limit = Annotated[int, Meta(ge=1)]


class AuditSettings(Struct, forbid_unknown_fields=True):
    disable: tuple[Rule, ...] = ()
    exclude: tuple[str, ...] = ()  # gitignore patterns, from the audited folder
    index_names: tuple[str, ...] = ("index.md", "MEMORY.md")
    related_headings: tuple[str, ...] = ("Related", "See also")
    min_confidence: Annotated[float, Meta(ge=0, le=1)] = 0.62
    max_lines: Limit = 100
    max_index_lines: Limit = 50
    max_memory_lines: Limit = 200
    max_memory_bytes: Limit = 25_000
    min_reason_words: Limit = 2
