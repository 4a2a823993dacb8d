"""The base of the widgets that are redrawn at each keystroke."""

from functools import cache
from itertools import pairwise

from rich.segment import Segment
from rich.style import Style as RichStyle
from textual.content import Content
from textual.geometry import Region
from textual.strip import Strip
from textual.style import Style
from textual.widget import Widget


def _mixed(*styles: Style | str) -> RichStyle:
    return Style.combine(Style.parse(each) if isinstance(each, str) else each for each in styles).rich_style


class Canvas(Widget):
    """Has no border, padding, wrapping or selection, which cost Textual more than the text itself does."""

    ALLOW_SELECT = False

    def __init__(self, id: str | None = None) -> None:
        super().__init__(id=id)
        self._mixed = cache(_mixed)

    def line_at(self, y: int, width: int) -> Strip | None:
        """`width` cells wide, or None where there is nothing."""
        raise NotImplementedError

    def painted(self, content: Content, width: int, base: Style | None = None) -> Strip:
        text, spans, base = content.plain, content.spans, base or self.visual_style
        cuts = sorted({0, len(text), *(at for span in spans for at in span[:2] if at < len(text))})
        segments = [
            Segment(
                text[start:end], self._mixed(base, *[s for left, right, s in spans if left <= start < right])
            )
            for start, end in pairwise(cuts)
        ]
        return Strip(segments, content.cell_length).adjust_cell_length(width, base.rich_style)

    def notify_style_update(self) -> None:
        super().notify_style_update()
        self._mixed.cache_clear()  # the theme's variables may stand for other colours now

    def render_lines(self, crop: Region) -> list[Strip]:
        width, blank_style = self.scrollable_content_region.width, self.visual_style.rich_style
        blank = Strip.blank(crop.right, blank_style)
        strips = [self.line_at(y, width) or blank for y in crop.line_range]
        strips = [strip.crop_extend(*crop.column_span, blank_style) for strip in strips]
        for each in self.get_line_filters() if self.app.no_color else ():
            strips = [strip.apply_filter(each, self.background_colors[1]) for strip in strips]
        return strips
