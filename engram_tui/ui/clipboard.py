"""Copy text through the terminal and, since some terminals ignore that, through the system's own tool."""

import os
import shutil
import subprocess
import sys
from contextlib import suppress
from functools import partial
from typing import Any

from textual.app import App

_TIMEOUT = 5


def copy(app: App[Any], text: str) -> None:
    app.copy_to_clipboard(text)
    if not app.is_headless:
        app.run_worker(partial(copy_with_tool, text), group="clipboard", thread=True)


def copy_with_tool(text: str) -> None:
    """Over SSH it would fill the wrong machine's clipboard."""
    name, *options = _tool()
    if (program := shutil.which(name)) and "SSH_CONNECTION" not in os.environ:
        data = text.encode("utf-16" if name == "clip" else "utf-8")
        quiet = subprocess.DEVNULL
        with suppress(OSError, subprocess.TimeoutExpired):
            subprocess.run([program, *options], input=data, stdout=quiet, stderr=quiet, timeout=_TIMEOUT)


def _tool() -> list[str]:
    if name := {"darwin": "pbcopy", "win32": "clip"}.get(sys.platform):
        return [name]
    return ["wl-copy"] if "WAYLAND_DISPLAY" in os.environ else ["xclip", "-selection", "clipboard"]
