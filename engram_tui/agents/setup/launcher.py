"""The command by which an agent starts engram, and how to recognise it in a settings file."""

import os
import re
import shlex
import shutil
import sys
import sysconfig
from itertools import pairwise
from pathlib import Path

from engram_tui.agents.hooks import DEFAULT_AGENT

_PROGRAM = re.compile(r"(?:.*[\\/])?engram(?:[-_]tui)?(?:\.exe)?", re.IGNORECASE)
_NEEDS_NO_QUOTES = re.compile(r"[\w/:.-]+", re.ASCII)  # in sh and in PowerShell


def launcher() -> list[str]:
    """An absolute path, since an agent has its own PATH. Symlinks stay unresolved to survive upgrades."""
    running = shutil.which(sys.argv[0]) if _PROGRAM.fullmatch(sys.argv[0]) else None
    script = running or shutil.which("engram", path=sysconfig.get_path("scripts"))
    program, *arguments = [script] if script else [sys.executable, "-P", "-m", "engram_tui"]
    return [Path(program).absolute().as_posix(), *arguments]


def chosen_home() -> str:
    """`ENGRAM_HOME`, which an agent that was not started from this shell would not know."""
    folder = os.environ.get("ENGRAM_HOME")
    return Path(folder).expanduser().absolute().as_posix() if folder else ""


def hook_command(event: str, agent: str) -> list[str]:
    home = ["--home", chosen_home()] if chosen_home() else []
    dialect = [] if agent == DEFAULT_AGENT else ["--agent", agent]
    return [*launcher(), "hook", event, *home, *dialect]


def needs_quotes(words: list[str]) -> bool:
    return not all(map(_NEEDS_NO_QUOTES.fullmatch, words))


def command_line(words: list[str]) -> str:
    """For the shell that agents run hooks in: PowerShell on Windows, else sh."""
    if sys.platform == "win32" and needs_quotes(words):
        return " ".join(["&", *("'{}'".format(word.replace("'", "''")) for word in words)])
    return shlex.join(words)


def runs_engram_command(words: list[str], subcommand: str) -> bool:
    """Whether these words start this subcommand of engram, wherever it is installed."""
    return any(_PROGRAM.fullmatch(word) and following == subcommand for word, following in pairwise(words))


def shell_words(command: object) -> list[str]:
    try:
        return shlex.split(command.removeprefix("& ")) if isinstance(command, str) else []
    except ValueError:
        return []
