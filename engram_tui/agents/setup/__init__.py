"""The registry of set-ups. Each one is a command, `engram setup NAME`, and a check of `engram doctor`."""

from engram_tui.agents.setup import claude
from engram_tui.agents.setup.protocol import Setup

SETUPS: list[Setup] = [
    claude.ClaudeSetup(),
]
