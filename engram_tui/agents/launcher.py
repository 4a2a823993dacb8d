"""The command by which an agent starts engram, and how to know it again."""

import os
import re
import shlex
import shutil
import sys
import sysconfig
from itertools import pairwise
from pathlib import Path

_OWN_NAME = re.compile(r"(?:.*[\\/])?engram(?:[-_]tui)?(?:\.exe)?", re.IGNORECASE)


def launcher() -> list[str]:
    """Absolute, since an agent's PATH is often not the shell's. A link is kept: it outlasts upgrades."""
    running = shutil.which(sys.argv[0]) if _OWN_NAME.fullmatch(sys.argv[0]) else None
    script = running or shutil.which("engram", path=sysconfig.get_path("scripts"))
    program, *arguments = [script] if script else [sys.executable, "-P", "-m", "engram_tui"]
    return [Path(program).absolute().as_posix(), *arguments]


def chosen_home() -> str:
    """`ENGRAM_HOME`, which an agent that was not started from this shell would not know."""
    folder = os.environ.get("ENGRAM_HOME")
    return Path(folder).expanduser().absolute().as_posix() if folder else ""


def runs_own(words: list[str], subcommand: str) -> bool:
    """Whether these words start this subcommand of engram, wherever it is installed."""
    return any(_OWN_NAME.fullmatch(word) and following == subcommand for word, following in pairwise(words))


def shell_words(command: object) -> list[str]:
    try:
        return shlex.split(command) if isinstance(command, str) else []
    except ValueError:
        return []
