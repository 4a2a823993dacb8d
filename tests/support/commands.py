"""Run engram's commands, in this process for speed or in their own where that is the point."""

import io
import json
import os
import subprocess
import sys
import time
from pathlib import Path
from typing import NamedTuple

from engram_tui.cli import run

COMMAND = [sys.executable, "-m", "engram_tui"]


class Done(NamedTuple):
    status: int
    out: str
    err: str


class Commands:
    def __init__(self, capsys, monkeypatch):
        self._capsys = capsys
        self._monkeypatch = monkeypatch

    def __call__(self, *arguments, stdin="", ok=True):
        self._monkeypatch.setattr(
            sys, "stdin", io.TextIOWrapper(io.BytesIO(stdin.encode()), encoding="utf-8")
        )
        self._capsys.readouterr()
        done = Done(run([str(each) for each in arguments]), *self._capsys.readouterr())
        assert (done.status == 0) == ok, done
        return done

    def json(self, *arguments, **options):
        return json.loads(self(*arguments, "--json", **options).out)

    def refusal(self, *arguments, **options):
        """The one line that a mistake gets."""
        [line] = self(*arguments, ok=False, **options).err.splitlines()
        return line


def start(*arguments, **options):
    streams = {"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    return subprocess.Popen([*COMMAND, *map(str, arguments)], **streams | options)


def eventually(condition, seconds=60):
    """Wait for another process to bring something about."""
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.02)


def files_holding(text):
    """The files in engram's own folder that have this text among their bytes."""
    files = (path for path in Path(os.environ["ENGRAM_HOME"]).rglob("*") if path.is_file())
    return [path.name for path in files if text.lower().encode() in path.read_bytes().lower()]
