"""The fields of Codex's records that engram reads."""

from typing import Any

from msgspec import Struct, field

from engram_store.sources.decoding import LenientDecoder


class CodexPart(Struct, gc=False):
    text: str = ""


TextContent = str | list[CodexPart] | None


class GitInfo(Struct):
    branch: str | None = None
    repository_url: str | None = None


class CodexTokens(Struct, gc=False):
    input_tokens: int = 0  # includes the cached ones
    cached_input_tokens: int = 0
    cache_write_input_tokens: int = 0
    output_tokens: int = 0


class TokenCount(Struct, gc=False):
    total_token_usage: CodexTokens = field(default_factory=CodexTokens)
    last_token_usage: CodexTokens = field(default_factory=CodexTokens)


class ReportedChange(Struct):
    type: str = ""
    content: str = ""
    unified_diff: str = ""
    move_path: str | None = None


class HistoryBase(Struct):
    """The part of an earlier file that a rollout goes on from."""

    thread_id: str = ""
    end_byte_offset: int = 0


class ThreadGoal(Struct):
    objective: str = ""


class RolloutItem(Struct, gc=False):
    """Every kind of payload at once: each uses a few of the fields."""

    type: str = ""
    id: str | None = None
    timestamp: str | float = ""
    cwd: str = ""
    turn_id: str | None = None
    model: str | None = None

    # The session.
    session_id: str | None = None
    parent_thread_id: str | None = None
    forked_from_id: str | None = None
    originator: str = ""
    source: Any = None
    git: GitInfo | None = None
    subagent_history_start_ordinal: int | None = None
    thread_name: str | None = None
    thread_source: Any = None
    history_base: HistoryBase | None = None
    updated_at: str | float = ""

    # Messages.
    role: str = ""
    content: TextContent = None
    message: str = ""
    text: str = ""
    item: "RolloutItem | None" = None
    info: TokenCount | None = None
    author: Any = None  # set in a message from another agent
    goal: ThreadGoal | None = None
    num_turns: int = 0

    # Calls and their results.
    name: str = ""
    namespace: str | None = None
    call_id: str | None = None
    arguments: str | dict[str, Any] = ""
    input: str = ""
    action: dict[str, Any] | None = None
    output: str | list[CodexPart] | dict[str, Any] | None = None
    command: str | list[str] = ""
    aggregated_output: str | None = None
    stderr: str | None = None
    exit_code: int | None = None
    success: bool | None = None
    status: Any = None
    changes: dict[str, ReportedChange] | None = None


class RolloutLine(RolloutItem):
    """An envelope around a payload, or in the oldest layout the bare item."""

    payload: RolloutItem | None = None
    ordinal: int | None = None
    record_type: str = ""


LINE = LenientDecoder(RolloutLine)
OBJECT: LenientDecoder[dict[str, Any]] = LenientDecoder(dict[str, Any])


def texts(content: TextContent) -> list[str]:
    return [part.text for part in content if part.text] if isinstance(content, list) else [content or ""]


def fields_of(value: str | dict[str, Any] | None) -> dict[str, Any]:
    """An object that Codex may have written as a string of JSON."""
    if isinstance(value, str):
        return (OBJECT.read(value) if value.startswith("{") else None) or {}
    return value or {}
