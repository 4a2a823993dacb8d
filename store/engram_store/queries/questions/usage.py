"""engram usage"""

from collections import defaultdict
from collections.abc import Callable, Iterator
from datetime import date
from typing import Annotated, Any, Literal

from msgspec import Struct
from msgspec.structs import astuple, replace

from engram_store.model.periods import parse_bounds
from engram_store.model.records import Document, Usage
from engram_store.model.work import TokenSlot
from engram_store.queries.prices import cost_of
from engram_store.queries.query import About, InProject, Limit, Query, Since, Until
from engram_store.queries.rendering import Remark, Row, Styled, Table, line
from engram_store.queries.scoped import ScopedMemory
from engram_store.sources.agents import short_id
from engram_store.text.plain import one_line

Grouping = Literal["day", "month", "project", "model", "agent", "session"]

_UNKNOWN = "unknown"
_BASIS = "Costs are estimates at API list prices. A subscription is billed differently."
_HEADINGS = ("Input", "Output", "Cache read", "Cache write", "Cost")
_KEYS: dict[Grouping, Callable[[Document, TokenSlot], str]] = {
    "day": lambda session, slot: str(date.fromtimestamp(slot.at)) if slot.at else "",
    "month": lambda session, slot: str(date.fromtimestamp(slot.at))[:7] if slot.at else "",
    "project": lambda session, slot: session.project,
    "model": lambda session, slot: slot.tokens.model,
    "agent": lambda session, slot: session.agent,
    "session": lambda session, slot: session.id,
}


class UsageRow(Struct, frozen=True):
    key: str
    tokens: Usage
    cost: float | None  # dollars for the models that have a price; None if none has
    unpriced: list[str]  # the models that `cost` leaves out
    session: Document | None = None  # if the rows are sessions


class UsageReport(Struct, frozen=True):
    rows: list[UsageRow]  # days and months oldest first; else the costliest first
    total: UsageRow  # of all rows, also those beyond the limit


class ShowUsage(Query[UsageReport], frozen=True):
    """Show tokens and their estimated cost, at API list prices."""

    command = "usage"
    browses = True

    by: Annotated[Grouping, About("What each row stands for.")] = "month"
    since: Since = ""
    until: Until = ""
    project: InProject = None
    limit: Limit = 0

    def run(self, memory: ScopedMemory) -> UsageReport:
        since, until = parse_bounds(self.since, self.until)
        return usage_report(memory.narrowed(self.project), self.by, since, until, self.limit)

    def as_json(self, result: UsageReport) -> dict[str, Any]:
        rows = [_row_json(row) for row in result.rows]
        return {"by": self.by, "basis": _BASIS, "rows": rows, "total": _row_json(result.total)}

    def as_text(self, result: UsageReport, width: int) -> Iterator[Row]:
        if not result.rows:
            yield Remark("No tokens were recorded" + (" in that time." if self.since or self.until else "."))
            return
        cells = [(self.by.title(), *_HEADINGS), *map(_cells, (*result.rows, result.total))]
        widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
        yield Table([(key, *map(str.rjust, figures, widths[1:])) for key, *figures in cells], ("green",))
        yield line(Styled(_BASIS, "dim"))
        if unpriced := result.total.unpriced:
            yield line(f"Unpriced, and left out of a cost marked +: {', '.join(unpriced)}.")
            yield Remark("To price a model: `engram config set prices.MODEL.input DOLLARS`, and `.output`.")


def usage_report(
    memory: ScopedMemory, by: Grouping, since: float | None, until: float | None, limit: int = 0
) -> UsageReport:
    return _report(memory, memory.fact_rows(TokenSlot, since=since, until=until), by, limit)


def sessions_behind(memory: ScopedMemory, by: Grouping, key: str) -> UsageReport:
    """One row of a report, broken down by session."""
    slots = [each for each in memory.fact_rows(TokenSlot) if (_KEYS[by](*each) or _UNKNOWN) == key]
    return _report(memory, slots, "session", 0)


def _report(
    memory: ScopedMemory, slots: list[tuple[Document, TokenSlot]], by: Grouping, limit: int
) -> UsageReport:
    overrides = memory.price_overrides
    groups: dict[str, list[tuple[Usage, float | None]]] = defaultdict(list)
    for session, slot in slots:
        groups[_KEYS[by](session, slot) or _UNKNOWN].append((slot.tokens, cost_of(slot, overrides)))
    rows = [_summed(key, priced) for key, priced in groups.items()]
    if by == "session":
        rows = [replace(row, session=memory.library.get(row.key)) for row in rows]
    total = _summed("Total", [each for priced in groups.values() for each in priced])
    if by in ("day", "month"):
        return UsageReport(rows[-limit:], total)
    rows.sort(key=lambda row: (-(row.cost or 0), -row.tokens.output, row.key))
    return UsageReport(rows[: limit or None], total)


def cost_label(row: UsageRow) -> str:
    """Such as "$12.50", or "$12.50+" if an unpriced model was used too."""
    if row.cost is None:
        return "unpriced"
    amount = "<$0.01" if 0 < row.cost < 0.005 else f"${row.cost:,.2f}"
    return f"{amount}+" if row.unpriced else amount


def _summed(key: str, priced: list[tuple[Usage, float | None]]) -> UsageRow:
    counts = map(sum, zip(*(astuple(tokens)[1:] for tokens, _ in priced), strict=True))
    costs = [cost for _, cost in priced if cost is not None]
    unpriced = {tokens.model or _UNKNOWN for tokens, cost in priced if cost is None}
    return UsageRow(key, Usage("", *counts), sum(costs) if costs else None, sorted(unpriced))


def _cells(row: UsageRow) -> tuple[str, ...]:
    counts = row.tokens.input, row.tokens.output, row.tokens.cache_read, row.tokens.cache_write
    name = f"{short_id(row.session)} {one_line(row.session.title, 36)}" if row.session else row.key
    return name, *(f"{count:,}" for count in counts), cost_label(row)


def _row_json(row: UsageRow) -> dict[str, Any]:
    return {
        "key": row.key,
        "input_tokens": row.tokens.input,
        "output_tokens": row.tokens.output,
        "cache_read_tokens": row.tokens.cache_read,
        "cache_write_tokens": row.tokens.cache_write,
        "cache_write_1h_tokens": row.tokens.cache_write_1h,
        "cost": None if row.cost is None else round(row.cost, 6),
        "unpriced_models": row.unpriced,
    }
