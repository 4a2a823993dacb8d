"""The fields of Cursor's rows that engram reads. Others hold whole files, an account's id and a key."""

from typing import Any

from msgspec import Struct, field


class CursorTool(Struct, rename="camel"):
    name: str = ""
    status: str = ""
    user_decision: str = ""
    raw_args: Any = None  # these four are JSON inside strings
    params: Any = None
    result: Any = None
    error: Any = None


class CursorTokens(Struct, rename="camel"):
    input_tokens: int = 0
    output_tokens: int = 0


class CursorModel(Struct, rename="camel"):
    model_name: str = ""


class CursorBubble(Struct, rename="camel"):
    bubble_id: str = ""
    type: int = 0  # 1 for the person, 2 for the agent
    text: str = ""
    created_at: str | float = ""
    is_simulated_msg: bool = False  # sent by the editor in the person's name
    is_thought: bool = False
    workspace_uris: list[str] = []
    model_info: CursorModel = field(default_factory=CursorModel)
    token_count: CursorTokens = field(default_factory=CursorTokens)
    tool_former_data: CursorTool = field(default_factory=CursorTool)


class CursorUri(Struct):
    path: str = ""


class CursorWorkspace(Struct):
    uri: CursorUri = field(default_factory=CursorUri)


class CursorSubagent(Struct, rename="camel"):
    parent_composer_id: str = ""


class CursorComposer(Struct, rename="camel"):
    """A chat."""

    composer_id: str = ""
    name: str = ""
    created_at: str | float = ""
    model_config: CursorModel = field(default_factory=CursorModel)
    full_conversation_headers_only: list[CursorBubble] = []
    conversation: list[CursorBubble] = []  # the messages themselves, in older versions
    workspace_identifier: CursorWorkspace = field(default_factory=CursorWorkspace)
    subagent_info: CursorSubagent = field(default_factory=CursorSubagent)


class CursorComposerList(Struct, rename="camel"):
    """The chats of one workspace."""

    all_composers: list[CursorComposer] = []
    selected_composer_ids: list[str] = []


class CursorRequestContext(Struct, rename="camel"):
    project_layouts: list[str] = []
