"""A conversation given as text: turns under "User:" and "Assistant:", or JSON messages with roles."""

import re
from collections.abc import Iterator
from pathlib import Path
from uuid import NAMESPACE_OID, uuid5

from engram_store.errors import UnreadableError
from engram_store.model.records import Event, EventKind, Session
from engram_store.sources.actions import objects, text_at
from engram_store.sources.agents import detect_format
from engram_store.sources.common import digest, without_own_output
from engram_store.sources.decoding import lenient_values
from engram_store.sources.streams import HEAD_BYTES
from engram_store.text.blocks import fenced_lines

SpokenTurn = tuple[str, str]  # who spoke, and what they said

_KINDS: dict[str, EventKind] = {
    **dict.fromkeys(("user", "human", "you", "me", "prompt", "q"), "prompt"),
    **dict.fromkeys(("assistant", "ai", "model", "bot", "response", "a"), "reply"),
    **dict.fromkeys(("claude", "chatgpt", "gpt", "gemini", "codex", "copilot"), "reply"),
}
_SPEAKER = rf"(?P<speaker>{'|'.join(_KINDS)}|system)(?: said)?"
_OPENINGS = [
    re.compile(pattern, re.IGNORECASE)
    for pattern in (
        rf"(?:#{{1,6}} )?(?:\*\*|__)?{_SPEAKER}(?:\*\*|__)? ?:(?:\*\*|__)?(?:\s|$)",  # User: and **User:**
        rf"(?:#{{1,6}} |\*\*){_SPEAKER}(?:\*\*)?\s*$",  # a heading
        rf"\[{_SPEAKER}\]:?(?:\s|$)",
    )
]


def read_conversation(text: str, at: float) -> Iterator[Session | Event]:
    """The same text always makes the same session. Text in which nobody is named is one prompt."""
    text = text.removeprefix("\ufeff").replace("\r\n", "\n").strip()
    spoken = [(who, without_own_output(said).strip()) for who, said in _json_turns(text) or _text_turns(text)]
    turns = [(_KINDS[who], said) for who, said in spoken if who in _KINDS and said]
    if not turns and detect_format(Path("-"), text[:HEAD_BYTES].encode(errors="replace")):
        raise UnreadableError("the input is a transcript or an export: save it as a file and name that")
    if not turns:
        raise UnreadableError(
            'no conversation in the input: give turns such as "User: ..." and "Assistant: ..."'
        )
    session_id = str(uuid5(NAMESPACE_OID, digest(repr(turns))))
    yield Session(session_id, "text")
    for number, (kind, said) in enumerate(turns):
        yield Event(f"{session_id}:{number}", kind, at, said)


def _json_turns(text: str) -> list[SpokenTurn]:
    """From a list of messages, an object that has one, or a message a line."""
    try:
        found = list(lenient_values(text)) if text.startswith(("[", "{")) else []
    except UnreadableError:
        return []
    lists = [value.get("messages", [value]) if isinstance(value, dict) else value for value in found]
    messages = [message for each in lists for message in objects(each)]
    turns = [(text_at(message, "role", "sender", "from").lower(), _content(message)) for message in messages]
    return turns or [("", "")] * len(found)


def _content(message: dict[str, object]) -> str:
    parts = objects(message.get("content") or message.get("parts"))
    return text_at(message, "content", "text", "value") or "\n".join(
        filter(None, (text_at(part, "text") for part in parts))
    )


def _text_turns(text: str) -> list[SpokenTurn]:
    turns: list[tuple[str, list[str]]] = [("user", [])]
    code_lines = fenced_lines(text)
    for number, line in enumerate(text.split("\n")):
        opening = (
            None
            if number in code_lines
            else next(filter(None, (pattern.match(line) for pattern in _OPENINGS)), None)
        )
        if opening:
            turns.append((opening["speaker"].lower(), []))
            line = line[opening.end() :]
        turns[-1][1].append(line)
    return [(who, "\n".join(lines)) for who, lines in turns]
