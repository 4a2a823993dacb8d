"""How a decision's weight and status look."""

from textual.content import Content

from engram_store.decisions.describe import status
from engram_store.decisions.weight import weight, weight_label
from engram_store.model.decisions import Decision
from engram_tui.widgets.text import FAINT, MUTED

_CELLS = 5
_STATUSES = {
    "active": ("●", "$text-primary"),
    "confirmed": ("✓", "bold $text-success"),
    "superseded": ("↷", "$text-warning"),
    "dismissed": ("✗", FAINT),
}


def glyph(decision: Decision) -> Content:
    return Content.styled(*_STATUSES[status(decision)])


def status_word(decision: Decision) -> Content:
    return Content.styled(status(decision), _STATUSES[status(decision)][1])


def gauge(decision: Decision) -> Content:
    value = weight(decision)
    full = round(value * _CELLS)
    bar = Content.assemble(("━" * full, "$primary"), ("━" * (_CELLS - full), "$foreground 15%"))
    return bar + Content.styled(f" {weight_label(decision):6}", MUTED)


def title_style(decision: Decision) -> str:
    return {"active": "", "superseded": MUTED, "dismissed": f"strike {FAINT}"}[decision.status]
