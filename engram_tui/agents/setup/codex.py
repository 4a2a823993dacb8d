"""Codex: hooks in hooks.json, the MCP server in config.toml, and AGENTS.md."""

import os
import tomllib
from pathlib import Path

from engram_store.sources.agents.codex import Codex
from engram_tui.agents.setup.edits import Json, SettingsEdit, read_text, section, toml_edit
from engram_tui.agents.setup.instruction import instruction_change
from engram_tui.agents.setup.json_hooks import JsonHooksSetup
from engram_tui.agents.setup.mcp_entry import server_change, stdio_entry

_SESSION_END_SECONDS = 3  # the most that Codex allows
# Codex starts a server with hardly any environment, and these say where engram's and its own files are.
_FOLDER_VARIABLES = ("XDG_DATA_HOME", "XDG_CONFIG_HOME", "CODEX_HOME")
# `required = true` would also get the tools into the first turn, but Codex would not start without engram.
_GRACE, _GRACE_MS = "mcp_optional_startup_grace_ms", 4900


class CodexSetup(JsonHooksSetup):
    agent = Codex()

    def changes(self, remove: bool) -> list[SettingsEdit]:
        usual, override = (self.agent.home() / name for name in ("AGENTS.md", "AGENTS.override.md"))
        instructed = [usual, override] if remove else [override if read_text(override).strip() else usual]
        return [
            self.hooks_change(remove),
            server_change(self._config_file(), toml_edit, "mcp_servers", _server_entry, remove),
            self._grace_change(remove),
            *(instruction_change(path, remove) for path in instructed),
        ]

    def hooks_file(self) -> Path:
        return self.agent.home() / "hooks.json"

    def hooks_blocker(self) -> str:
        is_off = section(self._config(), "features").get("hooks") is False
        return f"features.hooks = false in {self._config_file()}" if is_off else ""

    def next_step(self) -> str:
        """Codex records its user's trust under each hook's file and event. Only they can give it."""
        trusted = section(section(self._config(), "hooks"), "state")
        if any("hooks.json:session_start:" in name for name in trusted):
            return ""
        return "Codex runs no hook until you trust it: start `codex`, and accept when it asks."

    def hook_entry(self, name: str, words: list[str]) -> Json:
        entry = super().hook_entry(name, words)
        return entry | {"timeout": _SESSION_END_SECONDS} if name == "session-end" else entry

    def _config(self) -> Json:
        return tomllib.loads(read_text(self._config_file()).removeprefix("\ufeff"))

    def _config_file(self) -> Path:
        return self.agent.home() / "config.toml"

    def _grace_change(self, remove: bool) -> SettingsEdit:
        path, install = self._config_file(), toml_edit(_add_grace)
        if remove:
            return SettingsEdit(path, [f"- {_GRACE}"], toml_edit(_remove_grace), opposite=install)
        return SettingsEdit(
            path, [f"+ {_GRACE} = {_GRACE_MS}, so that the first turn has the tools"], install
        )


def _add_grace(settings: Json) -> None:
    settings.setdefault(_GRACE, _GRACE_MS)


def _remove_grace(settings: Json) -> None:
    if settings.get(_GRACE) == _GRACE_MS:
        del settings[_GRACE]


def _server_entry(present: Json) -> Json:
    inherited = present.get("env_vars") or [name for name in _FOLDER_VARIABLES if os.environ.get(name)]
    return {name: value for name, value in (stdio_entry(present) | {"env_vars": inherited}).items() if value}
