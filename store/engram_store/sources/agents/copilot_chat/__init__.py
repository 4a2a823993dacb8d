"""Copilot Chat in VS Code: a JSON object for each chat, or in newer versions a log of changes to it."""

import re
from pathlib import Path

from engram_store.sources.agent import Agent, Format, ReadCursor, Records, editor_folders
from engram_store.sources.common import first_line, has_keys

_CHAT_FOLDERS = ("chatSessions", "emptyWindowChatSessions")
_SNAPSHOT = re.compile(rb'"kind"\s*:\s*0\b')


def _detect(path: Path, head: bytes) -> bool:
    if path.parent.name in _CHAT_FOLDERS:
        return True
    if path.suffix.lower() == ".jsonl":
        first = first_line(head)
        return bool(_SNAPSHOT.search(first)) and has_keys(first, "v", "requests")
    return has_keys(head, "requests") and (
        has_keys(head, "responderUsername") or has_keys(head, "requestId", "variableData")
    )


def _read(path: Path, cursor: ReadCursor) -> Records:
    from engram_store.sources.agents.copilot_chat.reader import read_chat

    return read_chat(path, cursor)


class CopilotChat(Agent):
    name = "copilot-chat"
    label = "Copilot Chat"
    speaker = "Copilot"
    colour = "secondary"
    formats = (Format("copilot_chat", "document", _detect, _read),)
    session_patterns = ("*/chatSessions/*.json", "*/chatSessions/*.jsonl", "*.json", "*.jsonl")

    def folders(self) -> list[Path]:
        places = "workspaceStorage", "globalStorage/emptyWindowChatSessions"
        return [editor / place for editor in editor_folders() for place in places]
