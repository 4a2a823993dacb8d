"""An answer as styled text. Only a little of Markdown is read, so nothing in it can vanish."""

import re
from collections.abc import Iterator

from textual.content import Content
from textual.geometry import Size
from textual.style import Style
from textual.widget import Widget

from engram_store.text.citations import find_citations
from engram_store.text.markdown import Run, styled_runs
from engram_store.text.plain import strip_controls
from engram_tui.widgets.pager.code import wrapped
from engram_tui.widgets.text import KEY, MUTED, RUN_STYLES, plain

_BULLET = re.compile(r"(?<=\n)[-*] ")
_ITEM_MARK = re.compile(r" {0,8}(?:[•↳]|\d{1,2}\.) ")
_LEADING_DATE = re.compile(r"^(?:• )?\d{4}-\d\d-\d\d:", re.MULTILINE)


class HangingText(Widget):
    """Text whose list items wrap under their own first word, which a narrow pane needs."""

    DEFAULT_CSS = "HangingText { height: auto; }"

    def __init__(self, content: Content, classes: str = "") -> None:
        super().__init__(classes=classes)
        self._content = content

    def update(self, content: Content) -> None:
        self._content = content
        self.refresh(layout=True)

    def render(self) -> Content:
        return Content("\n").join(self._rows(self.size.width))

    def get_content_height(self, container: Size, viewport: Size, width: int) -> int:
        return len(list(self._rows(width)))

    def _rows(self, width: int) -> Iterator[Content]:
        for line in self._content.split("\n", allow_blank=True):
            indent = mark.end() if (mark := _ITEM_MARK.match(line.plain)) else 0
            first, *rest = wrapped(line[indent:], max(width - indent, 1))
            yield line[:indent] + first if indent else first
            yield from (Content(" " * indent) + row for row in rest)


def prose(text: str) -> Content:
    """A click on a citation runs the widget's `cite` action."""
    runs = styled_runs(f"\n{strip_controls(text)}")  # the line end lets a first bullet be seen
    content = Content("").join(part for run in runs for part in _styled(run))[1:]
    return content.highlight_regex(_LEADING_DATE, style=MUTED)


def _styled(run: Run) -> Iterator[Content]:
    style = RUN_STYLES[run.style]
    if run.style in ("code", "block"):
        yield plain(run.text, style)
        return
    text, done = _BULLET.sub("• ", run.text), 0
    for mark in find_citations(text, attached=True):
        yield plain(text[done : mark.start] + mark.gap, style)
        for number in mark.numbers:
            yield plain(f"[{number}]", KEY).stylize(Style.from_meta({"@click": f"cite({number})"}))
        done = mark.end
    yield plain(text[done:], style)
