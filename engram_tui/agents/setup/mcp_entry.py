"""engram's entry among the MCP servers in an agent's settings."""

import shlex
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

from engram_tui.agents.setup.edits import Change, Edit, Json, SettingsEdit, put, section
from engram_tui.agents.setup.launcher import chosen_home, launcher, runs_engram_command

SERVER_NAME = "engram"  # the session readers recognise the MCP server's results by this name
ALLOW_QUESTION = "Let the agent use engram's read-only tools without asking each time?"


def server_command() -> list[str]:
    return [*launcher(), "mcp"]


def server_environment(present: Json) -> Json:
    """The variables that the entry has, and `ENGRAM_HOME`."""
    return dict(present) | ({"ENGRAM_HOME": chosen_home()} if chosen_home() else {})


def stdio_entry(present: Json) -> Json:
    """The fields that most agents use."""
    command, *arguments = server_command()
    return {"command": command, "args": arguments, "env": server_environment(section(present, "env"))}


def read_only_tools() -> list[str]:
    from engram_tui.agents.server import TOOLS

    return sorted(tool.function.__name__ for tool in TOOLS if not tool.writes)


def server_change(
    path: Path, as_edit: Callable[[Change], Edit], servers: str, entry: Callable[[Json], Json], remove: bool
) -> SettingsEdit:
    """`servers` names their section. `entry` gives the fields to set, from those that are there."""
    install = as_edit(partial(_add, servers, entry))
    if remove:
        uninstall = as_edit(partial(_remove, servers))
        return SettingsEdit(path, [f"- MCP server {SERVER_NAME}"], uninstall, opposite=install)
    return SettingsEdit(path, [f"+ MCP server {SERVER_NAME}: {shlex.join(server_command())}"], install)


def _add(servers: str, entry: Callable[[Json], Json], settings: Json) -> None:
    present = section(settings, servers).get(SERVER_NAME) or {}
    if present and not _is_engram_server(present):
        raise ValueError(f"another MCP server is already called {SERVER_NAME}")
    put(settings, servers, SERVER_NAME, present | entry(present))


def _remove(servers: str, settings: Json) -> None:
    if _is_engram_server(section(settings, servers).get(SERVER_NAME)):
        put(settings, servers, SERVER_NAME, None)


def _is_engram_server(server: Any) -> bool:
    if not isinstance(server, dict):
        return False
    command, arguments = server.get("command"), server.get("args")
    words = command if isinstance(command, list) else [command]
    words = [*words, *arguments] if isinstance(arguments, list) else words
    return runs_engram_command([str(word) for word in words], "mcp")
