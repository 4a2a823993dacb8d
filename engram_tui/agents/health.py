"""What `engram doctor` checks of the hooks."""

import shutil
import time
from pathlib import Path

from engram_store.errors import EngramError
from engram_store.home import Home
from engram_store.model.labels import counted, day
from engram_store.upkeep.health import Check
from engram_tui.agents.journal import fault_log
from engram_tui.agents.setup import hooks_are_disabled, installed_hooks, settings_path

_WEEK = 7 * 24 * 3600


def hook_checks(home: Home) -> list[Check]:
    return [_installation(), *_recent_faults(home)]


def _installation() -> Check:
    try:
        commands = installed_hooks()
    except (EngramError, ValueError, RecursionError):
        return Check(
            "hooks", "warning", f"{settings_path()} cannot be read", "`engram setup claude` says why."
        )
    programs = [words[0] for words in commands if Path(words[0]).is_absolute()]  # an agent has its own PATH
    if gone := [program for program in programs if not shutil.which(program)]:
        return Check("hooks", "fault", f"they run {gone[0]}, which is gone", "Run `engram setup claude`.")
    if not commands:
        return Check("hooks", "ok", "none installed; `engram setup claude` connects Claude Code")
    if hooks_are_disabled():
        return Check(
            "hooks", "warning", "Claude Code runs none", f"Unset disableAllHooks in {settings_path()}."
        )
    return Check("hooks", "ok", f"{len(commands)} in {settings_path()}")


def _recent_faults(home: Home) -> list[Check]:
    log, since = fault_log(home), day(time.time() - _WEEK)
    recent = [line for line in log.lines() if line >= since]  # each starts with its date
    if not recent:
        return []
    detail = f"{counted(len(recent), 'fault')} in the last week; the latest: {recent[-1]}"
    cure = f"`engram brief` or `engram ingest` shows the cause. Delete {log.path} once it is mended."
    return [Check("hook faults", "warning", detail, cure)]
