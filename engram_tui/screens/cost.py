"""What the work cost, by month, day, project, model or agent, and the sessions behind each row."""

from functools import partial
from typing import get_args

from textual import on
from textual.app import ComposeResult

from engram_store.model.records import Document
from engram_store.queries.questions.usage import Grouping, ShowUsage, UsageReport, cost_label, sessions_behind
from engram_tui.screens.view import View
from engram_tui.ui.keys import Key, bindings
from engram_tui.ui.navigation import OpenCost, OpenDocument
from engram_tui.widgets.cost_rows import CostRows
from engram_tui.widgets.pane import Pane
from engram_tui.widgets.rows import Rows
from engram_tui.widgets.subtabs import SubTabs
from engram_tui.widgets.text import MUTED, line

_GROUPINGS: dict[str, Grouping] = {name.title(): name for name in get_args(Grouping)}


class CostView(View):
    BINDINGS = bindings(
        "Cost",
        Key("right_square_bracket", "regroup(1)", "Group the next way", footer="group"),
        Key("left_square_bracket", "regroup(-1)", "Group the way before"),
    )
    FOCUS = "Rows"

    def __init__(self, request: OpenCost) -> None:
        super().__init__()
        self._request = request
        self._tabs, self._rows = SubTabs(*_GROUPINGS), CostRows()
        self._tabs.current = request.by.title()
        self._tabs.display = not request.key
        self._pane = Pane(self._rows, title="Cost")

    def compose(self) -> ComposeResult:
        yield from (self._tabs, self._pane)

    @property
    def document(self) -> Document | None:
        return row.session if (row := self._rows.current) else None

    @on(SubTabs.Changed)
    def reload(self) -> None:
        memory = self.memory.browse(self._request.project_id)
        by = _GROUPINGS[self._tabs.current]
        if key := self._request.key:
            self._pane.load(partial(sessions_behind, memory, by, key), self._show)
        else:
            self._pane.load(partial(ShowUsage(by=by).run, memory), self._show)

    def action_regroup(self, step: int) -> None:
        self._tabs.step(step)

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        return action != "regroup" or not self._request.key

    def _show(self, report: UsageReport) -> None:
        is_by_time = self._tabs.current in ("Day", "Month") and not self._request.key
        self._rows.show(report.rows[::-1] if is_by_time else report.rows)
        self._tabs.show(dict.fromkeys(_GROUPINGS), line("Estimated at API list prices", MUTED))
        self._pane.retitle(
            f"Cost of {self._request.key}" if self._request.key else "Cost", cost_label(report.total)
        )
        if not report.rows:
            self._pane.empty("No tokens counted", "Agents' transcripts report them.")

    @on(Rows.Selected)
    def _open(self, selected: Rows.Selected) -> None:
        row, by = selected.item, _GROUPINGS[self._tabs.current]
        self.post_message(
            OpenDocument(row.session) if row.session else OpenCost(self._request.project_id, by, row.key)
        )
