"""An answer as styled text. Only a little of Markdown is read, so nothing in it can vanish."""

import re
from collections.abc import Iterator

from textual.content import Content
from textual.style import Style

from engram_store.text.citations import find_citations
from engram_store.text.markdown import Run, styled_runs
from engram_store.text.plain import strip_controls
from engram_tui.widgets.text import KEY, RUN_STYLES, plain

_BULLET = re.compile(r"(?<=\n)[-*] ")


def prose(text: str) -> Content:
    """A click on a citation runs the widget's `cite` action."""
    runs = styled_runs(f"\n{strip_controls(text)}")  # the line end lets a first bullet be seen
    return Content("").join(part for run in runs for part in _styled(run))[1:]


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
