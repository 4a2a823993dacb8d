"""Keeps a stored event's wording when a new reading would only move the words that its refs quote."""

from msgspec.structs import replace

from engram_store.model.records import Event
from engram_store.patterns import regex
from engram_store.text.escapes import xml_unescaped

_CUT = "…"
_MASK = regex(r"(?:\[redacted:[a-z0-9-]{1,30}\]|•)+")


def with_cited_text(stored: Event, read: Event) -> Event:
    """`read`, with the stored text if that says the same. A reading that redacts more always wins."""
    if not (stored.text and read.text) or stored.text == read.text or not _says_the_same(stored, read):
        return read
    return replace(read, text=stored.text)


def _says_the_same(stored: Event, read: Event) -> bool:
    old, new = _MASK.sub("•", stored.text), _MASK.sub("•", read.text)  # markers differ in length
    # A failed edit's error follows its lines, so more lines would push it out of its span.
    may_stay_cut = bool(stored.action and (stored.action.output or stored.action.feedback))
    if stored.label == "task":  # once stored with its XML escapes
        old, may_stay_cut = xml_unescaped(old), True
    return old == new or (may_stay_cut and old.endswith(_CUT) and new.startswith(old[:-1]))
