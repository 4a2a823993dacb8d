"""An answer as it is put together: lines of text, and the passages that they cite."""

from datetime import timedelta

from msgspec import Struct

from engram_store.derive.passages import event_passages
from engram_store.model.records import Document, Passage
from engram_store.model.refs import Ref, first_id
from engram_store.queries.routing.request import HistoryRequest
from engram_store.queries.scoped import ScopedMemory
from engram_store.recall.results import Hop, RecallHit
from engram_store.sources.agents import agent_named
from engram_store.text.citations import quotable, with_closed_ticks
from engram_store.text.plain import one_line

_TITLE_LENGTH = 72


class Routed(Struct, frozen=True):
    """`text` cites `hits` by their position, from 1. With no hits, it says that there is nothing."""

    text: str
    hits: list[RecallHit]
    is_whole: bool = True  # else it is worth adding what recall finds
    outdates: float = 0.0  # what was said before this time no longer holds


class AnswerDraft:
    def __init__(self, memory: ScopedMemory, source: str) -> None:
        """`source` tells the reader how a passage was found, such as "the work log"."""
        self._library = memory.library
        self._source = source
        self._lines: list[str] = []
        self._hits: list[RecallHit] = []

    def add(self, *parts: str) -> None:
        """One line, of the parts that are not empty."""
        self._lines.append(" ".join(filter(None, parts)))

    def add_rest(self, count: int, command: str) -> None:
        if count > 0:
            self.add(f"And {count:,} more: `{command}` lists them all.")

    def cite(self, document: Document, passage: Passage) -> str:
        refs = [hit.passage.ref for hit in self._hits]
        if passage.ref in refs:
            return f"[{refs.index(passage.ref) + 1}]"
        self._hits.append(RecallHit(document, passage, 1.0, [Hop("passage", self._source, passage.ref)]))
        return f"[{len(self._hits)}]"

    def cite_ref(self, text: str) -> str:
        """For a fact that keeps only the ref of its evidence in a session."""
        ref = Ref.parse(text)
        if ref is None:
            return ""
        cited = self._library.cite(ref)
        for whole in event_passages(cited.document.id, 0, cited.event)[:1] if cited.event else ():
            return self.cite(
                cited.document, Passage(0, text, whole.origin, whole.kind, whole.at, "", cited.text)
            )
        return ""

    def cite_session(self, session: Document) -> str:
        """By its title."""
        passages = self._library.passages_by_id([first_id(session.number)])
        return self.cite(session, passages[0]) if passages else ""

    def done(self, is_whole: bool = True) -> Routed:
        return Routed("\n".join(self._lines).strip(), self._hits, is_whole)


def empty_answer(text: str) -> Routed:
    return Routed(text, [])


def quote(text: str, limit: int) -> str:
    """Stored text on one line. It can neither pass for a citation nor turn the next one into code."""
    return quotable(with_closed_ticks(one_line(text, limit)))


def code(text: str, limit: int = 200) -> str:
    return "`" + one_line(text.replace("`", "'"), limit) + "`"


def title(session: Document) -> str:
    return f"“{quote(session.title.rstrip('.'), _TITLE_LENGTH)}”"


def scope_phrase(request: HistoryRequest, memory: ScopedMemory) -> str:
    """The agent, project and period that were asked about, such as " in shop on Tuesday 2026-06-16"."""
    names = [
        each.name
        for each in memory.library.projects()
        if request.project or each.id == memory.scope.project_id
    ]
    project = f"the {len(names)} projects called {request.project}" if len(names) > 1 else "".join(names)
    parts = (
        request.agent and f"with {agent_named(request.agent).label}",
        project and f"in {quotable(project)}",
        _period_label(request),
    )
    return "".join(f" {part}" for part in parts if part)


def _period_label(request: HistoryRequest) -> str:
    period = request.period
    if period is None:
        return ""
    first, last = period.first, period.last
    if not period.start:
        return f"up to {last}"
    if first == last:
        return f"on {first:%A} {first}"
    if (first.day, first.year, first.month) == (1, last.year, last.month) and (last + timedelta(1)).day == 1:
        return f"in {first:%B %Y}"
    return f"from {first} to {last}"
