"""The MCP tools: plain functions from a Memory and arguments to text. A docstring is what the agent reads.

Names and arguments are a promise to agents' saved permissions and prompts: add to them, never rename.
"""

import math
import os
from collections.abc import Callable
from pathlib import Path
from typing import Annotated, Any

from msgspec import Struct
from pydantic import Field

from engram_store.errors import EngramError
from engram_store.memory import Memory
from engram_store.model.labels import day
from engram_store.model.records import Document, DocumentKind, Scope

LONGEST_RESULT = 16_000  # characters
PAGE = 12_000
SESSIONS_HIDDEN = "The user has switched off sessions.retrieval, so only notes can be recalled."


class Tool(Struct, frozen=True):
    function: Callable[..., str]
    writes: bool = False
    waits_for_ingest: bool = False


def about(description: str, longest: int | None = None) -> Any:
    """Describes an argument. `longest` counts a text's characters or a list's items."""
    return Field(description=description, max_length=longest)


Limit = Annotated[int, Field(description="At most this many results.", ge=1, le=20)]
Page = Annotated[int, Field(description="Which page, from 1.", ge=1)]
ProjectFilter = Annotated[str | None, about("A project's name or path. Leave out for all projects.", 1000)]


def scope_of(memory: Memory, project: str | None, kind: DocumentKind | None = None) -> Scope:
    return memory.scope(kind, memory.library.project(project).id if project else "")


def working_folder() -> Path:
    """The agent's, which starts a server of its own."""
    return Path(os.environ.get("CLAUDE_PROJECT_DIR") or Path.cwd())


def heading(document: Document, at: float = 0) -> str:
    """What it is, when, and whose."""
    kind = f"{document.agent} {document.kind}".strip()
    facts = (day(at or document.ended), kind, document.project, "since deleted" * document.removed)
    return f"{document.title[:200]} ({', '.join(filter(None, facts))})"


def paged(text: str, page: int) -> str:
    pages = max(math.ceil(len(text) / PAGE), 1)
    if page > pages:
        raise EngramError(f"There is no page {page}: the last is {pages}.")
    more = f" Ask for page {page + 1} to go on." * (page < pages)
    return text[(page - 1) * PAGE : page * PAGE] + f"\n[Page {page} of {pages}.{more}]" * (pages > 1)
