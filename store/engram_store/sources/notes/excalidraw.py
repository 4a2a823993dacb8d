"""Drawings of Obsidian's Excalidraw plug-in: Markdown with the words first and the scene as JSON last."""

import re

from engram_store.sources.notes.front_matter import read_front_matter

HEADINGS = ("Excalidraw Data", "Text Elements", "Element Links", "Embedded Files", "Embedded files")

_MARK = "excalidraw-plugin"
_BANNER = re.compile(r"\s*+==⚠.*+")
_SCENE = re.compile(r"^(?:%% *+\n++)?#{1,2} Drawing\s++```(?:compressed-)?json\b", re.MULTILINE)


def is_drawing(text: str) -> bool:
    return _MARK in text and bool(read_front_matter(text).first(_MARK))


def without_scene(text: str) -> str:
    """A drawing up to its scene, so offsets still hold. Any other note whole."""
    scene = _SCENE.search(text) if is_drawing(text) else None
    return text[: scene.start()] if scene else text


def after_banner(text: str, body_start: int) -> int:
    """Where the body starts once the plug-in's "Switch to EXCALIDRAW VIEW" is passed over."""
    banner = _BANNER.match(text, body_start)
    return banner.end() if banner else body_start
