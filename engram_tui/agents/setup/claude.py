"""Connect Claude Code to engram, or disconnect it: its hooks, its MCP server, and a short instruction."""

import os
import re
import shlex
from functools import partial
from pathlib import Path
from typing import Any

from engram_store.sources.agents.claude import ClaudeCode
from engram_tui.agents.setup.edits import Json, SettingsEdit, json_edit, parse_object, put, read_text, section
from engram_tui.agents.setup.instruction import instruction_change
from engram_tui.agents.setup.json_hooks import install_hooks, installed_commands, remove_hooks
from engram_tui.agents.setup.launcher import chosen_home, hook_command, launcher, runs_engram_command
from engram_tui.agents.setup.protocol import SERVER_NAME

_EVENTS = {
    "SessionStart": "session-start",
    "UserPromptSubmit": "prompt",
    "Stop": "stop",
    "SessionEnd": "session-end",
}
_TIMEOUT_SECONDS = 10
_NEEDS_NO_QUOTES = re.compile(r"[\w/:.-]+", re.ASCII)  # in sh and in PowerShell


class ClaudeSetup:
    agent = ClaudeCode()

    def changes(self, remove: bool) -> list[SettingsEdit]:
        instruction = instruction_change(self.agent.home() / "CLAUDE.md", remove)
        return [self._hooks_change(remove), self._server_change(remove), instruction]

    def hooks_file(self) -> Path:
        return self.agent.home() / "settings.json"

    def installed_hooks(self) -> list[list[str]]:
        return installed_commands(self._settings())

    def hooks_blocker(self) -> str:
        return "disableAllHooks" if self._settings().get("disableAllHooks") is True else ""

    def _settings(self) -> Json:
        return parse_object(read_text(self.hooks_file()))

    def _hooks_change(self, remove: bool) -> SettingsEdit:
        commands = {event: hook_command(name) for event, name in _EVENTS.items()}
        entries = {event: _hook_entry(words) for event, words in commands.items()}
        install = json_edit(partial(install_hooks, entries))
        if remove:
            uninstall = json_edit(partial(remove_hooks, list(_EVENTS)))
            return SettingsEdit(self.hooks_file(), ["- engram's hooks"], uninstall, opposite=install)
        summary = [f"+ {event} hook: {shlex.join(words)}" for event, words in commands.items()]
        return SettingsEdit(self.hooks_file(), summary, install)

    def _server_change(self, remove: bool) -> SettingsEdit:
        """This is what `claude mcp add --scope user` writes."""
        folder = self.agent.home() if os.environ.get("CLAUDE_CONFIG_DIR") else Path.home()
        path, install = folder / ".claude.json", json_edit(_add_server)
        if remove:
            return SettingsEdit(
                path, [f"- MCP server {SERVER_NAME}"], json_edit(_remove_server), opposite=install
            )
        return SettingsEdit(
            path, [f"+ MCP server {SERVER_NAME}: {shlex.join([*launcher(), 'mcp'])}"], install
        )


def _hook_entry(words: list[str]) -> Json:
    """No quoting suits both sh and PowerShell, so words that need it go in `args`, which uses no shell.

    Other commands stay one line, because Claude Code before 2.1.139 ignores `args`.
    """
    command: Json = {"command": words[0], "args": words[1:]}
    if all(map(_NEEDS_NO_QUOTES.fullmatch, words)):
        command = {"command": " ".join(words)}
    return {"type": "command", **command, "timeout": _TIMEOUT_SECONDS}


def _add_server(settings: Json) -> None:
    present = section(settings, "mcpServers").get(SERVER_NAME) or {}
    if present and not _is_engram_server(present):
        raise ValueError(f"another MCP server is already called {SERVER_NAME}")
    command, *arguments = launcher()
    environment = section(present, "env") | ({"ENGRAM_HOME": chosen_home()} if chosen_home() else {})
    server = {"type": "stdio", "command": command, "args": [*arguments, "mcp"], "env": environment}
    put(settings, "mcpServers", SERVER_NAME, present | server)


def _remove_server(settings: Json) -> None:
    if _is_engram_server(section(settings, "mcpServers").get(SERVER_NAME)):
        put(settings, "mcpServers", SERVER_NAME, None)


def _is_engram_server(server: Any) -> bool:
    if not isinstance(server, dict) or not isinstance(server.get("args"), list):
        return False
    return runs_engram_command([str(word) for word in (server.get("command"), *server["args"])], "mcp")
