"""GitHub Copilot CLI: a JSONL log of events for each session, with its name in a file beside it."""

from pathlib import Path

from engram_store.sources.agent import Agent, Format, ReadCursor, Records, folder_from_environment
from engram_store.sources.common import first_line, has_keys, has_value


def _detect(path: Path, head: bytes) -> bool:
    first = first_line(head)
    return has_keys(first, "data") and has_value(
        first, "type", r"session\.(?:start|resume|info)|user\.message"
    )


def _read(path: Path, cursor: ReadCursor) -> Records:
    from engram_store.sources.agents.copilot.reader import LINE, CopilotReader
    from engram_store.sources.feed import open_feed

    with open_feed(path, cursor) as feed:
        yield from CopilotReader(feed).read(LINE)


class CopilotCli(Agent):
    name = "copilot"
    label = "Copilot CLI"
    speaker = "Copilot"
    colour = "secondary"
    formats = (Format("copilot", "log", _detect, _read),)
    session_folders = ("session-state",)
    session_patterns = ("*/events.jsonl", "*.jsonl")
    sidecars = (("events.jsonl", "workspace.yaml"),)
    resume_command = ("copilot", "--resume")

    def home(self) -> Path:
        return folder_from_environment("COPILOT_HOME", ".copilot")
