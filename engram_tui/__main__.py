"""The `engram` command."""

import gc
import io
import os
import sys


def main() -> None:
    _speak_utf8()
    # Collecting cycles at the usual rate, and again at exit, takes a fifth of a quick command's time.
    gc.set_threshold(50_000)
    status = _run(sys.argv[1:])
    gc.freeze()
    sys.exit(status)


def _run(arguments: list[str]) -> int:
    if arguments[:1] == ["hook"] and "--help" not in arguments:
        # An agent waits for a hook, and takes a usage error's exit code to mean "block": so no parser.
        from engram_tui.agents.hooks import run_hook

        run_hook(" ".join(arguments[1:2]), arguments[2:])
        return 0
    from engram_tui.cli import run

    return run(arguments)


def _speak_utf8() -> None:
    """Whatever the locale says, and without failing on a byte that is not."""
    for name, mode in (("stdin", "r"), ("stdout", "w"), ("stderr", "w")):
        if getattr(sys, name) is None:  # closed by whoever started this
            setattr(sys, name, os.fdopen(os.open(os.devnull, os.O_RDWR), mode))
        if isinstance(stream := getattr(sys, name), io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="replace")


if __name__ == "__main__":
    main()
