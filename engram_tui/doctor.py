"""Every check of `engram doctor`. A part that cannot even be opened is a finding, not a failure."""

from engram_store.errors import EngramError
from engram_store.home import Home
from engram_store.memory import Memory
from engram_store.settings import load_settings
from engram_store.upkeep.health import Check
from engram_tui.agents.health import hook_checks


def examine() -> list[Check]:
    home = Home.locate()
    try:
        load_settings(home.config)
    except EngramError as error:
        return [Check("config", "fault", str(error))]
    try:
        with Memory(home) as memory:
            checks = memory.upkeep.checks()
    except EngramError as error:
        checks = [Check("archive", "fault", str(error))]
    return checks + hook_checks(home)
