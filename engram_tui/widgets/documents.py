"""A list of sessions and notes. Opening a row opens its document."""

from collections.abc import Sequence
from functools import lru_cache

from msgspec import Struct
from textual.content import Content

from engram_store.model.records import Document
from engram_store.recall.highlight import Highlighter
from engram_store.sources.agents import agent_named
from engram_store.text.markdown import plain_text
from engram_store.text.statements import capitalised
from engram_tui.ui.navigation import OpenDocument
from engram_tui.widgets.rows import Rows
from engram_tui.widgets.text import FAINT, MUTED, fit, line, marked, short_count, short_date, spread

_PROJECT = "$text-secondary 85%"
_TABLE_WIDTH = 72  # from here on, the facts fit beside the title


class Entry(Struct, frozen=True):
    document: Document
    detail: str = ""  # the row's second line, in place of the summary
    ref: str = ""  # the passage to preview and to open at


def agent_of(document: Document) -> Content:
    colour = agent_named(document.agent).colour
    return line(document.agent or document.kind, f"$text-{colour} 80%" if colour else MUTED)


def size_of(document: Document) -> str:
    if document.kind == "note":
        return f"{short_count(max(document.passages - 1, 1))} ¶"
    return f"{short_count(document.messages)} msg" if document.messages else ""


def facts_of(document: Document, project_width: int = 60) -> Content:
    facts = (
        _project_name(document, project_width),
        agent_of(document),
        line(size_of(document), MUTED),
    )
    return Content.styled(" · ", FAINT).join(filter(None, facts))


def _gist(document: Document) -> str:
    """How it ended, and then what was done. The title stands for the question."""
    told = f"{document.ending} {capitalised(document.did)}".strip()
    return capitalised(document.description or told or document.asked)


def _project_name(document: Document, width: int) -> Content:
    """The short name if the full one does not fit."""
    shown = line(
        document.project if len(document.project) <= width else document.project_short_name, _PROJECT
    )
    return shown.truncate(max(width, 6), ellipsis=True)


@lru_cache(512)
def _columns(document: Document, project_width: int, date: str) -> Content:
    project = fit(_project_name(document, project_width), project_width)
    figures = (f"{date:>8}{size_of(document):>9}", MUTED)
    return Content.assemble(" ", project, " ", fit(agent_of(document), 7), figures)


class DocumentList(Rows[Entry]):
    """`columns` are the project, the agent and the size, where there is room for them."""

    def __init__(self, columns: bool = True) -> None:
        super().__init__(self._row, lambda entry: entry.document.id, 2)
        self._has_columns = columns
        self.words: tuple[str, ...] = ()
        self._highlighter = Highlighter(())

    @property
    def document(self) -> Document | None:
        return entry.document if (entry := self.current) else None

    def highlight(self, words: Sequence[str]) -> None:
        """Mark these words in the rows shown next, and in the document that is opened."""
        self.words, self._highlighter = tuple(words), Highlighter(words)

    def action_open(self) -> None:
        if entry := self.current:
            self.post_message(OpenDocument(entry.document, entry.ref, self.words))

    def _row(self, entry: Entry, width: int) -> Content:
        document = entry.document
        if width < _TABLE_WIDTH or not self._has_columns:
            second = self._detail(entry, width) if entry.detail else "  " + facts_of(document, width - 21)
            return self._headline(entry, width) + "\n" + second
        columns = _columns(document, min(width // 7, 24), short_date(document.ended))
        return spread(self._marked(document.title), columns, width) + "\n" + self._detail(entry, width)

    def _headline(self, entry: Entry, width: int) -> Content:
        date = Content.styled(f" {short_date(entry.document.ended):>6}", MUTED)
        return spread(self._marked(entry.document.title), date, width)

    def _detail(self, entry: Entry, width: int) -> Content:
        text = line(plain_text(entry.detail or _gist(entry.document))).plain
        return "  " + self._marked(self._highlighter.snippet(text, width - 4), "$foreground 62%")

    def _marked(self, text: str, style: str = "") -> Content:
        content = line(text, style)
        return marked(content, self._highlighter.spans(content.plain))
