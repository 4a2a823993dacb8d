"""Claude Code: hooks and permissions in its settings, the MCP server in its state file, and CLAUDE.md."""

import os
from pathlib import Path

from engram_store.sources.agents.claude import ClaudeCode
from engram_tui.agents.setup.edits import Json, SettingsEdit, json_edit, put, section
from engram_tui.agents.setup.instruction import instruction_change
from engram_tui.agents.setup.json_hooks import JsonHooksSetup
from engram_tui.agents.setup.launcher import needs_quotes
from engram_tui.agents.setup.mcp_entry import (
    ALLOW_QUESTION,
    SERVER_NAME,
    read_only_tools,
    server_change,
    stdio_entry,
)


class ClaudeSetup(JsonHooksSetup):
    agent = ClaudeCode()

    def changes(self, remove: bool) -> list[SettingsEdit]:
        folder = self.agent.home() if os.environ.get("CLAUDE_CONFIG_DIR") else Path.home()
        return [
            self.hooks_change(remove),
            server_change(folder / ".claude.json", json_edit, "mcpServers", _server_entry, remove),
            self._permission_change(remove),
            instruction_change(self.agent.home() / "CLAUDE.md", remove),
        ]

    def hooks_blocker(self) -> str:
        is_set = self.hook_settings().get("disableAllHooks") is True
        return f"disableAllHooks in {self.hooks_file()}" if is_set else ""

    def hook_entry(self, name: str, words: list[str]) -> Json:
        """No quoting suits both sh and PowerShell, so words that need it go in `args`, which uses no shell.

        Other commands stay one line, because Claude Code before 2.1.139 ignores `args`.
        """
        entry = super().hook_entry(name, words)
        return entry | {"command": words[0], "args": words[1:]} if needs_quotes(words) else entry

    def _permission_change(self, remove: bool) -> SettingsEdit:
        path, allow = self.hooks_file(), json_edit(_allow_reading)
        if remove:
            summary = ["- the permission for engram's read-only tools"]
            return SettingsEdit(path, summary, json_edit(_disallow_reading), opposite=allow)
        summary = [f"+ permissions.allow: {', '.join(read_only_tools())}"]
        return SettingsEdit(path, summary, allow, question=ALLOW_QUESTION)


def _server_entry(present: Json) -> Json:
    """Without `alwaysLoad`, the first turn has no tools and later ones have to search for them."""
    return {"type": "stdio", **stdio_entry(present), "alwaysLoad": present.get("alwaysLoad", True)}


def _rules() -> list[str]:
    return [f"mcp__{SERVER_NAME}__{tool}" for tool in read_only_tools()]


def _allowed(settings: Json) -> list[object]:
    allowed = section(settings, "permissions").get("allow") or []
    if not isinstance(allowed, list):
        raise ValueError("permissions.allow is not a list")
    return allowed


def _allow_reading(settings: Json) -> None:
    allowed = _allowed(settings)
    put(settings, "permissions", "allow", allowed + [rule for rule in _rules() if rule not in allowed])


def _disallow_reading(settings: Json) -> None:
    allowed, rules = _allowed(settings), _rules()
    if (kept := [rule for rule in allowed if rule not in rules]) != allowed:
        put(settings, "permissions", "allow", kept)
