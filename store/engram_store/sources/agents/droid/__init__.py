"""Factory's Droid: a JSONL log for each session, with its model and tokens in a file beside it."""

from pathlib import Path

from engram_store.sources.agent import Agent, Format, ReadCursor, Records, folder_from_environment
from engram_store.sources.common import first_line, has_keys, has_value


def _detect(path: Path, head: bytes) -> bool:
    header = first_line(head)
    return has_value(header, "type", "session_start") and has_keys(header, "id")


def _read(path: Path, cursor: ReadCursor) -> Records:
    from engram_store.sources.agents.droid.reader import LINE, DroidReader
    from engram_store.sources.feed import open_feed

    with open_feed(path, cursor) as feed:
        yield from DroidReader(feed).read(LINE)


class Droid(Agent):
    name = "droid"
    label = "Droid"
    colour = "warning"
    formats = (Format("droid", "log", _detect, _read),)
    session_folders = ("sessions",)
    session_patterns = ("*/*.jsonl", "*.jsonl")
    sidecars = ((".jsonl", ".settings.json"),)
    resume_command = ("droid", "--resume")

    def home(self) -> Path:
        return folder_from_environment("FACTORY_HOME_OVERRIDE", "") / ".factory"
