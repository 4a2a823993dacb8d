"""The registry of agents, and the questions that are asked of all of them."""

import fnmatch
import os
import re
from collections.abc import Callable, Iterable
from functools import cache
from pathlib import Path

from engram_store.model.records import Document
from engram_store.patterns import regex
from engram_store.sources import exports
from engram_store.sources.agent import Agent, Format
from engram_store.sources.agents import (
    aider,
    amp,
    claude,
    cline,
    codex,
    copilot,
    copilot_chat,
    cursor,
    droid,
    gemini,
    opencode,
    pi,
    qwen,
)

AGENTS: list[Agent] = [
    aider.Aider(),
    amp.Amp(),
    claude.ClaudeCode(),
    cline.Cline(),
    cline.RooCode(),
    codex.Codex(),
    copilot.CopilotCli(),
    copilot_chat.CopilotChat(),
    cursor.CursorEditor(),
    droid.Droid(),
    gemini.GeminiCli(),
    opencode.OpenCode(),
    opencode.KiloCode(),
    pi.Pi(),
    qwen.QwenCode(),
    exports.ChatGpt(),
    exports.ClaudeAi(),
]

WAL_SUFFIX = "-wal"  # SQLite's write-ahead log, which changes while the database file does not
_TRANSCRIPT_SUFFIXES = (".jsonl", ".jsonl.zst", ".json", ".zip")


class _UnregisteredAgent(Agent):
    def __init__(self, name: str) -> None:
        self.name = name
        self.label = name.title()


def agent_named(name: str) -> Agent:
    """Any name has an agent: a piped conversation's is `text`, and an import may bring one from elsewhere."""
    return next((agent for agent in AGENTS if agent.name == name), None) or _UnregisteredAgent(name)


def short_id(document: Document) -> str:
    return agent_named(document.agent).short_id(document.id) if document.kind == "session" else document.id


def format_named(name: str) -> Format | None:
    return next((each for each in _formats() if each.name == name), None)


def detect_format(path: Path, head: bytes) -> Format | None:
    return next((each for each in _formats() if each.detect(path, head)), None)


def could_be_transcript(path: Path | str) -> bool:
    """Whether a file is worth opening, going by its path alone."""
    folder, _, name = str(path).rpartition(os.sep)
    return _naming(*AGENTS).admits(folder, name)


def transcript_test() -> Callable[[str, str], bool]:
    """`could_be_transcript` for many files. It takes a folder and a file's name."""
    return _naming(*AGENTS).admits


def changed_transcript(path: Path) -> Path | None:
    """The transcript to read again when this file changes, if any."""
    if path.name.endswith(WAL_SUFFIX):
        path = Path(str(path).removesuffix(WAL_SUFFIX))
    return path if could_be_transcript(path) else None


def is_output_folder(name: str) -> bool:
    return name in _naming(*AGENTS).output_folders


def is_agent_memory(path: Path) -> bool:
    return any(agent.is_memory(path) for agent in AGENTS)


def project_instructions() -> list[str]:
    """Every agent's instruction files and folders, relative to a project's root; the top-level ones first."""
    names = dict.fromkeys(name for agent in AGENTS for name in agent.project_instructions)
    return sorted(names, key=lambda name: "/" in name)


def project_transcripts() -> list[str]:
    """The names of the transcripts that agents keep in a project's root."""
    return [name for agent in AGENTS for name in agent.project_transcripts]


def usual_folders() -> dict[str, list[Path]]:
    """By agent, where sessions are kept."""
    return {agent.name: folders for agent in AGENTS if (folders := agent.folders())}


def _formats() -> list[Format]:
    formats = dict.fromkeys(each for agent in AGENTS for each in agent.formats)
    return sorted(formats, key=lambda each: each.detect_last)


class _Naming:
    """What these agents call their transcripts, and the files that only look like one."""

    def __init__(self, *agents: Agent) -> None:
        names = (name for agent in agents for name in (*agent.transcript_names, *agent.project_transcripts))
        self._transcripts = _any_of(names)
        self._ignored = _any_of(name for agent in agents for name in agent.ignored_names)
        self.output_folders = frozenset(name for agent in agents for name in agent.output_folders)

    def admits(self, folder: str, name: str) -> bool:
        if (lower := name.lower()).endswith(_TRANSCRIPT_SUFFIXES):
            return not (folder.rpartition(os.sep)[2] in self.output_folders or self._ignored.match(lower))
        return bool(self._transcripts.match(name))


_naming = cache(_Naming)


def _any_of(globs: Iterable[str]) -> re.Pattern[str]:
    return regex("|".join(map(fnmatch.translate, globs)))
