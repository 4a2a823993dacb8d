"""The tools that are compared, and a scratch home in which to run one."""

import os
import shutil
import subprocess
import sys
import time
import venv
from pathlib import Path

from msgspec import Struct


class Tool(Struct, frozen=True):
    name: str
    indexes: str
    index: str  # command lines; `search` takes the query last
    search: str
    version: str = ""
    environment: dict[str, str] = {}
    before_search: str = ""
    after_search: str = ""


ENGRAM = Tool(
    "engram",
    "messages, commands, paths, edits, excerpts of output; redacts; builds a graph",
    "engram ingest",
    "engram search --json",
)
RIVALS = (
    Tool("fast-resume", "messages", "fr --list --limit 1", "fr --json --limit 10", "2.14.0"),
    Tool("agsearch", "messages, tool output", "agsearch -n anything", "agsearch -n", "0.2.0"),
    Tool(
        "agentsview",
        "messages, commands, paths, tool output",
        "agentsview sync",
        "agentsview session search --json --fts",
        "0.46.1",
        {"AGENTSVIEW_TELEMETRY_ENABLED": "0", "AGENTSVIEW_DISABLE_UPDATE_CHECK": "1"},
        "agentsview daemon start",
        "agentsview daemon stop",
    ),
)


def installed(rival: Tool, folder: Path) -> Path:
    """The rival's commands, in a venv of its own."""
    commands = folder / rival.name / "bin"
    if not (commands / rival.index.split()[0]).exists():
        venv.create(commands.parent, with_pip=True)
        subprocess.run([commands / "pip", "install", "--quiet", f"{rival.name}=={rival.version}"], check=True)
    return commands


class Run(Struct, frozen=True):
    seconds: float
    peak_megabytes: float  # of the largest process


class Box:
    """A home with nothing but the transcripts, and an environment with nothing of the caller's."""

    def __init__(self, home: Path, transcripts: Path, tool: Tool, commands: Path) -> None:
        self.home = home
        self.projects = home / ".claude" / "projects"
        if not self.projects.exists():
            shutil.copytree(transcripts, self.projects, copy_function=_link_or_copy)
        self.environment = tool.environment | {
            "HOME": str(home),
            "ENGRAM_HOME": str(home / "engram"),
            "PATH": f"{commands}:{os.defpath}",
            "LANG": "C.UTF-8",
        }

    def run(self, command: str, *arguments: str, text: str = "", **environment: str) -> Run:
        given, said = self.home / "stdin", self.home / "stderr"
        given.write_text(text, encoding="utf-8")
        with given.open() as stdin, said.open("w") as stderr:
            began = time.perf_counter()
            process = subprocess.Popen(
                [*command.split(), *arguments],
                cwd=self.home,
                env=self.environment | environment,
                stdin=stdin,
                stdout=subprocess.DEVNULL,
                stderr=stderr,
            )
            _, status, usage = os.wait4(process.pid, 0)
            seconds, process.returncode = time.perf_counter() - began, os.waitstatus_to_exitcode(status)
        if process.returncode:
            raise SystemExit(f"`{command}` failed: {said.read_text(encoding='utf-8')}")
        return Run(seconds, usage.ru_maxrss / (1 << 20 if sys.platform == "darwin" else 1 << 10))

    def megabytes_stored(self) -> float:
        files = (
            path for path in self.home.rglob("*") if path.is_file() and self.projects not in path.parents
        )
        return sum(path.stat().st_size for path in files) / 1e6


def _link_or_copy(source: str, target: str) -> None:
    try:
        os.link(source, target)
    except OSError:
        shutil.copy2(source, target)
