"""What it takes to connect one agent to engram."""

import shutil
from abc import ABC, abstractmethod
from pathlib import Path

from engram_store.sources.agent import Agent
from engram_tui.agents.setup.edits import SettingsEdit


class Setup(ABC):
    agent: Agent

    @abstractmethod
    def changes(self, remove: bool) -> list[SettingsEdit]:
        """Every edit that connects the agent, or disconnects it, whether or not it has been made."""

    @abstractmethod
    def hooks_file(self) -> Path: ...

    @abstractmethod
    def installed_hooks(self) -> list[list[str]]:
        """The words of each hook command that runs engram. Raises ValueError if the file is malformed."""

    def hooks_blocker(self) -> str:
        """The setting that keeps the agent from running hooks, and its file; empty if there is none."""
        return ""

    def next_step(self) -> str:
        """What the person has yet to do in the agent before the hooks run."""
        return ""

    def is_found(self) -> bool:
        """Whether the agent has been used on this machine, or is installed."""
        return self.agent.home().is_dir() or bool(shutil.which(self.agent.resume_command[0]))

    def pending_changes(self, remove: bool = False) -> list[SettingsEdit]:
        """The edits that remain to be made. Raises if a file cannot be parsed, so that none is changed."""
        return [change for change in self.changes(remove) if change.is_needed()]
