"""Step out of the app into the person's editor, or into another program."""

import os
import shlex
import shutil
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from textual.app import App, SuspendNotSupported

from engram_store.errors import EngramError
from engram_store.text.plain import word_set
from engram_tui.ui.terminal import run_attached

_PLUS_LINE = word_set("emacs emacsclient gedit gvim joe kak mg micro mvim nano ne nvim pico vi view vim")
_COLON_LINE = word_set("helix hx subl zed")
_GOTO_LINE = word_set("code code-insiders codium cursor windsurf")
_FALLBACKS = ("notepad",) if os.name == "nt" else ("editor", "nano", "vim", "vi")


def open_in_editor(app: App[Any], path: Path | str, line: int = 1) -> bool:
    """Return once the editor has closed. If it could not be opened, say why and return False."""
    try:
        run_suspended(app, editor_command(Path(path), line))
    except EngramError as error:
        app.notify(str(error), severity="error", markup=False)
        return False
    return True


def editor_command(path: Path, line: int) -> list[str]:
    if not path.is_file():
        raise EngramError(f"{path} is not on this machine any more. engram still holds what it read.")
    command, place, line = _editor(), str(path.absolute()), max(line, 1)
    name = Path(command[0]).stem.lower()
    if name in _PLUS_LINE:
        return [*command, f"+{line}", place]
    if name in _GOTO_LINE:
        return [*command, "--goto", f"{place}:{line}"]
    return [*command, f"{place}:{line}" if name in _COLON_LINE else place]


def _editor() -> list[str]:
    chosen = os.environ.get("VISUAL", "").strip() or os.environ.get("EDITOR", "").strip()
    for setting in [chosen] if chosen else _FALLBACKS:
        name, *options = [setting] if shutil.which(setting) else _words(setting)
        if program := shutil.which(name):
            return [program, *options]
    raise EngramError(f"{chosen or 'An editor'} was not found. Set $EDITOR to one that is installed.")


def _words(setting: str) -> list[str]:
    try:
        return [word.strip('"') for word in shlex.split(setting, posix=os.name != "nt")]
    except ValueError:
        return [setting]


def run_suspended(
    app: App[Any],
    command: Sequence[str],
    folder: Path | None = None,
    variables: Mapping[str, str] = os.environ,
) -> int:
    """Give a program the screen until it ends, and return its status."""
    try:
        with app.suspend():
            try:
                return run_attached(command, folder, variables)
            except EngramError as error:
                failure = error  # one that escaped here would leave the app suspended
    except SuspendNotSupported:
        failure = EngramError(f"This terminal cannot be handed over. Run: {shlex.join(command)}")
    raise failure
