"""Amp: one JSON object for each thread, rewritten whole. `amp threads export` prints the same."""

from pathlib import Path

from engram_store.sources.agent import Agent, Format, ReadCursor, Records, data_folder
from engram_store.sources.common import has_keys, has_value


def _detect(path: Path, head: bytes) -> bool:
    if path.suffix.lower() == ".jsonl":
        return False
    is_in_place = path.name.startswith("T-") and path.parent.name == "threads"
    return is_in_place or (has_value(head, "id", "T-[0-9a-f-]{36}") and has_keys(head, "messages"))


def _read(path: Path, cursor: ReadCursor) -> Records:
    from engram_store.sources.agents.amp.reader import read_threads

    return read_threads(path, cursor)


class Amp(Agent):
    name = "amp"
    label = "Amp"
    colour = "accent"
    formats = (Format("amp", "document", _detect, _read),)
    session_patterns = ("T-*.json",)
    resume_command = ("amp", "threads", "continue")
    short_id_length = 15  # "T-" and the time that a version 7 UUID starts with

    def folders(self) -> list[Path]:
        return [data_folder() / "amp/threads"]
