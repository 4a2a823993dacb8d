"""A conversation from Claude.ai or Claude Desktop: a list of messages."""

from collections.abc import Iterator
from typing import Any

from msgspec import Struct

from engram_store.model.records import Event, EventKind
from engram_store.sources.actions import other_action, text_at
from engram_store.sources.common import global_key, moment, without_own_output

_KINDS: dict[str, EventKind] = {"human": "prompt", "assistant": "reply"}
_PASTED = ("", "paste.txt")


class ClaudeAiBlock(Struct):
    type: str = ""
    text: str = ""
    name: str = ""
    input: dict[str, Any] = {}


class Attachment(Struct):
    file_name: str = ""
    extracted_content: str = ""


class ClaudeAiMessage(Struct):
    uuid: str = ""
    sender: str = ""
    text: str = ""
    content: list[ClaudeAiBlock] = []
    created_at: str | float = ""
    attachments: list[Attachment] = []


def events(session_id: str, messages: list[ClaudeAiMessage], started: float) -> Iterator[Event]:
    at = started
    for number, message in enumerate(messages):
        key, at = global_key(message.uuid or str(number), session_id), moment(message.created_at) or at
        if (kind := _KINDS.get(message.sender)) and (text := _text(message)):
            yield Event(key, kind, at, text)
        for part, block in enumerate(message.content):
            if block.type == "tool_use":
                artifact = without_own_output(text_at(block.input, "content", "file_text", "new_str"))
                yield Event(
                    f"{key}.{part}",
                    "action",
                    at,
                    artifact,
                    action=other_action(block.name or "unknown", block.input),
                )


def _text(message: ClaudeAiMessage) -> str:
    """A long paste is turned into an attachment, but is part of what the person said."""
    said = [block.text for block in message.content if block.type == "text" and block.text] or [message.text]
    pasted = [each.extracted_content for each in message.attachments if each.file_name in _PASTED]
    return without_own_output("\n\n".join(said + pasted)).strip()
