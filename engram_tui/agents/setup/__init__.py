"""The registry of set-ups. Each one is a command, `engram setup NAME`, and a check of `engram doctor`."""

from engram_tui.agents.setup import claude, codex, gemini, opencode
from engram_tui.agents.setup.base import Setup

SETUPS: list[Setup] = [
    claude.ClaudeSetup(),
    codex.CodexSetup(),
    gemini.GeminiSetup(),
    opencode.OpenCodeSetup(),
]


def found_setups() -> list[Setup]:
    return [setup for setup in SETUPS if setup.is_found()]
