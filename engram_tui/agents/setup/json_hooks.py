"""engram's entries under `hooks` in a JSON settings file: `{EVENT: [{"hooks": [ENTRY]}]}`."""

import re
from typing import Any

from engram_tui.agents.setup.edits import Json, put, section
from engram_tui.agents.setup.launcher import runs_engram_command, shell_words


def installed_commands(settings: Json) -> list[list[str]]:
    """The words of each hook that runs engram."""
    groups = (group for event in section(settings, "hooks") for group in _groups_if_valid(settings, event))
    return [_words(hook) for group in groups for hook in _engram_hooks(group)]


def install_hooks(entries: dict[str, Json], settings: Json) -> None:
    """Add an entry for each event. One that is there keeps its place, and all but its command."""
    for event, entry in entries.items():
        groups = _groups(settings, event)
        present = next((hook for group in groups for hook in _engram_hooks(group)), None)
        if present is None:
            put(settings, "hooks", event, [*groups, {"hooks": [entry]}])
        elif _is_unmodified(present):
            present.pop("args", None)
            present.update({key: entry[key] for key in ("command", "args") if key in entry})


def remove_hooks(events: list[str], settings: Json) -> None:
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


def _groups_if_valid(settings: Json, event: str) -> list[Any]:
    groups = settings["hooks"][event]
    return groups if isinstance(groups, list) else []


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
            return bool(re.fullmatch(r"[a-z-]+", event)) and (not rest or rest[:-1] == ["--home"])
    return False


def _without_engram(group: Any) -> list[Any]:
    """The group less engram's hooks, as a list that is empty if nothing else was in it."""
    removed = list(filter(_is_unmodified, _engram_hooks(group)))
    if not removed:
        return [group]
    others = [hook for hook in group["hooks"] if hook not in removed]
    return [group | {"hooks": others}] if others else []
