"""Sixteen weeks of activity, with a cursor that pages through all of history."""

from collections.abc import Mapping
from dataclasses import dataclass
from datetime import date, timedelta

from textual import events
from textual.content import Content
from textual.widget import Widget

from engram_store.model.periods import monday_of
from engram_tui.ui.keys import Key, bindings
from engram_tui.ui.navigation import BubblingMessage
from engram_tui.widgets.text import FAINT, KEY, MUTED

WEEKS = 16
_PAGE = timedelta(weeks=WEEKS)
_LABEL_WIDTH = 3
_WEEKDAYS = ("Mon", "", "Wed", "", "Fri", "", "Sun")
_COLOURS = ("$foreground 9%", "$success 40%", "$success 60%", "$success 80%", "$success")
_SHADES = "·░▒▓█"  # these tell the levels apart where colour cannot


class Heatmap(Widget, can_focus=True):
    DEFAULT_CSS = "Heatmap { width: 52; height: 8; text-wrap: nowrap; }"
    ALLOW_SELECT = False
    BINDINGS = bindings(
        "Heatmap",
        Key("enter", "open", "List the day's sessions", footer="open day"),
        Key("left,h", "earlier_week", "Go a week back"),
        Key("right,l", "later_week", "Go a week on"),
        Key("up,k", "earlier_day", "Go a day back"),
        Key("down,j", "later_day", "Go a day on"),
        Key("left_square_bracket", "earlier_active", "Go to the active day before"),
        Key("right_square_bracket", "later_active", "Go to the next active day"),
        Key("pageup", "earlier_page", "Go sixteen weeks back"),
        Key("pagedown", "later_page", "Go sixteen weeks on"),
        Key("home,g", "first", "Go to the first active day"),
        Key("end,G", "last", "Go to the last active day"),
    )

    @dataclass
    class Highlighted(BubblingMessage):
        day: date

    @dataclass
    class Selected(BubblingMessage):
        day: date

    def __init__(self) -> None:
        super().__init__()
        self._counts: Mapping[date, int] = {}
        self.day = self._last_day = date.today()

    def show(self, counts: Mapping[date, int], last_day: date, keep_cursor: bool) -> None:
        keep_cursor = keep_cursor and bool(self._counts)
        self._counts, self._last_day = counts, last_day
        self._move_to(self.day if keep_cursor else max(counts, default=last_day))

    @property
    def first_shown(self) -> date:
        """Pages are counted back from the week of the last day."""
        end = monday_of(self._last_day) + timedelta(weeks=1)
        return end + (self.day - end) // _PAGE * _PAGE

    @property
    def last_shown(self) -> date:
        return min(self.first_shown + _PAGE - timedelta(days=1), self._last_day)

    def action_open(self) -> None:
        self.post_message(self.Selected(self.day))

    def action_earlier_week(self) -> None:
        self._move_to(self.day - timedelta(weeks=1))

    def action_later_week(self) -> None:
        self._move_to(self.day + timedelta(weeks=1))

    def action_earlier_day(self) -> None:
        self._move_to(self.day - timedelta(days=1))

    def action_later_day(self) -> None:
        self._move_to(self.day + timedelta(days=1))

    def action_earlier_active(self) -> None:
        self._move_to(max((day for day in self._counts if day < self.day), default=self.day))

    def action_later_active(self) -> None:
        self._move_to(min((day for day in self._counts if day > self.day), default=self.day))

    def action_earlier_page(self) -> None:
        self._move_to(self.day - _PAGE)

    def action_later_page(self) -> None:
        self._move_to(self.day + _PAGE)

    def action_first(self) -> None:
        self._move_to(min(self._counts, default=self.day))

    def action_last(self) -> None:
        self._move_to(max(self._counts, default=self.day))

    def on_click(self, event: events.Click) -> None:
        week = (event.x - _LABEL_WIDTH - 1) // self._step
        if event.y and 0 <= week < WEEKS:
            day = self.first_shown + timedelta(weeks=week, days=event.y - 1)
            if day == self.day:
                self.action_open()
            else:
                self._move_to(day)

    def render(self) -> Content:
        first = self.first_shown
        busiest = max((n for day, n in self._counts.items() if first <= day < first + _PAGE), default=1)
        rows = [self._row(first + timedelta(days=weekday), busiest) for weekday in range(7)]
        return Content("\n").join([self._months(first), *rows])

    @property
    def _step(self) -> int:
        """The columns that a week takes, its gap included."""
        return max(2, (self.size.width - _LABEL_WIDTH - 1) // WEEKS)

    def _move_to(self, day: date) -> None:
        earliest = min([*self._counts, self._last_day - _PAGE])
        self.day = max(earliest, min(day, self._last_day))
        self.refresh()
        self.post_message(self.Highlighted(self.day))

    def _months(self, first: date) -> Content:
        labels = ""
        for week in range(WEEKS - 1):
            sunday = first + timedelta(weeks=week, days=6)
            column = _LABEL_WIDTH + 1 + week * self._step
            if sunday.day <= 7 or (week == 0 and sunday.day <= 14):
                labels = f"{labels:{column}}{sunday:%b}"
        return Content.styled(labels, MUTED)

    def _row(self, first: date, busiest: int) -> Content:
        parts = [(f"{_WEEKDAYS[first.weekday()]:{_LABEL_WIDTH}}", FAINT)]
        bracket, gap = KEY if self.has_focus else MUTED, " "
        for day in (first + timedelta(weeks=week) for week in range(WEEKS)):
            parts += [("[" if day == self.day else gap, bracket), self._cell(day, busiest)]
            gap = "]" if day == self.day else " "
        return Content.assemble(*parts, (gap, bracket))

    def _cell(self, day: date, busiest: int) -> tuple[str, str]:
        width = self._step - 1
        if day > self._last_day:
            return " " * width, ""
        # The root keeps one extreme day from flattening all the others.
        level = max(1, round(4 * (count / busiest) ** 0.5)) if (count := self._counts.get(day)) else 0
        if self.app.no_color or self.app.native_ansi_color:
            return _SHADES[level] * width, "$success" if level else MUTED
        return ("■" if width == 1 else "▆" * width), _COLOURS[level]
