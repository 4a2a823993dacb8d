"""A decision log that is kept as a Markdown table."""

import re

from engram_store.decisions.findings import Statement
from engram_store.decisions.rules.wording import gist, option, plain, taken_apart
from engram_store.model.decisions import Counterfactual
from engram_store.model.records import Section

_ROW = re.compile(r"(?m)^\|(.*)\|[ \t]*$")
_CELL_END = re.compile(r"(?<!\\)\|")
_OPEN = ("proposed", "draft", "open", "pending")


def tabled(text: str, section: Section) -> list[Statement]:
    """One for each row. Columns are known by their headings."""
    rows = list(_ROW.finditer(text, section.start, section.end))
    headings = [each.lower() for each in _cells(rows[0])] if rows else []
    statements = (_row(dict(zip(headings, _cells(row), strict=False)), row) for row in rows[2:])
    return [each for each in statements if each]


def _row(cells: dict[str, str], row: re.Match[str]) -> Statement | None:
    def under(*names: str) -> str:
        return next((cell for heading, cell in cells.items() if heading.startswith(names)), "")

    choice, decision = under("choice", "chosen"), under("decision")
    if not (choice or decision) or under("status").lower() in _OPEN:
        return None
    draft = taken_apart(choice or decision)
    draft.subject = (choice and decision) or under("topic", "subject", "question") or draft.subject
    draft.reason = gist(under("why", "reason", "rationale")) or draft.reason
    others = map(option, under("alternative", "rejected").split(", "))
    draft.rejected += tuple(Counterfactual(each) for each in others if each.strip("-"))
    return Statement(draft, row.span(), "note", day=under("date"))


def _cells(row: re.Match[str]) -> list[str]:
    return [plain(each, 500) for each in _CELL_END.split(row[1])]
