"""A list of sessions and notes. Opening a row opens its document."""

from collections.abc import Hashable, Sequence
from functools import lru_cache
from typing import cast

from msgspec import Struct
from textual.content import Content

from engram_store.model.records import Document
from engram_store.recall.highlight import Highlighter
from engram_store.sources.agents import agent_named
from engram_store.text.markdown import plain_text
from engram_store.text.statements import capitalised
from engram_tui.ui.navigation import OpenDocument
from engram_tui.widgets.panel import Host
from engram_tui.widgets.rows import Rows
from engram_tui.widgets.text import FAINT, MUTED, fit, line, marked, short_count, short_date, spread

_PROJECT = "$text-secondary 85%"
_WIDEST_PROJECT = 24
_TABLE_WIDTH = 72  # from here on, the facts fit beside the title
_AGENT_WIDTH, _SIZE_WIDTH = 88, 110  # from here on, these columns leave room for most titles


class ListEntry(Struct, frozen=True):
    document: Document
    detail: str = ""  # the row's second line, in place of the summary
    ref: str = ""  # the passage to preview and to open at

    @property
    def key(self) -> Hashable:
        """Tells its row from the others."""
        return self.document.id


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
    outcome = f"{document.ending} {capitalised(document.did)}".strip()
    return capitalised(document.description or outcome or document.asked)


@lru_cache(512)
def _as_one_line(markdown: str) -> str:
    return line(plain_text(markdown)).plain


def _project_name(document: Document, width: int) -> Content:
    """The short name if the full one does not fit."""
    shown = line(
        document.project if len(document.project) <= width else document.project_short_name, _PROJECT
    )
    return shown.truncate(max(width, 6), ellipsis=True)


@lru_cache(512)
def _columns(
    document: Document, project_width: int, has_agent: bool, has_size: bool, date: str
) -> tuple[Content, ...]:
    """Those that a long title may cover come first."""
    columns = [Content.styled(f"{size_of(document):>8}", FAINT)] if has_size else []
    if has_agent:
        columns.append("  " + fit(agent_of(document), 7))
    if project_width:
        columns.append("  " + fit(_project_name(document, project_width), project_width))
    return *columns, Content.styled(f"{date:>9}", MUTED)


class DocumentList(Rows[ListEntry]):
    """`columns` are the size, the agent and the project, where there is room and the rows differ in them."""

    def __init__(self, columns: bool = True) -> None:
        super().__init__(self.draw, lambda entry: entry.key, 2)
        self._has_columns = columns
        self._project_width, self._has_agent = 0, False
        self.words: tuple[str, ...] = ()
        self.search_text = ""
        self.highlighter = Highlighter(())

    @property
    def document(self) -> Document | None:
        return entry.document if (entry := self.current) else None

    def highlight(self, words: Sequence[str], search_text: str = "") -> None:
        """Mark these words in the rows shown next, and in the document that is opened."""
        self.words = tuple(words)
        self.search_text = search_text
        self.highlighter = Highlighter(words)

    def show(self, items: Sequence[ListEntry], keep_cursor: bool = True) -> None:
        projects = {entry.document.project for entry in items}
        is_obvious = projects <= {"", self._project_in_view} or (len(projects) == 1 and not self.search_text)
        self._project_width = 0 if is_obvious else min(max(map(len, projects)), _WIDEST_PROJECT)
        self._has_agent = len({entry.document.agent for entry in items}) > 1
        super().show(items, keep_cursor)

    def action_open(self) -> None:
        if entry := self.current:
            self.post_message(OpenDocument(entry.document, entry.ref, self.words, self.search_text))

    def draw(self, entry: ListEntry, width: int) -> list[Content]:
        document = entry.document
        if width < _TABLE_WIDTH or not self._has_columns:
            second = self._detail(entry, width) if entry.detail else "  " + facts_of(document, width - 21)
            return [self._headline(entry, width), second]
        title = self.marked(document.title)
        project_width = min(self._project_width, width // 7)
        has_agent, has_size = self._has_agent and width >= _AGENT_WIDTH, width >= _SIZE_WIDTH
        columns = _columns(document, project_width, has_agent, has_size, short_date(document.ended))
        while len(columns) > 1 and title.cell_length + sum(each.cell_length for each in columns) >= width:
            columns = columns[1:]
        return [spread(title, Content().join(columns), width), self._detail(entry, width)]

    def marked(self, text: str, style: str = "") -> Content:
        content = line(text, style)
        return marked(content, self.highlighter.spans(content.plain))

    @property
    def _project_in_view(self) -> str:
        project = cast(Host, self.app.screen_stack[0]).project
        return project.name if project else ""

    def _headline(self, entry: ListEntry, width: int) -> Content:
        date = Content.styled(f" {short_date(entry.document.ended):>6}", MUTED)
        return spread(self.marked(entry.document.title), date, width)

    def _detail(self, entry: ListEntry, width: int) -> Content:
        text = _as_one_line(entry.detail or _gist(entry.document))
        return "  " + self.marked(self.highlighter.snippet(text, width - 4), "$foreground 62%")
