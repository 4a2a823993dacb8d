"""Claude Code: a JSONL log for each session, and one for each subagent."""

import re
from pathlib import Path

import msgspec
from msgspec.structs import replace

from engram_store.model.records import Event
from engram_store.sources.agent import Agent, Format, ReadCursor, Records, folder_from_environment
from engram_store.sources.common import UUID
from engram_store.sources.restoring import History, RestoredFile

_TELLTALE_FIELDS = (
    rb'"(?:parentUuid|isSidechain|leafUuid|aiTitle|customTitle)"\s*:'
    rb'|"type"\s*:\s*"(?:file-history-snapshot|queue-operation|permission-mode)"'
)
_MESSAGE_KEYS = (b'"sessionId"', b'"message"', b'"role"')
_DEFAULT_RETENTION_DAYS = 30


def _detect(path: Path, head: bytes) -> bool:
    if path.suffix.lower() == ".json" and not re.match(rb"[^\n]*\}\s*\n\s*\{", head):
        return False
    in_place = path.parent.parent.name == "projects" and UUID.fullmatch(path.stem) and head.strip()
    return bool(in_place or re.search(_TELLTALE_FIELDS, head) or all(key in head for key in _MESSAGE_KEYS))


def _read(path: Path, cursor: ReadCursor) -> Records:
    from engram_store.sources.agents.claude.reader import ClaudeReader
    from engram_store.sources.feed import open_feed

    with open_feed(path, cursor) as feed:
        yield from ClaudeReader(feed).read()


class ClaudeCode(Agent):
    name = "claude"
    label = "Claude Code"
    speaker = "Claude"
    colour = "accent"
    formats = (Format("claude", "log", _detect, _read, detect_last=True),)
    session_folders = ("projects",)
    ignored_names = ("history.jsonl", "journal.jsonl", "sessions-index.json", "*.meta.json")
    output_folders = ("tool-results",)
    user_instructions = ("CLAUDE.md", "rules")
    project_instructions = ("CLAUDE.md", "CLAUDE.local.md", ".claude/CLAUDE.md", ".claude/rules")
    resume_command = ("claude", "--resume")
    restores = True
    home_variable = "CLAUDE_CONFIG_DIR"

    def home(self) -> Path:
        return folder_from_environment(self.home_variable, ".claude")

    def home_of(self, transcript: Path) -> Path | None:
        return transcript.parents[2] if transcript.match("projects/*/*") else None

    def restore(self, history: History, home: Path) -> RestoredFile:
        from engram_store.sources.agents.claude.writer import restored_file

        return restored_file(history, home)

    def companions(self, transcript: Path) -> list[Path]:
        return [transcript.with_suffix("") / "subagents"]

    def corrected(self, event: Event, will_be_read: bool) -> Event:
        from engram_store.sources.agents.claude.reader import NOISE
        from engram_store.sources.impostors import impostor, is_settings_command

        if event.kind == "unknown" and event.label in NOISE:
            return replace(event, text="")
        if event.kind == "prompt" and event.label == "command" and is_settings_command(event.text):
            return replace(event, kind="notice", label="setting")
        if event.kind == "prompt" and (other := impostor(event.text)):
            return replace(event, kind=other[0], label=other[1], text=other[2])
        return event

    def is_memory(self, path: Path) -> bool:
        """Auto memory is Markdown under projects/FOLDER/memory/."""
        folders = path.parts[:-1]
        in_memory_folder = ("projects", "memory") in zip(folders, folders[2:], strict=False)
        return in_memory_folder and path.suffix.lower() == ".md"

    def retention_days(self) -> float:
        try:
            settings = (self.home() / "settings.json").read_text("utf-8-sig")
            return float(msgspec.json.decode(settings)["cleanupPeriodDays"])
        except (OSError, ValueError, KeyError, TypeError, RecursionError):
            return _DEFAULT_RETENTION_DAYS
