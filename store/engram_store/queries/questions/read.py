"""The MCP tool that reads what the other tools cite."""

import math
from collections.abc import Iterable, Iterator
from contextlib import suppress
from typing import Annotated

from msgspec import Struct
from msgspec.structs import replace

from engram_store.errors import EngramError, NotFoundError
from engram_store.library.documents import Citation, Library
from engram_store.model.events import event_text
from engram_store.model.labels import day, iso
from engram_store.model.records import Document, Event
from engram_store.model.refs import Ref
from engram_store.model.speakers import SPEAKERS, speaker_heading
from engram_store.queries.query import About, Query
from engram_store.queries.questions.decisions import EpisodeAnswer, episode_lines
from engram_store.queries.rendering import Line, Remark, Row, line
from engram_store.queries.scoped import ScopedMemory
from engram_store.queries.transcript import document_text
from engram_store.text.plain import one_line

SESSIONS_HIDDEN = "The user has switched off sessions.retrieval, so only notes can be recalled."

_PAGE_SIZE = 12_000  # characters
_AROUND = 800  # characters on each side of a cited passage
_SPOKEN_ACTIONS = ("plan", "question")


class DocumentPage(Struct, frozen=True):
    document: Document
    text: str
    pages: int


class ReadMemory(Query[DocumentPage | EpisodeAnswer], frozen=True):
    """Read a session, note or decision by its id, or a cited passage and its surroundings by its ref."""

    tool = "read_memory"
    when_to_call = (
        "Call this when an excerpt from another engram tool is not enough. Long texts come in pages."
    )

    id: Annotated[
        str, About("The id of a session, note or decision, or a ref, from another tool.", longest=1000)
    ]
    page: Annotated[int, About("Which page, from 1.", least=1)] = 1
    full: Annotated[bool, About("For a session: also its diffs, tool output and subagents.")] = False

    def run(self, memory: ScopedMemory) -> DocumentPage | EpisodeAnswer:
        library, name = memory.library, self.id.strip().strip("[]")
        if not library.get(name):
            with suppress(NotFoundError):
                return EpisodeAnswer(memory.episode(name), library)
        try:
            document = library.find(name)
        except NotFoundError as error:
            if memory.hides_sessions:
                raise NotFoundError(f"No note goes by {name!r}. {SESSIONS_HIDDEN}") from error
            raise
        ref = Ref.parse(name)
        text = _in_context(library, library.cite(ref)) if ref else _whole(library, document, self.full)
        pages = max(math.ceil(len(text) / _PAGE_SIZE), 1)
        if self.page > pages:
            raise EngramError(f"There is no page {self.page}: the last is {pages}.")
        return DocumentPage(document, text[(self.page - 1) * _PAGE_SIZE : self.page * _PAGE_SIZE], pages)

    def as_text(self, result: DocumentPage | EpisodeAnswer, width: int) -> Iterator[Row]:
        if isinstance(result, EpisodeAnswer):
            yield from episode_lines(result.episode, result.library)
            return
        document = result.document
        yield line(heading(document))
        yield line("id:", document.id)
        if document.kind == "note" and not document.agent:
            yield line("path:", document.path)
        yield Line()
        yield line(result.text)
        if result.pages > 1:
            more = f" Ask for page {self.page + 1} to go on." if self.page < result.pages else ""
            yield Remark(f"[Page {self.page} of {result.pages}.{more}]")


def heading(document: Document, at: float = 0) -> str:
    """A document's title, date, kind and project, as agents are shown them."""
    kind = f"{document.agent} {document.kind}".strip()
    facts = (day(at or document.ended), kind, document.project, "since deleted" if document.removed else "")
    return f"{document.title[:200]} ({', '.join(filter(None, facts))})"


def _whole(library: Library, document: Document, full: bool) -> str:
    events = library.events(document)
    if full or document.kind != "session":
        return document_text(library, document, events)
    origin = f"It continues session {document.forked_from}.\n" if document.forked_from else ""
    return f"{origin}{document.summary}\n{_conversation(events)}"


def _conversation(events: Iterable[Event]) -> str:
    return "".join(_condensed(event) for event in events if not event.thread)


def _condensed(event: Event) -> str:
    """A message in full; an action as one line."""
    action = event.action
    if action is None:
        speaker = speaker_heading(event.kind, for_agent=True) if event.kind in SPEAKERS else ""
        when = "" if event.kind == "reply" else f" ({iso(event.at)[:16]})"
        return f"\n{speaker}{when}: {event.text.strip()}\n" if speaker else ""
    if action.kind in _SPOKEN_ACTIONS:
        return f"\n{action.kind.title()} ({action.outcome}): {event_text(event).strip()}\n"
    if action.kind in ("read", "other") and action.outcome != "refused":
        return ""
    why = one_line(action.feedback or action.output, 200)
    outcome = f" ({action.outcome}: {why})" if action.outcome in ("failed", "refused") else ""
    return f"- {action.tool}: {one_line(action.target, 160)}{outcome}\n"


def _in_context(library: Library, citation: Citation) -> str:
    """The cited passage with what came before and after it."""
    ref, event = citation.ref, citation.event
    if citation.version:
        return _bracketed(citation.version.text, ref)
    if event is None:
        return citation.text
    events = library.events(citation.document)
    index = next(index for index, each in enumerate(events) if each.key == event.key)
    later = [replace(each, thread="") for each in events[index + 1 :] if each.thread == event.thread]
    prompts = [each for each in events[:index] if each.kind == "prompt" and not each.thread]
    speaker = event.action.tool if event.action else speaker_heading(event.kind, for_agent=True)
    page = (len(citation.document.summary) + len(_conversation(events[:index]))) // _PAGE_SIZE + 1
    followed = one_line(_conversation(later[:50]), _AROUND)
    blocks = (
        f"The prompt before it: {one_line(prompts[-1].text, 500)}" if prompts else "",
        f"{speaker} ({iso(event.at)[:16]}):\n{_bracketed(event_text(event), ref)}",
        f"What followed: {followed}" if followed else "",
        f"This is on page {page} of the session.",
    )
    return "\n\n".join(filter(None, blocks))


def _bracketed(text: str, ref: Ref) -> str:
    """The cited span in ⟦brackets⟧, with some of the text on each side."""
    before, cited, after = text[: ref.start], text[ref.start : ref.end], text[ref.end :]
    if not (before or after):
        return cited
    if len(before) > _AROUND:
        before = f"…{before[-_AROUND:]}"
    if len(after) > _AROUND:
        after = f"{after[:_AROUND]}…"
    return f"{before}⟦{cited}⟧{after}"
