"""A document's summary and facts, as a label and a value each."""

from typing import NamedTuple

from textual.content import Content
from textual.geometry import Size
from textual.widget import Widget

from engram_tui.widgets.pane import Pane
from engram_tui.widgets.text import MUTED, fit, line, tail

_LABEL_WIDTH = 8
_SUMMARY_LINES = 9
_ROOMY = 30  # rows of the screen


class _Fact(NamedTuple):
    label: str
    value: str
    is_summary: bool = False


class Facts(Widget):
    DEFAULT_CSS = "Facts { height: auto; text-wrap: nowrap; }"

    facts: tuple[_Fact, ...] = ()

    def get_content_height(self, container: Size, viewport: Size, width: int) -> int:
        return len(self._lines(width))

    def render(self) -> Content:
        return Content("\n").join(self._lines(self.size.width))

    def _lines(self, width: int) -> list[Content]:
        summary = [fact for fact in self.facts if fact.is_summary]
        is_roomy = self.app.size.height >= _ROOMY
        most = (_SUMMARY_LINES if is_roomy else 3) // max(len(summary), 1)
        summary_lines = [each for fact in summary for each in _labelled(fact, width, most)]
        rest = [each for fact in self.facts if not fact.is_summary for each in _labelled(fact, width, 1)]
        gap = [Content()] if is_roomy and summary_lines else []
        return summary_lines + gap + rest


def _labelled(fact: _Fact, width: int, most: int) -> list[Content]:
    margin = _LABEL_WIDTH if fact.label else 0
    room = max(width - margin, 4)
    is_path = not fact.is_summary and "/" in fact.value
    rows = line(tail(fact.value, room) if is_path else fact.value).wrap(room)
    if len(rows) > most:
        rows[most - 1 :] = [fit(rows[most - 1].rstrip() + " " + rows[most], room)]
    return [fit(line("" if index else fact.label, MUTED), margin) + row for index, row in enumerate(rows)]


class AboutPane(Pane):
    DEFAULT_CSS = "AboutPane { height: auto; padding: 0 1; }"

    def __init__(self) -> None:
        self._facts = Facts()
        super().__init__(self._facts, title="About")

    def show(self, summary_parts: dict[str, str], facts: dict[str, str]) -> None:
        summary = (_Fact(label, text, True) for label, text in summary_parts.items())
        self._facts.facts = (*summary, *(_Fact(*each) for each in facts.items() if each[1]))
        self._facts.refresh(layout=True)
