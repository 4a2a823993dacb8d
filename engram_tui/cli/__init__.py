"""The command line."""

import sys

from msgspec import DecodeError

from engram_store.errors import EngramError
from engram_tui.cli.output import silence_stdout, warn
from engram_tui.cli.parser import run_parsed


def run(arguments: list[str]) -> int:
    """A user's mistake gets one line and no traceback."""
    status = 0
    try:
        status = run_parsed(arguments)
        sys.stdout.flush()
    except EngramError as error:
        warn(f"engram: {error}")
        return 1
    except BrokenPipeError:  # the reader closed the pipe, as `head` does
        silence_stdout()
    except OSError as error:
        warn(f"engram: {error.filename or 'system error'}: {error.strerror or error}.")
        _flush_or_drop_output()
        return 1
    except (DecodeError, UnicodeError):
        if not (damage := _find_damage()):
            raise
        warn(f"engram: {damage}. Run `engram repair`.")
        return 1
    except KeyboardInterrupt:
        return 130
    return status


def _find_damage() -> str:
    """SQLite returns a row whose bytes are damaged like any other, and only decoding it fails."""
    from engram_store.memory import Memory

    with Memory(catch_up=False) as memory:
        return memory.upkeep.find_damage()


def _flush_or_drop_output() -> None:
    try:
        sys.stdout.flush()
    except OSError:
        silence_stdout()
