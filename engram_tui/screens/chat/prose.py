"""An answer as styled text. Only a little of Markdown is read, so nothing in it can vanish."""

import re

from textual.content import Content
from textual.style import Style

from engram_store.text.plain import strip_controls
from engram_tui.widgets.text import KEY, plain

_CODE = "$text-secondary"
_MARKUP = re.compile(
    r"```[^\n`]*\n(?P<block>.*?)(?:\n?```|\Z)|`(?P<code>[^`\n]+)`|\*\*(?P<bold>[^*\n`]+)\*\*"
    r"|^#{1,6} (?P<heading>[^\n\[`]+)|(?P<bullet>^[-*] )|(?P<gap> ?)\[(?P<citation>\d+)\]",
    re.DOTALL | re.MULTILINE,
)


def prose(text: str) -> Content:
    """A click on a citation runs the widget's `cite` action."""
    text, parts, done = strip_controls(text), [], 0
    for match in _MARKUP.finditer(text):
        parts += [plain(text[done : match.start()]), _styled(match)]
        done = match.end()
    return Content("").join([*parts, plain(text[done:])])


def _styled(match: re.Match[str]) -> Content:
    if number := match["citation"]:
        click = Style.from_meta({"@click": f"cite({int(number)})"})
        return plain(match["gap"]) + plain(f"[{number}]", KEY).stylize(click)
    if match["bullet"]:
        return plain("• ")
    if strong := match["bold"] or match["heading"]:
        return plain(strong, "bold")
    return plain(match["code"] or match["block"], _CODE)
