"""Gemini CLI: hooks and the MCP server in its settings, a policy for the read-only tools, and GEMINI.md."""

import json

from engram_store.sources.agents.gemini import GeminiCli
from engram_tui.agents.setup.edits import Json, SettingsEdit, jsonc_edit, own_file_change, section
from engram_tui.agents.setup.instruction import instruction_change
from engram_tui.agents.setup.json_hooks import JsonHooksSetup
from engram_tui.agents.setup.mcp_entry import (
    ALLOW_QUESTION,
    SERVER_NAME,
    read_only_tools,
    server_change,
    stdio_entry,
)

_POLICY = """\
[[rule]]
mcpName = "{server}"
toolName = {tools}
decision = "allow"
priority = 100
"""


class GeminiSetup(JsonHooksSetup):
    agent = GeminiCli()
    allows_comments = True
    events = (
        ("SessionStart", "session-start"),
        ("BeforeAgent", "prompt"),
        ("AfterAgent", "stop"),
        ("SessionEnd", "session-end"),
    )

    def changes(self, remove: bool) -> list[SettingsEdit]:
        return [
            self.hooks_change(remove),
            server_change(self.hooks_file(), jsonc_edit, "mcpServers", stdio_entry, remove),
            self._policy_change(remove),
            instruction_change(self.agent.home() / "GEMINI.md", remove),
        ]

    def hooks_blocker(self) -> str:
        is_off = section(self.hook_settings(), "hooksConfig").get("enabled") is False
        return f"hooksConfig.enabled = false in {self.hooks_file()}" if is_off else ""

    def hook_entry(self, name: str, words: list[str]) -> Json:
        """Gemini shows a hook's name while it runs, and counts in milliseconds."""
        entry = super().hook_entry(name, words)
        return entry | {"name": f"engram-{name}", "timeout": entry["timeout"] * 1000}

    def _policy_change(self, remove: bool) -> SettingsEdit:
        """A policy, because `"trust": true` in the server's entry would also allow the tools that write."""
        path = self.agent.home() / "policies" / "engram.toml"
        tools = read_only_tools()
        policy = _POLICY.format(server=SERVER_NAME, tools=json.dumps(tools))
        summary = f"a policy that allows {', '.join(tools)}"
        return own_file_change(path, "#", policy, summary, remove, question=ALLOW_QUESTION)
