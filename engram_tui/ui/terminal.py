"""Hand the terminal to another program, with no shell between."""

import os
import signal
import subprocess
from collections.abc import Mapping, Sequence
from pathlib import Path

from engram_store.errors import EngramError


def run_attached(
    command: Sequence[str], folder: Path | None = None, variables: Mapping[str, str] = os.environ
) -> int:
    """Wait for the program and return its status. Meanwhile ctrl+c is the program's to act on."""
    environment = {**variables, "PWD": str(folder)} if folder else variables
    earlier = signal.signal(signal.SIGINT, lambda *_: None)
    try:
        status = subprocess.call(command, cwd=folder, env=environment)
    except OSError as error:
        raise EngramError(
            f"Cannot start {command[0]}: {error.strerror}. Check that it is installed."
        ) from error
    finally:
        signal.signal(signal.SIGINT, earlier)
    return status if status >= 0 else 128 - status
