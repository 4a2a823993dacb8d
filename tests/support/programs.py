"""Stand-ins for the programs that engram starts: agents, editors, clipboard tools."""

import json
import os
import sys
from contextlib import nullcontext

SCRIPT = """\
import json, os, sys
with open({log!r}, "a", encoding="utf-8") as log:
    print(json.dumps({{"arguments": sys.argv[1:], "folder": os.getcwd()}}), file=log)
{then}
"""


class Programs:
    """Nothing else is on the PATH, so no real one can be started."""

    def __init__(self, folder, monkeypatch):
        self.folder = folder
        self._log = folder / "calls.jsonl"
        folder.mkdir()
        self._log.touch()
        monkeypatch.setenv("PATH", str(folder))
        monkeypatch.setattr("textual.app.App.suspend", lambda app: nullcontext())  # Pilot has no terminal

    def install(self, name, then=""):
        script = self.folder / f"{name}.py"
        script.write_text(SCRIPT.format(log=str(self._log), then=then), encoding="utf-8")
        if os.name == "nt":
            (self.folder / f"{name}.cmd").write_text(f'@"{sys.executable}" "{script}" %*', encoding="utf-8")
        else:
            launcher = self.folder / name
            launcher.write_text(f'#!/bin/sh\nexec "{sys.executable}" "{script}" "$@"\n', encoding="utf-8")
            launcher.chmod(0o755)

    @property
    def calls(self):
        return [json.loads(line) for line in self._log.read_text(encoding="utf-8").splitlines()]
