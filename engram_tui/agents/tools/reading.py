"""The tool that reads what the others cite."""

from collections.abc import Iterable
from contextlib import suppress
from typing import Annotated

from msgspec.structs import replace

from engram_store.decisions.describe import context_text
from engram_store.errors import EngramError, NotFoundError
from engram_store.library.documents import Citation, Library
from engram_store.memory import Memory
from engram_store.model.decisions import Context
from engram_store.model.events import event_text
from engram_store.model.labels import iso
from engram_store.model.records import Document, Event
from engram_store.model.refs import Ref
from engram_store.text.plain import one_line
from engram_tui.agents.tools import PAGE, SESSIONS_HIDDEN, Page, Tool, about, heading, paged
from engram_tui.present.transcript import session_markdown

_AROUND = 800  # characters on each side of a cited passage
_SPEAKERS = {"prompt": "User", "reply": "Assistant", "brief": "Brief to a subagent", "recap": "Recap"}
_SPOKEN_ACTIONS = ("plan", "question")


def read_memory(
    memory: Memory,
    id: Annotated[str, about("The id of a session, note or decision, or a ref, from another tool.", 1000)],
    page: Page = 1,
    full: Annotated[bool, about("For a session: also its diffs, tool output and subagents.")] = False,
) -> str:
    """Read a session, note or decision by its id, or a cited passage and its surroundings by its ref.

    Call this when an excerpt from another engram tool is not enough. Long texts come in pages.
    """
    library, name, scope = memory.library, id.strip().strip("[]"), memory.scope()
    if not library.get(name):
        with suppress(NotFoundError):
            episode = memory.decisions.episode(memory.decisions.get(name, scope), scope)
            return context_text(Context([episode], []), library)
    document = library.find(name)
    if not scope.admits(document):
        raise EngramError(SESSIONS_HIDDEN)
    ref = Ref.parse(name)
    text = _cited(library, library.cite(ref)) if ref else _whole(library, document, full)
    place = f"\npath: {document.path}" * (document.kind == "note" and not document.agent)
    return f"{heading(document)}\nid: {document.id}{place}\n\n{paged(text, page)}"


def _whole(library: Library, document: Document, full: bool) -> str:
    if document.kind == "note":
        return library.versions(document)[-1].text
    if document.kind == "chat":
        return "\n\n".join(passage.text for passage in library.passages(document))
    events = library.events(document)
    if full:
        return session_markdown(document, events)
    origin = f"It continues session {document.forked_from}.\n" * bool(document.forked_from)
    return f"{origin}{document.summary}\n{_conversation(events)}"


def _conversation(events: Iterable[Event]) -> str:
    return "".join(_told(event) for event in events if not event.thread)


def _told(event: Event) -> str:
    """What was said in full, and a line for each thing that was done."""
    action = event.action
    if action is None:
        speaker = _SPEAKERS.get(event.kind)
        when = f" ({iso(event.at)[:16]})" * (event.kind != "reply")
        return f"\n{speaker}{when}: {event.text.strip()}\n" if speaker else ""
    if action.kind in _SPOKEN_ACTIONS:
        return f"\n{action.kind.title()} ({action.outcome}): {event_text(event).strip()}\n"
    if action.kind in ("read", "other") and action.outcome != "refused":
        return ""
    why = one_line(action.feedback or action.output, 200)
    outcome = f" ({action.outcome}: {why})" * (action.outcome in ("failed", "refused"))
    return f"- {action.tool}: {one_line(action.target, 160)}{outcome}\n"


def _cited(library: Library, citation: Citation) -> str:
    ref, event = citation.ref, citation.event
    if citation.version:
        return _marked_within(citation.version.text, ref)
    if event is None:
        return citation.text
    events = library.events(citation.document)
    place = next(index for index, each in enumerate(events) if each.key == event.key)
    spoken = [replace(each, thread="") for each in events[place + 1 :] if each.thread == event.thread]
    prompts = [each for each in events[:place] if each.kind == "prompt" and not each.thread]
    speaker = event.action.tool if event.action else _SPEAKERS.get(event.kind, event.kind)
    page = (len(citation.document.summary) + len(_conversation(events[:place]))) // PAGE + 1
    followed = one_line(_conversation(spoken[:50]), _AROUND)
    blocks = (
        f"The prompt before it: {one_line(prompts[-1].text, 500)}" if prompts else "",
        f"{speaker} ({iso(event.at)[:16]}):\n{_marked_within(event_text(event), ref)}",
        followed and f"What followed: {followed}",
        f"This is on page {page} of the session.",
    )
    return "\n\n".join(filter(None, blocks))


def _marked_within(text: str, ref: Ref) -> str:
    before, cited, after = text[: ref.start], text[ref.start : ref.end], text[ref.end :]
    if not (before or after):
        return cited
    before = "…" * (len(before) > _AROUND) + before[-_AROUND:]
    return f"{before}⟦{cited}⟧{after[:_AROUND]}{'…' * (len(after) > _AROUND)}"


TOOLS = [Tool(read_memory)]
