"""Codex: a JSONL "rollout" for each thread, compressed once it is a week old."""

import re
from pathlib import Path

from msgspec.structs import replace

from engram_store.model.events import event_text
from engram_store.model.records import Event
from engram_store.sources.agent import Agent, Format, ReadCursor, Records, folder_from_environment
from engram_store.sources.common import UUID, digest
from engram_store.sources.restoring import History, RestoredFile

_ENVELOPE = rb'"type"\s*:\s*"(?:session_meta|response_item|event_msg|turn_context)"'
_OLDEST_LAYOUT = rb'(?m)^\s*\{\s*"record_type"\s*:\s*"state"\s*\}'


def _detect(path: Path, head: bytes) -> bool:
    if b'"parentUuid"' in head:
        return False
    if b'"payload"' in head and re.search(_ENVELOPE, head):
        return True
    if b'"record_type"' in head and re.search(_OLDEST_LAYOUT, head):
        return True
    return path.name.startswith("rollout-") and b'"timestamp"' in head


def _read(path: Path, cursor: ReadCursor) -> Records:
    from engram_store.sources.agents.codex.reader import CodexReader
    from engram_store.sources.feed import open_feed

    with open_feed(path, cursor) as feed:
        yield from CodexReader(feed).read()


class Codex(Agent):
    name = "codex"
    label = "Codex"
    colour = "success"
    formats = (Format("codex", "log", _detect, _read),)
    session_folders = ("sessions", "archived_sessions")
    ignored_names = ("history.jsonl", "session_index.jsonl")
    outside_state_mark = "rollout-"
    user_instructions = ("AGENTS.md",)
    project_instructions = ("AGENTS.md",)
    resume_command = ("codex", "resume")
    restores = True
    home_variable = "CODEX_HOME"

    def home(self) -> Path:
        return folder_from_environment(self.home_variable, ".codex")

    def home_of(self, transcript: Path) -> Path | None:
        if transcript.match("sessions/*/*/*/*"):
            return transcript.parents[4]
        return transcript.parents[1] if transcript.parent.name in self.session_folders else None

    def restore(self, history: History, home: Path) -> RestoredFile:
        from engram_store.sources.agents.codex.writer import restored_file

        return restored_file(history, home)

    def outside_state(self, transcript: Path) -> str:
        if not (transcript.name.startswith("rollout-") and (thread := UUID.search(transcript.name))):
            return ""
        from engram_store.sources.agents.codex.home import thread_name

        name, _ = thread_name(transcript, thread[0])
        return digest(name) if name else ""

    def corrected(self, event: Event, will_be_read: bool) -> Event:
        """A script in the namespace `functions` was stored beside its edits and commands, not as them."""
        action = event.action
        if (
            will_be_read
            and action
            and (action.tool.startswith("functions__") or event.key.startswith("exec-"))
        ):
            return replace(event, kind="unknown", label="script", text=event_text(event), action=None)
        return event

    def short_id(self, session_id: str) -> str:
        """A version 7 UUID starts with its time, so sessions of the same minute share eight characters."""
        is_version_7 = session_id[14:15] == "7"
        return session_id[:13] if is_version_7 else super().short_id(session_id)
