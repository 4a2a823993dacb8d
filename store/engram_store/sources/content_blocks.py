"""Messages made of blocks, as in Anthropic's API. Amp, Cline, Cursor, Droid and Pi write variants of them."""

from typing import Any

from msgspec import Struct, field

from engram_store.sources.actions import objects, text_at
from engram_store.sources.recorder import Recorder


class MessageBlock(Struct):
    type: str = ""
    text: str = ""

    id: str = ""
    name: str = ""
    input: Any = None
    arguments: Any = None  # Pi's name for the input
    complete: bool = True  # false while Amp is still receiving the input

    tool_use_id: str = ""
    content: Any = None
    is_error: bool = False
    amp_call_id: str = field(default="", name="toolUseID")
    run: dict[str, Any] = {}  # Amp's result
    summary: Any = None


MessageContent = str | list[MessageBlock]


def blocks_of(content: MessageContent) -> list[MessageBlock]:
    return [MessageBlock("text", content)] if isinstance(content, str) else content


def block_texts(content: MessageContent) -> list[str]:
    return [block.text for block in blocks_of(content) if block.type == "text" and block.text]


def output_text(content: object) -> str:
    """The text of a tool's result, which is a string or a list of blocks."""
    if isinstance(content, str):
        return content
    return "\n".join(filter(None, (text_at(block, "text") for block in objects(content))))


def record_reply(recorder: Recorder, key: str, content: MessageContent) -> None:
    """An assistant's message: its prose and its tool calls."""
    for number, block in enumerate(blocks_of(content)):
        if block.type == "text":
            recorder.say(f"{key}.{number}", "reply", block.text)
        elif block.type in ("tool_use", "toolCall") and block.complete:
            recorder.call(f"{key}.{number}", block.id, block.name, block.input or block.arguments)
