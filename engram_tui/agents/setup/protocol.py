"""What it takes to connect one agent to engram."""

from pathlib import Path
from typing import Protocol

from engram_store.sources.agent import Agent
from engram_tui.agents.setup.edits import SettingsEdit

SERVER_NAME = "engram"  # the session readers recognise the MCP server's results by this name


class Setup(Protocol):
    @property
    def agent(self) -> Agent: ...

    def changes(self, remove: bool) -> list[SettingsEdit]:
        """Every edit that connects the agent, or disconnects it, whether or not it has been made."""

    def hooks_file(self) -> Path: ...

    def installed_hooks(self) -> list[list[str]]:
        """The words of each hook command that runs engram. Raises ValueError if the file is malformed."""

    def hooks_blocker(self) -> str:
        """The setting in the hooks file that keeps the agent from running hooks; empty if there is none."""


def pending_changes(setup: Setup, remove: bool = False) -> list[SettingsEdit]:
    """The edits that remain to be made. Raises if a file cannot be parsed, so that none is changed."""
    return [change for change in setup.changes(remove) if change.is_needed()]
