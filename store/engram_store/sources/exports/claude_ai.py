"""A conversation from Claude.ai or Claude Desktop: a list of messages."""

from collections.abc import Iterator
from typing import Any

from msgspec import Struct

from engram_store.model.records import Event, EventKind
from engram_store.sources.actions import other_action, text_at
from engram_store.sources.common import global_key, moment, without_own_output
from engram_store.sources.lineage import TreeNode, prompt_above

_KINDS: dict[str, EventKind] = {"human": "prompt", "assistant": "reply"}
_ROOT = "00000000-0000-4000-8000-000000000000"  # the parent of a first message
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
    parent_message_uuid: str | None = None
    sender: str = ""
    text: str = ""
    content: list[ClaudeAiBlock] = []
    created_at: str | float = ""
    attachments: list[Attachment] = []


def events(session_id: str, messages: list[ClaudeAiMessage], started: float) -> Iterator[Event]:
    """The list holds every branch. Older exports name no parents, and hold only the branch that was shown."""
    at, previous = started, ""
    tree: dict[str, TreeNode] = {}
    for number, message in enumerate(messages):
        name, parent = message.uuid or str(number), message.parent_message_uuid or previous
        key, at = global_key(name, session_id), moment(message.created_at) or at
        kind, text, parent = _KINDS.get(message.sender), _text(message), "" if parent == _ROOT else parent
        if kind and text:
            yield Event(key, kind, at, text, follows=prompt_above(tree, parent) if kind == "prompt" else "")
        tree[name], previous = TreeNode(parent, key if kind == "prompt" and text else ""), name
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


def is_blank(messages: list[ClaudeAiMessage]) -> bool:
    """Whether nothing was said. Exports are full of such chats."""
    blocks = (block.type for message in messages for block in message.content)
    return all(each.sender in _KINDS for each in messages) and set(blocks) <= {"text"}


def _text(message: ClaudeAiMessage) -> str:
    """A long paste is turned into an attachment, but is part of what the person said."""
    said = [block.text for block in message.content if block.type == "text" and block.text] or [message.text]
    pasted = [each.extracted_content for each in message.attachments if each.file_name in _PASTED]
    return without_own_output("\n\n".join(said + pasted)).strip()
