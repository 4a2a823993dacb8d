"""Time the hooks that an agent waits for, as whole processes, in the largest project of a memory.

python benchmarks/hooks.py ENGRAM_HOME
"""

import json
import os
import statistics
import subprocess
import sys
import time
from pathlib import Path

from engram_store.home import Home
from engram_store.memory import Memory

RUNS = 21
PROMPT = "Let's use Redis for the job queue"


def run_once(event: str, home: Path, folder: str) -> tuple[float, float, int]:
    """Wall seconds, CPU seconds (0 on Windows), and the characters printed."""
    command = [sys.executable, "-m", "engram_tui", "hook", event, "--home", str(home)]
    request = json.dumps({"session_id": "benchmark", "cwd": folder, "prompt": PROMPT})
    before, start = os.times(), time.perf_counter()
    done = subprocess.run(command, input=request, capture_output=True, encoding="utf-8", check=True)
    wall, after = time.perf_counter() - start, os.times()
    cpu = after.children_user + after.children_system - before.children_user - before.children_system
    return wall, cpu, len(done.stdout)


def main(home: Path) -> None:
    with Memory(Home.at(home)) as memory:
        project = max(memory.library.projects(), key=lambda each: each.sessions)
        print(
            f"{len(memory.library.documents('session')):,} sessions, {project.sessions:,} in {project.name}"
        )
    print("hook           median   worst     CPU  characters")
    for event in ("session-start", "prompt", "stop"):
        _, *runs = (run_once(event, home, project.roots[0]) for _ in range(RUNS + 1))  # the first warms up
        wall, cpu, sizes = zip(*runs, strict=True)
        seconds = (statistics.median(wall), max(wall), statistics.mean(cpu))
        print(f"{event:13}", *(f"{each:5.3f} s" for each in seconds), f"{max(sizes):11,}")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
