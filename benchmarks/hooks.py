"""Time the hooks that an agent waits for, as whole processes, in the largest project of a memory.

python benchmarks/hooks.py ENGRAM_HOME

The hooks run in a throw-away home that links to the archive and has every switch on.
"""

import json
import os
import statistics
import subprocess
import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory

from engram_store.home import Home
from engram_store.memory import Memory
from engram_tui.agents.journal import fault_log
from engram_tui.agents.setup.launcher import launcher

RUNS = 21
PROMPT = "Let's use Redis for the job queue"
SWITCHES = "[hooks]\nprompt = true\nstop = true\n"


def run_once(event: str, home: Home, folder: str) -> tuple[float, float, int]:
    """Wall seconds, CPU seconds (0 on Windows), and the characters printed."""
    command = [*launcher(), "hook", event, "--home", str(home.data)]
    request = json.dumps({"session_id": str(time.time()), "cwd": folder, "prompt": PROMPT})
    before, start = os.times(), time.perf_counter()
    done = subprocess.run(command, input=request, capture_output=True, encoding="utf-8", check=True)
    wall, after = time.perf_counter() - start, os.times()
    cpu = after.children_user + after.children_system - before.children_user - before.children_system
    return wall, cpu, len(done.stdout)


def largest_project(home: Home) -> str:
    """Its folder."""
    with Memory(home) as memory:
        project = max(memory.library.projects(), key=lambda each: each.sessions, default=None)
        print(f"{len(memory.library.documents('session')):,} sessions")
    if project:
        print(f"{project.sessions:,} of them in {project.name}")
    return project.roots[0] if project else str(Path.cwd())


def time_hooks(home: Home, folder: str) -> None:
    print("hook           median   worst     CPU  characters")
    for event in ("session-start", "prompt", "stop"):
        _, *runs = (run_once(event, home, folder) for _ in range(RUNS + 1))  # the first warms up
        wall, cpu, sizes = zip(*runs, strict=True)
        seconds = (statistics.median(wall), max(wall), statistics.mean(cpu))
        print(f"{event:13}", *(f"{each:5.3f} s" for each in seconds), f"{max(sizes):11,}")


def main(home: Home) -> None:
    if not home.archive.is_file():
        sys.exit(f"There is no archive in {home.data}. Name the ENGRAM_HOME of an ingest.")
    folder = largest_project(home)
    with TemporaryDirectory() as scratch:
        twin = Home.at(Path(scratch))
        twin.archive.symlink_to(home.archive)
        twin.config.write_text(SWITCHES, "utf-8")
        time_hooks(twin, folder)
        if faults := fault_log(twin).lines():
            sys.exit(f"A hook failed, so these times mean nothing: {faults[-1]}")


if __name__ == "__main__":
    main(Home.at(Path(sys.argv[1])) if sys.argv[1:] else Home.locate())
