"""OpenCode: a plugin in place of hooks, the MCP server in its settings, and AGENTS.md."""

import json
import re
from pathlib import Path

from engram_store.sources.agents.opencode import OpenCode
from engram_tui.agents.setup.base import Setup
from engram_tui.agents.setup.edits import Json, SettingsEdit, jsonc_edit, own_file_change, read_text, section
from engram_tui.agents.setup.instruction import instruction_change
from engram_tui.agents.setup.launcher import hook_command
from engram_tui.agents.setup.mcp_entry import server_change, server_command, server_environment

_HOOKS = ("session-start", "prompt", "session-end")
_COMMANDS = re.compile(r"^const commands = (\{.*\})\s*$", re.MULTILINE)


class OpenCodeSetup(Setup):
    agent = OpenCode()

    def changes(self, remove: bool) -> list[SettingsEdit]:
        home = self.agent.home()
        summary = "a plugin that loads the brief, warns at a prompt, and saves the session after each turn"
        changes = [own_file_change(self.hooks_file(), "//", self._plugin(), summary, remove)]
        files = [path for path in (home / "opencode.json", home / "opencode.jsonc") if path.exists()]
        for path in files if remove else files[:1] or [home / "opencode.json"]:
            changes.append(server_change(path, jsonc_edit, "mcp", _server_entry, remove))
        # A new AGENTS.md would hide ~/.claude/CLAUDE.md, which OpenCode reads only in its absence.
        if (home / "AGENTS.md").exists():
            changes.append(instruction_change(home / "AGENTS.md", remove))
        return changes

    def hooks_file(self) -> Path:
        return self.agent.home() / "plugins" / "engram.js"

    def installed_hooks(self) -> list[list[str]]:
        commands = _COMMANDS.search(read_text(self.hooks_file()))
        return list(json.loads(commands[1]).values()) if commands else []

    def _plugin(self) -> str:
        commands = {name: hook_command(name, self.agent.name) for name in _HOOKS}
        code = Path(__file__).with_name("opencode_plugin.js").read_text("utf-8")
        return f"const commands = {json.dumps(commands)}\n\n{code}"


def _server_entry(present: Json) -> Json:
    environment = server_environment(section(present, "environment"))
    return {"type": "local", "command": server_command(), "environment": environment}
