"""Gemini CLI: a JSONL log for each session, in which a message is written again whenever it changes.

Older versions keep one JSON object for each session, and rewrite it whole.
"""

import re
from pathlib import Path

from engram_store.sources.agent import Agent, Format, ReadCursor, Records, folder_from_environment
from engram_store.sources.restoring import History, RestoredFile

_DEFAULT_RETENTION_DAYS = 30


def _detect_log(path: Path, head: bytes) -> bool:
    return b'"projectHash"' in head and any(map(_is_header, head.split(b"\n")))


def _is_header(line: bytes) -> bool:
    has_ids = b'"projectHash"' in line and b'"sessionId"' in line
    return has_ids and not re.search(rb'"(?:messages|parentUuid)"\s*:', line)


def _detect_document(path: Path, head: bytes) -> bool:
    if b'"parentUuid"' in head or b'"messages"' not in head:
        return False
    return bool(re.search(rb'"projectHash"\s*:|"type"\s*:\s*"gemini"', head))


def _read_log(path: Path, cursor: ReadCursor) -> Records:
    from engram_store.sources.agents.gemini.reader import ENTRY, GeminiReader
    from engram_store.sources.feed import open_feed

    with open_feed(path, cursor) as feed:
        yield from GeminiReader(feed).read(feed.records(ENTRY))


def _read_document(path: Path, cursor: ReadCursor) -> Records:
    from engram_store.sources.agents.gemini.reader import ENTRY, GeminiReader
    from engram_store.sources.feed import open_feed

    with open_feed(path, cursor) as feed:
        yield from GeminiReader(feed, is_rewritten=True).read(feed.objects(ENTRY))


class GeminiCli(Agent):
    name = "gemini"
    label = "Gemini CLI"
    speaker = "Gemini"
    colour = "primary"
    formats = (
        Format("gemini", "log", _detect_log, _read_log),
        Format("gemini_json", "document", _detect_document, _read_document),
    )
    session_folders = ("tmp",)
    ignored_names = ("logs.json",)
    output_folders = ("tool-outputs",)
    user_instructions = ("GEMINI.md",)
    project_instructions = ("GEMINI.md",)
    resume_command = ("gemini", "--resume")
    restores = True
    home_variable = "GEMINI_CLI_HOME"

    def home(self) -> Path:
        return folder_from_environment(self.home_variable, "") / ".gemini"

    def home_of(self, transcript: Path) -> Path | None:
        return transcript.parents[3] if transcript.match(".gemini/tmp/*/chats/*") else None

    def environment(self, home: Path) -> dict[str, str]:
        return super().environment(home) | {self.home_variable: str(home.parent)}

    def restore(self, history: History, home: Path) -> RestoredFile:
        from engram_store.sources.agents.gemini.writer import restored_file

        return restored_file(history)

    def retention_days(self) -> float:
        return _DEFAULT_RETENTION_DAYS
