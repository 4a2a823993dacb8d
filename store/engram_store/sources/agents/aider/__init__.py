"""Aider: one Markdown file in each repository, to which every session is appended."""

from pathlib import Path

from engram_store.model.records import Document
from engram_store.sources.agent import Agent, Format, ReadCursor, Records, path_from_environment
from engram_store.sources.common import first_line

HISTORY_NAME = ".aider.chat.history.md"


def _detect(path: Path, head: bytes) -> bool:
    return path.name == HISTORY_NAME or first_line(head).startswith(b"# aider chat started at ")


def _read(path: Path, cursor: ReadCursor) -> Records:
    from engram_store.sources.agents.aider.reader import read_history

    return read_history(path, cursor)


class Aider(Agent):
    name = "aider"
    label = "Aider"
    colour = "success"
    formats = (Format("aider", "document", _detect, _read),)
    project_transcripts = (HISTORY_NAME,)

    def lone_transcripts(self) -> list[Path]:
        return [Path.home() / HISTORY_NAME, *path_from_environment("AIDER_CHAT_HISTORY_FILE")]

    def resume(self, session: Document) -> list[str]:
        """Aider has no ids, so this restores the repository's whole history."""
        return ["aider", "--restore-chat-history"]
