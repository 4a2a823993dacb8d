"""Tokens and their cost."""

from engram_store.model.labels import counted, day
from engram_store.model.records import Document
from engram_store.queries.questions.usage import (
    Grouping,
    UsageReport,
    UsageRow,
    cost_label,
    usage_report,
)
from engram_store.queries.routing.draft import (
    AnswerDraft,
    Routed,
    empty_answer,
    quote,
    scope_phrase,
    title,
)
from engram_store.queries.routing.request import HistoryRequest
from engram_store.queries.routing.subject import Subject
from engram_store.queries.scoped import ScopedMemory

_TOP = 5
_GROUPINGS: dict[str, Grouping] = {
    "day": "day",
    "month": "month",
    "project": "project",
    "model": "model",
    "agent": "agent",
    "session": "session",
}


def usage(request: HistoryRequest, memory: ScopedMemory) -> Routed | None:
    where = scope_phrase(request, memory)
    report = _report(request, memory, "session")
    sessions = [
        (row.session, row) for row in report.rows if row.session and request.agent in ("", row.session.agent)
    ]
    if request.subject:
        return _on_subject(request, memory, dict(sessions))
    if not sessions:
        return empty_answer(f"No tokens were recorded{where}.")
    total = report.total
    if request.agent:
        total = next(row for row in _report(request, memory, "agent").rows if row.key == request.agent)
    draft = AnswerDraft(memory, "the usage of sessions")
    tokens = total.tokens
    by = _GROUPINGS.get(request.unit)
    cost = (
        "No cost is known" if total.cost is None else f"About {cost_label(total)} in all at API list prices"
    )
    if by not in (None, "session") and not request.agent:
        draft.add(f"By {by}{where}, the most first:")
        rows = _report(request, memory, by).rows
        for row in sorted(rows, key=lambda row: _size(request, row), reverse=True)[:_TOP]:
            draft.add(f"- {quote(row.key, 60)}: {_figures(row)}")
    draft.add(
        f"{cost}{where}, for {tokens.output:,} output tokens, {tokens.input:,} input,",
        f"{tokens.cache_read:,} read from the cache and {tokens.cache_write:,} written to it.",
        (total.unpriced and f"Unpriced: {quote(', '.join(total.unpriced), 200)}.") or "",
    )
    draft.add("The largest sessions:" if by == "session" else "The largest session:")
    sessions.sort(key=lambda each: _size(request, each[1]), reverse=True)
    for session, row in sessions[: _TOP if by == "session" else 1]:
        _add_session(draft, session, row)
    return draft.done()


def _on_subject(
    request: HistoryRequest, memory: ScopedMemory, rows: dict[Document, UsageRow]
) -> Routed | None:
    """Whole sessions, since tokens cannot be told apart by subject."""
    subject = Subject(request, memory)
    sessions = [each.session for each in subject.worked_on if each.session in rows]
    if not sessions:
        return None
    draft = AnswerDraft(memory, "the usage of sessions")
    cost = sum(rows[each].cost or 0 for each in sessions)
    draft.add(
        f"About ${cost:,.2f} at API list prices, for the whole of the {counted(len(sessions), 'session')}",
        f"that worked on {subject.name}{scope_phrase(request, memory)}:",
    )
    for session in sorted(sessions, key=lambda each: _size(request, rows[each]), reverse=True)[:_TOP]:
        _add_session(draft, session, rows[session])
    return draft.done()


def _add_session(draft: AnswerDraft, session: Document, row: UsageRow) -> None:
    draft.add(f"- {day(session.started)}: {title(session)}, {_figures(row)}", draft.cite_session(session))


def _report(request: HistoryRequest, memory: ScopedMemory, by: Grouping) -> UsageReport:
    return usage_report(memory, by, *request.bounds)


def _size(request: HistoryRequest, row: UsageRow) -> tuple[float, int]:
    by_cost = not request.says("tokens?|used?")
    return (row.cost or 0) if by_cost else 0, row.tokens.output


def _figures(row: UsageRow) -> str:
    return f"{cost_label(row)}, {row.tokens.output:,} output tokens"
