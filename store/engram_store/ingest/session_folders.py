"""Agents' folders that hold much besides sessions, such as credentials, and so are read only by pattern."""

import os
from collections.abc import Iterator
from pathlib import Path

from msgspec import Struct

from engram_store.sources.agent import Agent
from engram_store.sources.agents import AGENTS, WAL_SUFFIX


class PatternedFolder(Struct, frozen=True):
    path: Path
    agent: Agent

    def transcripts(self) -> Iterator[Path]:
        for pattern in self.agent.session_patterns:
            yield from sorted(self.path.glob(pattern))

    def holds(self, file: Path) -> bool:
        """Whether a path is that of one of this folder's transcripts."""
        if not str(file).startswith(f"{self.path}{os.sep}"):
            return False
        depth = len(file.parts) - len(self.path.parts)
        patterns = (pattern for pattern in self.agent.session_patterns if pattern.count("/") + 1 == depth)
        return any(map(file.match, patterns))

    def sidecars(self, transcript: Path) -> list[Path]:
        return [
            _with_ending(transcript, ending, sidecar)
            for ending, sidecar in self.agent.sidecars
            if transcript.name.endswith(ending)
        ]

    def transcript_of(self, changed: Path) -> Path | None:
        """The transcript to read again when a file changes: itself, or the one that it is a sidecar of."""
        candidates = [changed] + [
            _with_ending(changed, sidecar, ending)
            for ending, sidecar in (*self.agent.sidecars, ("", WAL_SUFFIX))
            if changed.name.endswith(sidecar) and changed.name != WAL_SUFFIX
        ]
        return next(filter(self.holds, candidates), None)


def patterned_folders() -> list[PatternedFolder]:
    """Those that exist."""
    return [
        PatternedFolder(folder.resolve(), agent)
        for agent in AGENTS
        if agent.session_patterns
        for folder in agent.folders()
        if os.access(folder, os.R_OK)
    ]


def _with_ending(path: Path, old: str, new: str) -> Path:
    return path.with_name(path.name.removesuffix(old) + new)
