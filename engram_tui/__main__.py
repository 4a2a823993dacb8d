"""The `engram` command."""

import io
import sys


def main() -> None:
    _speak_utf8()
    if sys.argv[1:2] == ["hook"] and "--help" not in sys.argv:
        # An agent waits for a hook, and takes a usage error's exit code to mean "block": so no parser.
        from engram_tui.agents.hooks import run_hook

        run_hook(" ".join(sys.argv[2:3]), sys.argv[3:])
        return
    from engram_tui.cli import run

    sys.exit(run(sys.argv[1:]))


def _speak_utf8() -> None:
    """Whatever the locale says, and without failing on a byte that is not."""
    for stream in (sys.stdin, sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="replace")


if __name__ == "__main__":
    main()
