"""The tools that look something up."""

from collections.abc import Iterable
from pathlib import Path
from typing import Annotated

from msgspec import Struct

from engram_store.decisions.describe import context_text
from engram_store.git.repository import locate
from engram_store.memory import Memory
from engram_store.model.paths import portable, project_path
from engram_store.model.records import Document, DocumentKind, Passage, Scope
from engram_store.recall.highlight import Highlighter
from engram_store.recall.packing import Repeats
from engram_store.recall.results import trail
from engram_store.text.plain import STOP_WORDS, one_line
from engram_tui.agents.tools import (
    SESSIONS_HIDDEN,
    Limit,
    ProjectFilter,
    Tool,
    about,
    heading,
    scope_of,
    working_folder,
)

_CANDIDATES = 100
_FLOOR = 0.03  # of the best score
_EXCERPTS_SIZE = 5000  # characters, shared among the hits
_LONGEST_EXCERPT = 800
_LEAD_IN = 200
_SPEAKERS = {"person": "the user", "assistant": "the assistant", "tool": "a tool call", "note": "the note"}
_NOTHING = "Memory holds nothing on this."
_READ_ON = "read_memory takes any id or ref above."

Query = Annotated[str, about("Plain words: the task, a question, an error message or an identifier.", 20_000)]


class Found(Struct, frozen=True):
    document: Document
    passage: Passage
    via: str = ""


def find_related_code_sessions(
    memory: Memory,
    query: Query,
    project: ProjectFilter = None,
    files: Annotated[list[str] | None, about("Only sessions that edited or read one of these.", 50)] = None,
    limit: Limit = 5,
) -> str:
    """Find earlier coding sessions on the same problem or files: what was done, and how each ended.

    Call this before starting real work, such as a fix, a feature or a refactoring, so as not to repeat
    what was already tried.
    """
    scope = scope_of(memory, project, "session")
    if not scope.kinds:
        return SESSIONS_HIDDEN
    best: dict[str, Found] = {}
    for found in _recalled(memory, query, scope, _CANDIDATES):
        held = best.setdefault(found.document.id, found)
        if _substance(found.passage) > _substance(held.passage):
            best[found.document.id] = found
    touched = _touching(memory, files or (), scope)
    sessions = [each.document for each in best.values() if not touched or each.document in touched]
    sessions += sorted(touched.keys() - sessions, key=lambda each: (-len(touched[each]), -each.ended))
    blocks = [_session(each, best.get(each.id), touched.get(each), query) for each in sessions[:limit]]
    notice = ["No session touched those files. These match the words:"] if files and not touched else []
    return "\n\n".join([*notice, *blocks, _READ_ON]) if blocks else _NOTHING


def search_memory(
    memory: Memory,
    query: Query,
    kind: Annotated[DocumentKind | None, about("Only this kind. Leave out for all.")] = None,
    project: ProjectFilter = None,
    limit: Limit = 8,
) -> str:
    """Search the user's past sessions, notes and chats for the passages that answer a question.

    Call this when the user refers to something earlier, or when you need a fact, a reason or the fix for
    an error that may have come up before.
    """
    scope, repeats = scope_of(memory, project, kind), Repeats()
    fresh = [each for each in _recalled(memory, query, scope, 2 * limit) if repeats.is_new(each.passage.text)]
    size = min(_EXCERPTS_SIZE // max(len(fresh[:limit]), 1), _LONGEST_EXCERPT)
    blocks = [
        f"{heading(each.document, each.passage.at)}\n{_quote(each, query, size)}" for each in fresh[:limit]
    ]
    notice = [SESSIONS_HIDDEN] if "session" not in memory.scope().kinds and kind != "note" else []
    return "\n\n".join([*blocks, _READ_ON if blocks else _NOTHING, *notice])


def engram_context(
    memory: Memory,
    text: Annotated[str, about("What you are about to do or propose, in a sentence or two.", 100_000)],
    project: ProjectFilter = None,
) -> str:
    """Get the past decisions that bear on a plan: what was chosen and why, what was turned down.

    Call this before choosing a library, design or convention, and before changing one. It warns when the
    plan proposes something that was rejected before.
    """
    context = memory.decisions.context(text, scope_of(memory, project))
    return context_text(context, memory.library) or "No recorded decision bears on this."


def _recalled(memory: Memory, query: str, scope: Scope, limit: int) -> list[Found]:
    """What recall is sure of, then other documents that have every word. A near miss would only mislead."""
    if not (query.strip() and scope.kinds):
        return []
    recalled, results = memory.recall(query, scope, limit), memory.search(query, limit, scope)
    floor = _FLOOR * max((hit.score for hit in recalled.hits), default=0)
    sure = [hit for hit in recalled.hits if recalled.found and hit.score >= floor]
    seen = {hit.document for hit in sure}
    exact = [hit for hit in results.hits if results.match == "exact" and hit.document not in seen]
    found = [Found(hit.document, hit.passage, trail(hit) if len(hit.via) > 1 else "") for hit in sure]
    return found + [Found(hit.document, hit.passage) for hit in exact]


def _substance(passage: Passage) -> int:
    """A title is shown anyway, and "Now let me check the template:" tells nothing of the session."""
    if passage.kind == "title":
        return 0
    is_lead_in = (
        passage.kind == "reply" and len(passage.text) < _LEAD_IN and passage.text.rstrip()[-1:] == ":"
    )
    return 1 if is_lead_in else 2


def _touching(memory: Memory, files: Iterable[str], scope: Scope) -> dict[Document, list[str]]:
    """Every project has a README.md, so a file that lies in a known project is sought only there."""
    touched: dict[Document, list[str]] = {}
    for file in dict.fromkeys(portable(file.replace('"', "")[:1000]) for file in files if file.strip()):
        owner = None if scope.project_id else memory.library.project_at((working_folder() / file).parent)
        name = _within_checkout(file)
        for hit in memory.search(f'file:"{name}"', 0, scope).hits:
            if not owner or hit.document.project_id == owner.id:
                touched.setdefault(hit.document, []).append(name)
    return touched


def _within_checkout(path: str) -> str:
    """So that a file is found in every clone and worktree."""
    place = locate(str(Path(path).parent))
    return project_path(path, [place.checkout]) if place.repository else path


def _session(session: Document, found: Found | None, files: list[str] | None, query: str) -> str:
    lines = [heading(session), f"id: {session.id}", one_line(session.summary, 520)]
    if files:
        lines.append(f"Touched: {one_line(', '.join(files), 200)}")
    if found and found.passage.kind != "title":
        lines.append(_quote(found, query, 300))
    return "\n".join(lines)


def _quote(found: Found, query: str, size: int) -> str:
    passage = found.passage
    words = [word for word in query.lower().split()[:40] if word not in STOP_WORDS]
    text = " ".join(passage.text.split())
    excerpt = text if len(text) <= size else Highlighter(words).snippet(text, size)
    speaker = one_line(passage.heading.partition(" › ")[2], 100) or _SPEAKERS[passage.origin]
    via = f" (reached by way of {one_line(found.via, 120)})" if found.via else ""
    return f"> {speaker}: {excerpt}\nref: {passage.ref}{via}"


TOOLS = [Tool(find_related_code_sessions), Tool(search_memory), Tool(engram_context)]
