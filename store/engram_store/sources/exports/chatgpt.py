"""A ChatGPT conversation: a tree of messages, of which one path was on the screen."""

import re
from collections.abc import Iterator
from typing import Any

from msgspec import Struct, field

from engram_store.model.records import SESSION_START, Action, Event, EventKind, Usage
from engram_store.sources.actions import objects, text_at
from engram_store.sources.common import global_key, moment, without_own_output
from engram_store.sources.decoding import LenientDecoder

_KINDS: dict[str, EventKind] = {"user": "prompt", "assistant": "reply"}
# Markup that the web page turns into links. An entity's holds its name, which belongs in the sentence.
_ENTITY = re.compile('\ue200entity\ue202\\["[^"\ue200]*", ?"([^"\ue200]*)"[^\ue200\ue201]*\ue201')
_CITATION = re.compile("\ue200[^\ue200\ue201]*\ue201|[\ue200-\ue206]|【[\\d:]+†[^【】]*】")
_CANVAS = ("canmore.create_textdoc", "canmore.update_textdoc")
_ARGUMENTS: LenientDecoder[dict[str, Any]] = LenientDecoder(dict[str, Any])


class MessageAuthor(Struct):
    role: str = ""


class ChatGptContent(Struct):
    content_type: str = ""
    parts: list[Any] | None = None
    text: str | None = None


class MessageMetadata(Struct):
    model_slug: str | None = None
    is_visually_hidden_from_conversation: bool | None = None


class ChatGptMessage(Struct):
    author: MessageAuthor = field(default_factory=MessageAuthor)
    content: ChatGptContent = field(default_factory=ChatGptContent)
    metadata: MessageMetadata = field(default_factory=MessageMetadata)
    create_time: float | str | None = None
    recipient: str | None = None


class MessageNode(Struct):
    parent: str | None = None
    message: ChatGptMessage | None = None


def events(
    session_id: str, nodes: dict[str, MessageNode], current: str, started: float, model: str
) -> Iterator[Event]:
    """Each prompt names the one before, which undoes the turns of an earlier export that were edited away."""
    at, turn = started, SESSION_START
    for name in _shown(nodes, current):
        if (message := nodes[name].message) is None:
            continue
        key = global_key(name, session_id)
        if (kind := _KINDS.get(message.author.role)) and (text := _text(message)):
            at = moment(message.create_time) or at
            yield Event(key, kind, at, text, follows=turn if kind == "prompt" else "")
            turn = key if kind == "prompt" else turn
            if kind == "reply" and (author := message.metadata.model_slug or model):
                yield Event(f"{key}.usage", "usage", at, usage=Usage(author))
        elif message.recipient in _CANVAS:
            at = moment(message.create_time) or at
            yield _canvas_event(key, at, message)
    prompts = [node.message for node in nodes.values() if node.message and node.message.author.role == "user"]
    latest = max((moment(each.create_time) for each in prompts), default=0.0)
    if latest > at and turn != SESSION_START:  # the person went back to an older branch
        yield Event(f"{turn}.rewind.{latest:.0f}", "notice", latest + 0.001, label="rewind", follows=turn)


def _canvas_event(key: str, at: float, message: ChatGptMessage) -> Event:
    """A document written in the canvas, or the new text of a change to it. Its JSON may be cut short."""
    parts = (part for part in message.content.parts or () if isinstance(part, str))
    written = message.content.text or "".join(parts)
    arguments = _ARGUMENTS.read(written) or {"content": written}
    texts = [
        text_at(each, "content", "replacement") for each in (arguments, *objects(arguments.get("updates")))
    ]
    text = without_own_output("\n\n".join(filter(None, texts)))
    return Event(
        key, "action", at, text, action=Action("canvas", target=text_at(arguments, "name"), outcome="ok")
    )


def _shown(nodes: dict[str, MessageNode], current: str) -> list[str]:
    """The path from the root to the current node. The other branches are edits and retries."""
    name: str | None = current if current in nodes else _newest_leaf(nodes)
    path: dict[str, None] = {}
    while name is not None and name in nodes and name not in path:
        path[name] = None
        name = nodes[name].parent
    return list(reversed(path))


def _newest_leaf(nodes: dict[str, MessageNode]) -> str | None:
    parents = {node.parent for node in nodes.values()}
    leaves = {name: node.message or ChatGptMessage() for name, node in nodes.items() if name not in parents}
    return max(leaves, key=lambda name: (moment(leaves[name].create_time), name), default=None)


def _text(message: ChatGptMessage) -> str:
    hidden = message.metadata.is_visually_hidden_from_conversation or (message.recipient or "all") != "all"
    if hidden or message.content.content_type not in ("text", "multimodal_text"):
        return ""
    parts = (
        text_at(part, "text") if isinstance(part, dict) else part for part in message.content.parts or ()
    )
    text = "\n".join(part for part in parts if part and isinstance(part, str))
    return without_own_output(_CITATION.sub("", _ENTITY.sub(r"\1", text))).strip()
