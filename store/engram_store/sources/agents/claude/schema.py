"""The fields of Claude Code's records that engram reads. `Raw` ones are parsed only if needed."""

from typing import Annotated, Any

from msgspec import Meta, Raw, Struct, field

from engram_store.sources.decoding import LenientDecoder


class ContentBlock(Struct, gc=False):
    type: str = ""
    text: str = ""
    id: str = ""
    name: str = ""
    input: Any = None
    tool_use_id: str = ""
    content: Raw = Raw()
    is_error: bool | None = None


class CacheCreation(Struct, gc=False):
    ephemeral_1h_input_tokens: int | None = None


class ClaudeTokens(Struct, gc=False):
    input_tokens: int = 0
    output_tokens: int = 0
    cache_read_input_tokens: int | None = None
    cache_creation_input_tokens: int | None = None
    cache_creation: CacheCreation | None = None


class ClaudeMessage(Struct, gc=False):
    id: str = ""
    model: str = ""
    content: str | list[ContentBlock] = ""
    usage: ClaudeTokens | None = None


class RecordAttachment(Struct, rename="camel", gc=False):
    type: str = ""
    prompt: str | list[ContentBlock] = ""
    origin: "MessageOrigin | None" = None


class Fork(Struct, rename="camel", gc=False):
    session_id: str = ""


class WorktreeSession(Struct, rename="camel", gc=False):
    original_cwd: str = ""
    worktree_path: str = ""


class MessageOrigin(Struct, gc=False):
    kind: str = ""


class ClaudeRecord(Struct, rename="camel", gc=False):
    type: str = ""
    subtype: str = ""
    uuid: str = ""
    parent_uuid: str | None = None
    session_id: str = ""
    timestamp: str | float = ""
    cwd: str = ""
    git_branch: str | None = None
    agent_id: str = ""
    forked_from: Fork | None = None
    is_sidechain: bool = False
    is_meta: bool = False
    is_compact_summary: bool = False
    is_api_error_message: bool = False
    message: ClaudeMessage | None = None
    tool_use_result: Raw = Raw()
    attachment: RecordAttachment | None = None
    content: Raw = Raw()
    ai_title: str = ""
    custom_title: str = ""
    summary: str = ""
    leaf_uuid: str = ""
    pr_url: str = ""
    origin: MessageOrigin | None = None
    prompt_source: str = ""
    worktree_session: WorktreeSession | None = None


class ReportedCommit(Struct):
    sha: Annotated[str, Meta(pattern=r"^[0-9a-f]{0,64}$")] = ""


class GitOperation(Struct):
    commit: ReportedCommit = field(default_factory=ReportedCommit)


class ResultDetails(Struct, rename="camel"):
    """The `toolUseResult` beside a result."""

    agent_id: str = ""
    status: str = ""
    answers: dict[str, str | list[str]] = {}
    git_operation: GitOperation = field(default_factory=GitOperation)
    file: Raw = Raw()
    file_path: Raw = Raw()
    new_todos: Raw = Raw()


RECORD = LenientDecoder(ClaudeRecord)
DETAILS = LenientDecoder(ResultDetails)
CONTENT: LenientDecoder[str | list[ContentBlock]] = LenientDecoder(str | list[ContentBlock])


def text_of(content: str | list[ContentBlock] | None) -> str:
    if isinstance(content, list):
        return "\n".join(block.text for block in content if block.text)
    return content or ""
