"""Stand-ins for the programs that engram starts: agents, editors, clipboard tools."""

import json
import os
import shutil
import sys
from contextlib import nullcontext

from engram_store.sources.agents import AGENTS

SCRIPT = """\
import json, os, sys
with open({log!r}, "a", encoding="utf-8") as log:
    print(json.dumps({{"arguments": sys.argv[1:], "folder": os.getcwd()}}), file=log)
{then}
"""


def without_agents(spare):
    """The PATH less each folder that holds an agent. If git or a shell is in one, it is linked in `spare`."""
    agents = [agent.resume_command[0] for agent in AGENTS if agent.resume_command]
    kept = [each for each in os.get_exec_path() if not any(shutil.which(name, path=each) for name in agents)]
    path = os.pathsep.join([*kept, str(spare)])
    for name in ("git", "sh", "bash", "env"):
        if (program := shutil.which(name)) and not shutil.which(name, path=path):
            (spare / name).symlink_to(program)
    return path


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
