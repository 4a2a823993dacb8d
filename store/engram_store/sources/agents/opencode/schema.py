"""The fields of OpenCode's sessions, messages and parts that engram reads."""

from typing import Any

from msgspec import Struct, field


class OpenCodeTimes(Struct):
    created: float = 0
    updated: float = 0


class OpenCodeRevert(Struct):
    """Where the person has undone the session to. The turns are deleted when the next prompt is sent."""

    message_id: str = field(default="", name="messageID")


class OpenCodeSession(Struct):
    id: str = ""
    parent_id: str | None = field(default=None, name="parentID")
    directory: str = ""
    title: str = ""
    time: OpenCodeTimes = field(default_factory=OpenCodeTimes)
    revert: OpenCodeRevert | None = None


class OpenCodeCache(Struct):
    read: int = 0
    write: int = 0


class OpenCodeTokens(Struct):
    input: int = 0  # without the cached ones
    output: int = 0
    reasoning: int = 0
    total: int = 0
    cache: OpenCodeCache = field(default_factory=OpenCodeCache)


class OpenCodeError(Struct):
    name: str = ""
    data: dict[str, Any] = {}


class OpenCodeMessage(Struct):
    id: str = ""
    role: str = ""
    time: OpenCodeTimes = field(default_factory=OpenCodeTimes)
    model: str = field(default="", name="modelID")
    tokens: OpenCodeTokens | None = None
    summary: Any = None  # true for a compaction's summary; in a prompt, an object
    error: OpenCodeError | None = None


class OpenCodeToolState(Struct):
    status: str = ""
    input: Any = None
    output: str = ""
    error: str = ""
    metadata: dict[str, Any] = {}


class OpenCodePart(Struct):
    id: str = ""
    type: str = ""
    text: str = ""
    synthetic: bool = False  # written by OpenCode or a plug-in, such as an attached file's content
    ignored: bool = False  # shown on the screen, and not sent to the model
    command: str = ""  # of a `subtask` part: the slash command that the person typed
    prompt: str = ""
    tool: str = ""
    state: OpenCodeToolState = field(default_factory=OpenCodeToolState)


class OpenCodeEntry(Struct):
    info: OpenCodeMessage = field(default_factory=OpenCodeMessage)
    parts: list[OpenCodePart] = []


class OpenCodeExport(Struct):
    info: OpenCodeSession = field(default_factory=OpenCodeSession)
    messages: list[OpenCodeEntry] = []
