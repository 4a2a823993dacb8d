"""The Decisions tab, and one decision opened by itself."""

import time
from functools import partial

from msgspec import Struct
from textual import on
from textual.app import ComposeResult
from textual.content import Content
from textual.widgets import Input

from engram_store.decisions.describe import decision_line, other_options, project_name, speaker
from engram_store.decisions.weight import weight
from engram_store.model.decisions import Decision, Draft
from engram_store.model.labels import counted
from engram_store.queries.questions.decisions import ListDecisions
from engram_store.text.plain import fold
from engram_tui.screens.decisions.base import EpisodeView
from engram_tui.screens.decisions.form import DecisionForm
from engram_tui.screens.decisions.marks import gauge, glyph, title_style
from engram_tui.ui.keys import Key, bindings
from engram_tui.ui.navigation import OpenDecision
from engram_tui.widgets.filter import FilterBar
from engram_tui.widgets.pane import Pane
from engram_tui.widgets.panel import styles_beside
from engram_tui.widgets.rows import Rows
from engram_tui.widgets.text import FAINT, MUTED, line, short_date, spread

_ORDERS = ("newest first", "heaviest first", "by project")


class DecisionRow(Struct):
    decision: Decision
    project: str
    words: str  # what the filter looks through


def _draw(entry: DecisionRow, width: int) -> Content:
    decision = entry.decision
    title = glyph(decision) + " " + line(decision.chosen, title_style(decision))
    place = line(entry.project, "$text-secondary") + "  " if entry.project else Content()
    date = Content.styled(f" {short_date(decision.at)}", FAINT)
    below = Content("  ") + place + line(_grounds(decision), MUTED)
    return spread(title, Content(" ") + gauge(decision), width) + "\n" + spread(below, date, width)


def _grounds(decision: Decision) -> str:
    if decision.status != "active":
        return decision.status
    if decision.signal == "question":
        return decision.subject
    others = other_options(decision)
    return " ".join(f"✗ {each}" for each in others) or decision.reason or f"by {speaker(decision)}"


class DecisionsView(EpisodeView):
    DEFAULT_CSS = styles_beside(__file__)
    FOCUS = "#decisions"
    BINDINGS = bindings(
        "Decisions",
        Key("a", "add", "Record a decision for the project in view", footer="add"),
        Key("o", "order", "Order by time, weight or project", footer="order"),
    )

    def __init__(self) -> None:
        super().__init__()
        self._entries: list[DecisionRow] = []
        self._order = 0
        self._added = ""  # the id of a new decision, until the cursor is on it
        self._rows = Rows[DecisionRow](_draw, lambda entry: entry.decision.id, height=2, id="decisions")
        self._filter = FilterBar("Filter", self._rows)
        self._pane = Pane(self._filter, self._rows, title="Decisions", id="list")

    def compose(self) -> ComposeResult:
        yield self._pane
        yield self._details

    @property
    def decision(self) -> Decision | None:
        """The tree may still be loading when a key is pressed."""
        return self._rows.current.decision if self._rows.current else None

    def reload(self) -> None:
        self._pane.load(partial(self._listed, self.project_id), self._show)

    async def search_within(self) -> bool:
        if self._entries:
            self._filter.enter()
        return bool(self._entries)

    def step_back(self) -> bool:
        return self._filter.step_back()

    def _listed(self, project_id: str) -> list[DecisionRow]:
        entries = []
        for each in ListDecisions(limit=0).run(self.memory.browse(project_id)).decisions:
            project = "" if project_id else project_name(each, self.memory.library)
            words = (decision_line(each), each.subject, project, each.status, each.category, each.id)
            entries.append(DecisionRow(each, project, fold(" ".join(words))))
        return entries

    def _show(self, entries: list[DecisionRow]) -> None:
        self._entries = entries
        self.set_class(not entries, "-empty")
        self._arrange(keep_cursor=True)
        ids = [each.decision.id for each in self._rows.items]
        if self._added in ids:
            self._rows.move_to(ids.index(self._added))
        self._added = ""
        self._follow()
        if not entries:
            advice = "They are found in sessions and notes as these are read. `a` records one."
            self._pane.empty("No decisions yet", advice)

    def _arrange(self, keep_cursor: bool) -> None:
        wanted = fold(self._filter.text).split()
        order = _ORDERS[self._order]
        now = time.time()
        shown = [each for each in self._entries if all(word in each.words for word in wanted)]
        if order == "heaviest first":
            shown.sort(key=lambda each: -weight(each.decision, now))
        elif order == "by project":
            shown.sort(key=lambda each: fold(each.project))
        self._rows.show(shown, keep_cursor)
        total = counted(len(self._entries), "decision")
        count = f"{len(shown):,} of {total}" if wanted else total
        project = self.shell.project
        self._pane.retitle(
            f"Decisions · {project.name}" if project else "Decisions",
            f"{count} · {order}" if self._entries else "",
        )

    @on(Input.Changed)
    def _filtered(self) -> None:
        self._arrange(keep_cursor=False)

    @on(Rows.Highlighted)
    def _moved(self, event: Rows.Highlighted) -> None:
        if event.rows is self._rows:
            self._follow()

    def _follow(self) -> None:
        if self.decision:
            self.load_episode(self.decision.id)
        else:
            self._episode_pane.load(lambda: None, lambda _: self._show_nothing())

    def _show_nothing(self) -> None:
        self._episode.show_episode(None)
        self.add_class("-sourceless")
        self._episode_pane.retitle("Decision")
        self._episode_pane.empty("No decision has these words", "`esc` drops the filter.")

    def action_order(self) -> None:
        orders = _ORDERS[:-1] if self.project_id else _ORDERS  # one project needs no "by project"
        self._order = (self._order + 1) % len(orders)
        self._arrange(keep_cursor=False)

    def action_add(self) -> None:
        target = self.shell.project.name if self.shell.project else "all projects"
        self.app.push_screen(DecisionForm(f"Record a decision for {target}"), self._add)

    def _add(self, draft: Draft | None) -> None:
        if draft:
            draft.project_id = self.project_id
            self._filter.clear()
            self.load(partial(self.memory.decisions.editor.add, draft), self._show_added, f"add {id(draft)}")

    def _show_added(self, added: list[Decision]) -> None:
        self._added = added[0].id if added else ""
        self.shell.action_reload()


class DecisionView(EpisodeView):
    FOCUS = "#tree"

    def __init__(self, request: OpenDecision) -> None:
        super().__init__()
        self._decision_id = request.id

    def compose(self) -> ComposeResult:
        yield self._details

    def reload(self) -> None:
        self.load_episode(self._decision_id)
