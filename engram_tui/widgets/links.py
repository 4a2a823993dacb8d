"""A small pane of things to go to, as side panels have them."""

from collections.abc import Callable, Iterable, Sequence
from functools import partial
from typing import NamedTuple

from textual import on
from textual.content import Content

from engram_store.model.decisions import Decision
from engram_store.model.records import Document
from engram_store.queries.related import RelatedDocument
from engram_store.text.markdown import plain_text
from engram_tui.ui.navigation import Go, OpenDecision, OpenDocument
from engram_tui.widgets.pane import Pane
from engram_tui.widgets.rows import Rows
from engram_tui.widgets.text import MUTED, dim_folder, line, short_date, spread, tail


class LinkRow(NamedTuple):
    label: str
    request: Callable[[], Go]  # a message can be posted only once
    aside: str = ""
    detail: str = ""
    is_path: bool = False


def document_link(document: Document, detail: str = "", words: Sequence[str] = (), ref: str = "") -> LinkRow:
    request = partial(OpenDocument, document, ref, tuple(words))
    return LinkRow(
        document.title, request, "" if document.kind == "note" else short_date(document.ended), detail
    )


def relation_links(relations: Iterable[RelatedDocument]) -> list[LinkRow]:
    return [
        document_link(each.document, each.reason, list(each.shared.values())[:3], each.ref)
        for each in relations
    ]


def decision_links(decisions: Iterable[Decision]) -> list[LinkRow]:
    return [LinkRow(each.chosen, partial(OpenDecision, each.id), detail=_grounds(each)) for each in decisions]


def _grounds(decision: Decision) -> str:
    rejected = ", ".join(each.option for each in decision.rejected)
    grounds = f"✗ {rejected}" if rejected else decision.reason or plain_text(decision.quote)
    return grounds if decision.status == "active" else f"{decision.status} · {grounds}"


class LinkPane(Pane):
    """As tall as its links. With none it is left out, unless it has something to say `when_empty`."""

    DEFAULT_CSS = """
    LinkPane {
        min-height: 3;
        & > Placeholder { color: $foreground 60%; }
    }
    """

    def __init__(self, title: str, lines: int = 1, when_empty: str = "", fills: bool = False) -> None:
        self.rows: Rows[LinkRow] = Rows(_draw, lambda link: link.label, lines).add_class("-quiet")
        super().__init__(self.rows, title=title)
        self._title, self._lines, self._when_empty, self._fills = title, lines, when_empty, fills
        self.display = bool(when_empty)
        self._size_for(0)

    def show(self, links: Sequence[LinkRow]) -> None:
        self.rows.show(links)
        self.rows.can_focus = bool(links)
        self.display = bool(links or self._when_empty)
        self.retitle(self._title, f"{len(links):,}" if len(links) > 1 else "")
        self._size_for(len(links))
        if links:
            self.uncover()
        else:
            self.empty(self._when_empty)

    def _size_for(self, links: int) -> None:
        if not self._fills:
            self.styles.max_height = 2 + (links * self._lines or 2)

    @on(Rows.Selected)
    def _follow(self, event: Rows.Selected) -> None:
        event.stop()
        self.post_message(event.item.request())

    @on(Rows.Highlighted)
    def _keep(self, event: Rows.Highlighted) -> None:
        event.stop()


def _draw(link: LinkRow, width: int) -> Content:
    aside = line(link.aside, MUTED)
    room = width - aside.cell_length - 1
    label = dim_folder(tail(link.label, room)) if link.is_path else line(link.label)
    return spread(label, aside, width) + "\n" + line(link.detail, "$foreground 58%")
