"""The `engram` command."""

import gc
import io
import os
import sys
from types import ModuleType


def main() -> None:
    _use_utf8_streams()
    # Garbage collection during imports and at exit would take a fifth of a quick command's time.
    gc.set_threshold(500_000)
    _leave_out_async_kuzu()
    status = _run(sys.argv[1:])
    gc.freeze()
    sys.exit(status)


def _run(arguments: list[str]) -> int:
    if arguments[:1] == ["hook"] and "--help" not in arguments:
        # A hook skips Typer: importing it would triple the time that an agent waits at each prompt,
        # and the exit code of a usage error means "block" to an agent.
        from engram_tui.agents.hooks import run_hook

        run_hook(" ".join(arguments[1:2]), arguments[2:])
        return 0
    from engram_tui.cli import run

    return run(arguments)


def _leave_out_async_kuzu() -> None:
    """Kuzu imports its unused `AsyncConnection`, and with it asyncio and ssl, which take 20 ms."""
    stand_in = ModuleType("kuzu.async_connection")
    vars(stand_in)["AsyncConnection"] = None
    sys.modules.setdefault(stand_in.__name__, stand_in)


def _use_utf8_streams() -> None:
    """Use UTF-8 whatever the locale, and replace invalid bytes rather than fail."""
    for name, mode in (("stdin", "r"), ("stdout", "w"), ("stderr", "w")):
        if getattr(sys, name) is None:  # the parent process closed it
            setattr(sys, name, os.fdopen(os.open(os.devnull, os.O_RDWR), mode))
        if isinstance(stream := getattr(sys, name), io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="replace")


if __name__ == "__main__":
    main()
