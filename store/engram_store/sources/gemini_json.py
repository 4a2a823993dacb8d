"""Gemini CLI's older layout: one JSON object for each session, written whole each time."""

import re
from collections.abc import Iterator
from pathlib import Path

from engram_store.model.records import Event, Session
from engram_store.sources.feed import Feed

APPENDS = False


def detect(path: Path, head: bytes) -> bool:
    if b'"parentUuid"' in head or b'"messages"' not in head:
        return False
    return bool(re.search(rb'"projectHash"\s*:|"type"\s*:\s*"gemini"', head))


def read(feed: Feed) -> Iterator[Session | Event]:
    from engram_store.sources.gemini.reader import ENTRY, Reader

    return Reader(feed).read(feed.objects(ENTRY))
