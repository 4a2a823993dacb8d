"""Rows of a usage report, each with a bar for its cost."""

from __future__ import annotations

import re
from collections.abc import Sequence

from textual.content import Content

from engram_store.queries.questions.usage import UsageRow, cost_label
from engram_tui.widgets.rows import Rows
from engram_tui.widgets.text import FAINT, MUTED, fit, line, short_count, spread

_COST_WIDTH = 10
_ROOM_FOR_TOKENS = 76
_MODEL_CLUTTER = re.compile(r"^claude-(?=\w+-\d)|-20\d{6}$")


class CostRows(Rows[UsageRow]):
    def __init__(self) -> None:
        super().__init__(self._row, lambda row: row.key)
        self._highest, self._longest_name = 0.0, 0

    def show(self, items: Sequence[UsageRow], keep_cursor: bool = True) -> None:
        self._highest = max((row.cost or 0 for row in items), default=0)
        self._longest_name = max((len(_name(row)) for row in items), default=0)
        same_rows = self.current is not None and any(row.key == self.current.key for row in items)
        super().show(items, keep_cursor and same_rows)

    def _row(self, row: UsageRow, width: int) -> Content:
        figures = Content.styled(f"{cost_label(row):>{_COST_WIDTH}}", MUTED if row.cost is None else "")
        if width >= _ROOM_FOR_TOKENS:
            read = row.tokens.input + row.tokens.cache_read + row.tokens.cache_write
            figures = (
                Content.styled(f"{short_count(read):>5} in {short_count(row.tokens.output):>5} out", FAINT)
                + figures
            )
        name = fit(line(_name(row)), min(self._longest_name, width // 2))
        room = max(width - name.cell_length - figures.cell_length - 2, 0)
        length = max(1, round(room * row.cost / self._highest)) if row.cost and room else 0
        bar = Content.assemble(("━" * length, "$primary"), ("━" * (room - length), "$foreground 10%"))
        return spread(name + " " + bar, figures, width)


def _name(row: UsageRow) -> str:
    return row.session.title if row.session else _MODEL_CLUTTER.sub("", row.key)
