"""One day's log. Each line opens the session at that message."""

from collections.abc import Iterator
from typing import NamedTuple

from textual import on
from textual.app import ComposeResult
from textual.content import Content

from engram_store.model.labels import clock_time, counted
from engram_store.model.records import Document
from engram_store.queries.folding import minor_kind
from engram_store.queries.questions.log import ShowLog, WorkLog
from engram_store.queries.rendering import DEFAULT_WIDTH, plain_lines
from engram_store.queries.session_days import SessionDay, by_project
from engram_tui.screens.view import View
from engram_tui.ui.clipboard import copy
from engram_tui.ui.keys import Key, bindings
from engram_tui.ui.navigation import OpenDay, OpenDocument
from engram_tui.widgets.pane import Pane
from engram_tui.widgets.rows import Rows
from engram_tui.widgets.text import FAINT, MUTED, fit, line, long_date, spread

_MARGIN = 6  # the time of day and a space
_LABEL_WIDTH = 8
_MOST_COMMITS = 8


class LogLine(NamedTuple):
    left: Content
    right: Content
    session: Document
    ref: str


class DayView(View):
    BINDINGS = bindings("Day", Key("y", "copy", "Copy the log as Markdown", footer="copy"))
    FOCUS = "Rows"
    ROW_ACTIONS = ("copy",)

    def __init__(self, request: OpenDay) -> None:
        super().__init__()
        self._request = request
        self._query, self._log = ShowLog(period=str(request.day)), WorkLog([])
        self._rows = Rows[LogLine](lambda row, width: spread(row.left, row.right, width))
        self._pane = Pane(self._rows, title=long_date(request.day))

    def compose(self) -> ComposeResult:
        yield self._pane

    @property
    def document(self) -> Document | None:
        return row.session if (row := self._rows.current) else None

    def reload(self) -> None:
        self._pane.load(self._read, self._show)

    def action_copy(self) -> None:
        rows = self._query.as_text(self._log, DEFAULT_WIDTH)
        copy(self.app, "\n".join(text for row in rows for text in plain_lines(row)))
        self.tell("Copied the day's log.")

    def _read(self) -> tuple[WorkLog, list[LogLine]]:
        log = self._query.run(self.memory.browse(self._request.project_id))
        return log, [row for parts in by_project(log.days) for part in parts for row in _lines(part)]

    def _show(self, loaded: tuple[WorkLog, list[LogLine]]) -> None:
        self._log, lines = loaded
        self._rows.show(lines)
        commits = sum(len(part.commits) for part in self._log.days)
        figures = [counted(len(self._log.days), "session"), counted(commits, "commit") if commits else ""]
        self._pane.retitle(long_date(self._request.day), " · ".join(filter(None, figures)))
        if not lines:
            self._pane.empty("No work is recorded on this day", "`esc` goes back.")

    @on(Rows.Selected)
    def _open(self, selected: Rows.Selected) -> None:
        self.post_message(OpenDocument(selected.item.session, selected.item.ref))


def _lines(part: SessionDay) -> Iterator[LogLine]:
    """A review run or a quick question gets only its title."""
    session = part.session
    asked = part.first_request
    is_minor = minor_kind(part.session)
    time = Content.styled(f"{clock_time(part.started)} ", FAINT)
    notes = ("continued" if part.continued else "", session.project_short_name)
    aside = line(" · ".join(filter(None, notes)), "$text-secondary 85%")
    yield LogLine(
        time + line(session.title, MUTED if is_minor else "bold"), aside, session, asked.ref if asked else ""
    )
    if is_minor:
        return
    details = [("Asked", "$text-primary", each.text, each.ref) for each in part.requests]
    details += [
        (each.key or "Commit", "$text-warning", each.subject, each.ref)
        for each in part.commits[:_MOST_COMMITS]
    ]
    details += [
        (f"PR {each.key}", "$text-accent", each.title or each.url, each.ref) for each in part.pull_requests
    ]
    if part.ending:
        details.append(("Ended", "$text-success", part.ending.text, part.ending.ref))
    for label, style, text, ref in details:
        text_line = " " * _MARGIN + fit(line(label, style), _LABEL_WIDTH) + line(text, "$foreground 80%")
        yield LogLine(text_line, Content(), session, ref)
