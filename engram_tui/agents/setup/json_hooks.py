"""engram's entries under `hooks` in a JSON settings file: `{EVENT: [{"hooks": [ENTRY]}]}`."""

import re
import shlex
from functools import partial
from pathlib import Path
from typing import Any

from engram_store.text.jsonc import plain_json
from engram_tui.agents.setup.base import Setup
from engram_tui.agents.setup.edits import (
    Json,
    SettingsEdit,
    json_edit,
    jsonc_edit,
    parse_object,
    put,
    read_text,
    section,
)
from engram_tui.agents.setup.launcher import command_line, hook_command, runs_engram_command, shell_words

_TIMEOUT_SECONDS = 10


class JsonHooksSetup(Setup):
    """For the agents that share Claude Code's shape of hooks."""

    allows_comments = False
    events: tuple[tuple[str, str], ...] = (  # the agent's name for each, and engram's
        ("SessionStart", "session-start"),
        ("UserPromptSubmit", "prompt"),
        ("Stop", "stop"),
        ("SessionEnd", "session-end"),
    )

    def hooks_file(self) -> Path:
        return self.agent.home() / "settings.json"

    def hook_settings(self) -> Json:
        text = read_text(self.hooks_file())
        return parse_object(plain_json(text) if self.allows_comments else text)

    def hook_entry(self, name: str, words: list[str]) -> Json:
        return {"type": "command", "command": command_line(words), "timeout": _TIMEOUT_SECONDS}

    def installed_hooks(self) -> list[list[str]]:
        events = [
            groups for groups in section(self.hook_settings(), "hooks").values() if type(groups) is list
        ]
        return [_words(hook) for groups in events for group in groups for hook in _engram_hooks(group)]

    def hooks_change(self, remove: bool) -> SettingsEdit:
        as_edit = jsonc_edit if self.allows_comments else json_edit
        commands = {event: hook_command(name, self.agent.name) for event, name in self.events}
        entries = {event: self.hook_entry(name, commands[event]) for event, name in self.events}
        install = as_edit(partial(_install_hooks, entries))
        if remove:
            uninstall = as_edit(partial(_remove_hooks, list(entries)))
            return SettingsEdit(self.hooks_file(), ["- engram's hooks"], uninstall, opposite=install)
        summary = [f"+ {event} hook: {shlex.join(words)}" for event, words in commands.items()]
        return SettingsEdit(self.hooks_file(), summary, install)


def _install_hooks(entries: dict[str, Json], settings: Json) -> None:
    """Add an entry for each event. One that is there keeps its place, and all but its command."""
    for event, entry in entries.items():
        groups = _groups(settings, event)
        present = next((hook for group in groups for hook in _engram_hooks(group)), None)
        if present is None:
            put(settings, "hooks", event, [*groups, {"hooks": [entry]}])
        elif _is_unmodified(present):
            present.pop("args", None)
            present.update({key: entry[key] for key in ("command", "args") if key in entry})


def _remove_hooks(events: list[str], settings: Json) -> None:
    for event in events:
        groups = _groups(settings, event)
        kept = [rest for group in groups for rest in _without_engram(group)]
        if kept != groups:
            put(settings, "hooks", event, kept)


def _groups(settings: Json, event: str) -> list[Any]:
    groups = section(settings, "hooks").get(event) or []
    if not isinstance(groups, list):
        raise ValueError(f"hooks.{event} is not a list")
    return groups


def _words(hook: Json) -> list[str]:
    """A hook is a program with `args`, or else a command line for the shell."""
    if isinstance(hook.get("args"), list):
        return [str(word) for word in (hook.get("command"), *hook["args"])]
    return shell_words(hook.get("command"))


def _engram_hooks(group: Any) -> list[Json]:
    hooks = group.get("hooks") if isinstance(group, dict) else None
    entries = [hook for hook in hooks if isinstance(hook, dict)] if isinstance(hooks, list) else []
    return [hook for hook in entries if runs_engram_command(_words(hook), "hook")]


def _is_unmodified(hook: Json) -> bool:
    """False for a command that the person has built around engram's, which is theirs to change."""
    match _words(hook):
        case [_, "hook", event, *rest] | [_, "-P", "-m", _, "hook", event, *rest]:
            has_only_options = len(rest) % 2 == 0 and set(rest[::2]) <= {"--home", "--agent"}
            return has_only_options and bool(re.fullmatch(r"[a-z-]+", event))
    return False


def _without_engram(group: Any) -> list[Any]:
    """The group less engram's hooks, as a list that is empty if nothing else was in it."""
    removed = list(filter(_is_unmodified, _engram_hooks(group)))
    if not removed:
        return [group]
    others = [hook for hook in group["hooks"] if hook not in removed]
    return [group | {"hooks": others}] if others else []
