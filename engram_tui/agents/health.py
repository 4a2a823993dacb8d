"""What `engram doctor` checks of the hooks."""

import shutil
import time
from pathlib import Path

from engram_store.errors import EngramError
from engram_store.home import Home
from engram_store.model.labels import counted, day
from engram_store.model.periods import DAY_SECONDS
from engram_store.upkeep.health import Check
from engram_tui.agents.journal import fault_log
from engram_tui.agents.setup import SETUPS, found_setups
from engram_tui.agents.setup.base import Setup

_WEEK = 7 * DAY_SECONDS


def hook_checks(home: Home) -> list[Check]:
    return [*map(_installation, found_setups() or SETUPS[:1]), *_recent_faults(home)]


def _installation(setup: Setup) -> Check:
    label = setup.agent.label
    file = setup.hooks_file()
    command = f"`engram setup {setup.agent.name}`"
    try:
        hooks = setup.installed_hooks()
        blocker = setup.hooks_blocker()
        step = setup.next_step()
    except (EngramError, ValueError, RecursionError):
        return Check("hooks", "warning", f"{label}'s settings cannot be read", f"{command} says why.")
    programs = [words[0] for words in hooks if Path(words[0]).is_absolute()]  # an agent has its own PATH
    if gone := [program for program in programs if not shutil.which(program)]:
        return Check("hooks", "fault", f"{label} runs {gone[0]}, which is gone", f"Run {command}.")
    if not hooks:
        return Check("hooks", "ok", f"none installed; {command} connects {label}")
    if blocker or step:
        return Check("hooks", "warning", f"{label} runs none", f"Unset {blocker}." if blocker else step)
    return Check("hooks", "ok", f"{len(hooks)} in {file}")


def _recent_faults(home: Home) -> list[Check]:
    log, since = fault_log(home), day(time.time() - _WEEK)
    recent = [line for line in log.lines() if line >= since]  # each starts with its date
    if not recent:
        return []
    detail = f"{counted(len(recent), 'fault')} in the last week; the latest: {recent[-1]}"
    cure = f"`engram brief` or `engram ingest` shows the cause. Delete {log.path}* once it is fixed."
    return [Check("hook faults", "warning", detail, cure)]
