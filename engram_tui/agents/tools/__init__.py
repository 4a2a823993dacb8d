"""The MCP tools that are not queries: functions from a Memory and arguments to text.

A docstring is the description that the agent reads. Agents' saved permissions and prompts depend on names and
arguments, so add to them but never rename.
"""

import os
from collections.abc import Callable
from pathlib import Path
from typing import Annotated, Any

from msgspec import Struct
from pydantic import Field

from engram_store.memory import Memory
from engram_store.model.records import Scope


class McpTool(Struct, frozen=True):
    function: Callable[..., str]
    writes: bool = False
    waits_for_ingest: bool = False


def about(description: str, longest: int | None = None) -> Any:
    """Describes an argument. `longest` counts a text's characters or a list's items."""
    return Field(description=description, max_length=longest)


ProjectFilter = Annotated[str | None, about("A project's name or path. Leave out for all projects.", 1000)]


def scope_of(memory: Memory, project: str | None) -> Scope:
    return memory.within(memory.scope()).narrowed(project).scope


def working_folder() -> Path:
    """The calling agent's working directory."""
    return Path(os.environ.get("CLAUDE_PROJECT_DIR") or Path.cwd())
