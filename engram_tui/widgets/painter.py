"""Lines of text as strips, for the widgets that are redrawn at each keystroke."""

from functools import cache

from rich.segment import Segment
from textual.content import Content
from textual.strip import Strip
from textual.style import Style


class Painter:
    """Several times quicker than Textual's way, which also wraps, aligns and prepares for selection.

    It remembers what the theme's variables stand for, so make a new one when the theme changes.
    """

    def __init__(self) -> None:
        self._parse = cache(lambda style: Style.parse(style) if isinstance(style, str) else style)

    def strip(self, content: Content, base: Style) -> Strip:
        pieces = content.render(base, end="", parse_style=self._parse)
        return Strip([Segment(text, style.rich_style) for text, style in pieces])
