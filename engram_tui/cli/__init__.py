"""The command line."""

from engram_store.errors import EngramError
from engram_tui.cli.output import silence_stdout, warn
from engram_tui.cli.shortcuts import run_shortcut


def run(arguments: list[str]) -> int:
    """A user's mistake gets one line and no traceback."""
    try:
        if run_shortcut(arguments):
            return 0
        from engram_tui.cli.parser import run_parsed

        return run_parsed(arguments)
    except EngramError as error:
        warn(f"engram: {error}")
    except BrokenPipeError:
        silence_stdout()
    except OSError as error:
        warn(f"engram: {error.filename or 'the system says'}: {error.strerror or error}.")
    except KeyboardInterrupt:
        return 130
    return 1
