"""The fields of a VS Code chat that engram reads."""

from typing import Any

from msgspec import Struct, field


class ChatToolData(Struct, rename="camel"):
    kind: str = ""  # "terminal", "todoList", "subagent" or "input"
    command: str = ""
    command_line: dict[str, Any] = {}
    terminal_command_state: dict[str, Any] = {}
    terminal_command_output: dict[str, Any] = {}
    todo_list: Any = None
    description: str = ""
    prompt: str = ""
    result: str = ""
    raw_input: Any = None


class ChatResponsePart(Struct, rename="camel"):
    kind: str = ""
    value: Any = None
    content: Any = None
    name: str = ""
    inline_reference: Any = None
    uri: Any = None
    edits: list[Any] = []
    tool_id: str = ""
    tool_call_id: str = ""
    sub_agent_invocation_id: str = ""
    invocation_message: Any = None
    is_confirmed: Any = None
    is_complete: bool = False
    result_details: Any = None
    tool_specific_data: ChatToolData = field(default_factory=ChatToolData)


class ChatModelCall(Struct):
    name: str = ""
    arguments: Any = None


class ChatRound(Struct, rename="camel"):
    tool_calls: list[ChatModelCall] = []


class ChatTokens(Struct, rename="camel"):
    prompt_tokens: int = 0
    completion_tokens: int = 0
    output_tokens: int = 0


class ChatMetadata(ChatTokens):
    tool_call_rounds: list[ChatRound] = []
    summary: dict[str, Any] = {}


class ChatResult(Struct, rename="camel"):
    usage: ChatTokens = field(default_factory=ChatTokens)
    metadata: ChatMetadata = field(default_factory=ChatMetadata)
    error_details: dict[str, Any] = {}


class ChatRequest(ChatTokens):
    request_id: str = ""
    timestamp: str | float = ""
    model_id: str = ""
    message: str | dict[str, Any] = ""
    response: list[ChatResponsePart] = []
    result: ChatResult = field(default_factory=ChatResult)
    is_canceled: bool = False
    confirmation: str = ""  # the button, such as "Continue", that sent the request
    is_system_initiated: bool = False
    should_be_removed_on_send: Any = None  # set from a restored checkpoint onwards


class EditorChat(Struct, rename="camel"):
    session_id: str = ""
    creation_date: str | float = ""
    custom_title: str = ""
    requests: list[ChatRequest] | None = None
