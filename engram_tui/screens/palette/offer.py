"""A row of the palette."""

from collections.abc import Callable

from msgspec import Struct


class PaletteRow(Struct, frozen=True):
    kind: str
    text: str
    detail: str
    run: Callable[[], object]  # once the palette has closed; it may return an awaitable
    copied: str = ""  # what the copy key takes, if not the text
