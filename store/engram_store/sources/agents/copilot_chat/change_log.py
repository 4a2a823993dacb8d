"""Replay VS Code's log of changes to a chat."""

from typing import Any

from msgspec import Struct

from engram_store.sources.decoding import LenientDecoder
from engram_store.sources.feed import Feed

_SNAPSHOT, _SET, _APPEND, _DELETE = range(4)


class ChatChange(Struct):
    kind: int = -1
    k: list[str | int] = []  # the path of what changes
    v: Any = None
    i: int | None = None  # the length to cut an array to before appending


_CHANGE = LenientDecoder(ChatChange)


def replay(feed: Feed) -> dict[str, Any]:
    """The chat as it stands at the end of the log."""
    chat: dict[str, Any] = {}
    for change in feed.records(_CHANGE):
        if change.kind == _SNAPSHOT and isinstance(change.v, dict):
            chat = change.v
        elif change.k[:1] != ["inputState"]:  # an unsent draft
            try:
                _apply(chat, change)
            except (LookupError, TypeError, ValueError, AttributeError):
                feed.cursor.skip(feed.path, "a change that does not fit the chat")
    return chat


def _apply(chat: dict[str, Any], change: ChatChange) -> None:
    *steps, last = change.k
    holder: Any = chat
    for step in steps:
        holder = holder[step]
    if change.kind == _SET and isinstance(holder, list) and last == len(holder):
        holder.append(change.v)
    elif change.kind == _SET:
        holder[last] = change.v
    elif change.kind == _APPEND:
        items = (holder.get(last) if isinstance(holder, dict) else holder[last]) or []
        holder[last] = items[: change.i] + (change.v or [])
    elif change.kind == _DELETE:
        holder[last] = None
    else:
        raise ValueError(change.kind)
