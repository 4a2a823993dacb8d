"""Where the work was left off: the latest session's outcome, branch and pull request, and what is open."""

from __future__ import annotations

from functools import partial
from typing import TYPE_CHECKING, NamedTuple

from textual import on
from textual.content import Content

from engram_store.model.commits import PullRequest
from engram_store.model.records import Document
from engram_store.queries.folding import minor_kind
from engram_tui.ui.navigation import OpenDocument
from engram_tui.widgets.pane import Pane
from engram_tui.widgets.rows import Rows
from engram_tui.widgets.text import FAINT, MUTED, fit, hint, line, relative_date, spread

if TYPE_CHECKING:
    from engram_store.queries.open_items import OpenItem
    from engram_store.queries.scoped import ScopedMemory

_ITEMS = 3
_SEPARATOR = Content.styled(" · ", FAINT)


class LeftOffState(NamedTuple):
    session: Document
    pull_request: PullRequest | None
    items: list[OpenItem]


class _Line(NamedTuple):
    left: Content
    right: Content
    session: Document
    ref: str = ""


class LeftOffPane(Pane):
    def __init__(self) -> None:
        self._rows: Rows[_Line] = Rows(lambda row, width: spread(row.left, row.right, width))
        super().__init__(self._rows.add_class("-quiet"), title="Left off")
        self._state: LeftOffState | None = None

    @property
    def session(self) -> Document | None:
        """That of the open item under the cursor, else the latest."""
        row = self._rows.current if self._rows.has_focus else next(iter(self._rows.items), None)
        return row.session if row else None

    def reload(self) -> None:
        self.load(partial(_read_state, self.memory.browse(self.project_id)), self._show)

    def on_resize(self) -> None:
        if self._state:
            self._show(self._state)

    def _show(self, state: LeftOffState | None) -> None:
        self._state = state
        self._rows.show(self._lines(state) if state else [])
        if not state:
            self.empty("No sessions yet", "`engram ingest` reads them.")

    def _lines(self, state: LeftOffState) -> list[_Line]:
        session, width = state.session, max(self.content_size.width - 2, 20)
        height = self.content_size.height
        has_room = height > 3 or not state.items  # for a second line of the outcome
        heading = _heading(state, width - 9, with_project=not self.project_id)
        outcome = line(session.description or session.ending or session.did, "$foreground 80%")
        first, *rest = outcome.wrap(width) if outcome and has_room else [outcome]
        outcome_lines = [first, Content(" ").join(each.rstrip() for each in rest)]
        lines = [
            _Line(heading, hint("`r` resume"), session),
            *(_Line(each, Content(), session) for each in outcome_lines if each),
            *map(_item_line, state.items),
        ]
        return lines[: max(height, 1)]

    @on(Rows.Selected)
    def _open(self, selected: Rows.Selected) -> None:
        self.post_message(OpenDocument(selected.item.session, selected.item.ref))


def _item_line(item: OpenItem) -> _Line:
    text = Content.styled("○ ", "$text-warning") + line(item.text)
    return _Line(text, line(relative_date(item.at), FAINT), item.session, item.ref)


def _read_state(memory: ScopedMemory) -> LeftOffState | None:
    """A quick question or a review run is not where the work was left."""
    from engram_store.queries.questions.todo import ListOpenItems

    sessions = memory.library.documents("session")
    if not sessions:
        return None
    session = next((each for each in sessions if not minor_kind(each)), sessions[0])
    requests = [request for _, request in memory.fact_rows(PullRequest, documents=[session])]
    items = ListOpenItems(limit=_ITEMS).run(memory.narrowed(session.project_id)).items
    return LeftOffState(session, requests[-1] if requests else None, items)


def _heading(state: LeftOffState, width: int, with_project: bool) -> Content:
    """If it does not fit, the project is dropped first, and then the title and the branch are cut."""
    session, request = state.session, state.pull_request
    title, when = line(session.title, "bold"), line(relative_date(session.ended), MUTED)
    pull = line(f"PR {request.key}{' merged' if request.merged else ''}" if request else "", "$text-accent")
    taken = min(title.cell_length, width // 3) + _facts(when, pull).cell_length + _SEPARATOR.cell_length
    branch = line(session.branch, "$text-success").truncate(max(width - taken, 1), ellipsis=True)
    after = _facts(when, branch, pull)
    project = _SEPARATOR + line(session.project_short_name, "$text-secondary")
    if with_project and session.project and (title + project + after).cell_length <= width:
        after = project + after
    return fit(title, min(title.cell_length, max(width - after.cell_length, width // 3))) + after


def _facts(*facts: Content) -> Content:
    return Content().join(_SEPARATOR + each for each in facts if each)
