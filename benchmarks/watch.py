"""Append turns to one session under a watcher: how soon each is found, and what grows. Needs Linux.

ENGRAM_HOME=... HOME=... python -m benchmarks.watch [APPENDS]

It adds a session to that memory and to that home's Claude Code folder, so give it scratch ones.
"""

import json
import os
import re
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path
from statistics import median

from benchmarks.history import Author
from engram_store.memory import Memory
from tests.support.transcripts import Transcript

REPORTS = 5
PAUSE_SECONDS = 0.2
IDLE_SECONDS = 10


def megabytes_resident(pid: int) -> float:
    return int(re.findall(r"VmRSS:\s+(\d+)", Path(f"/proc/{pid}/status").read_text())[0]) / 1024


def cpu_seconds(pid: int) -> float:
    user, system = Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()[11:13]
    return (int(user) + int(system)) / os.sysconf("SC_CLK_TCK")


def megabytes_stored(folder: Path) -> float:
    size = 0
    for path in folder.rglob("*"):
        with suppress(FileNotFoundError):
            size += path.stat().st_size if "building" not in path.parts else 0
    return size / 1e6


def seconds_until_found(memory: Memory, session: Transcript, author: Author, marker: str) -> float:
    session.records.clear()
    session.prompt(f"{author.prose(2)} {marker}").edit("src/app.py", author.code(4)).reply(author.prose(4))
    with session.path.open("ab") as file:
        file.write(session.encoded())
    began = time.perf_counter()
    state = ""
    while state == (state := memory.library.state) or memory.search(marker).match != "exact":
        time.sleep(0.01)
    return time.perf_counter() - began


def soak(memory: Memory, watcher: int, appends: int) -> None:
    session, author = Transcript(Path.home() / ".claude" / "projects").prompt("A long day").save(), Author(0)
    print("| Appends | Found after, median | Slowest | Memory, median | Largest | On disk |")
    print("|---" * 6 + "|")
    waits, sizes = [], []
    for count in range(1, appends + 1):
        waits.append(seconds_until_found(memory, session, author, f"m{session.id[:8]}n{count}x"))
        sizes.append(megabytes_resident(watcher))
        time.sleep(PAUSE_SECONDS)
        if count % max(appends // REPORTS, 1) == 0:
            stored = megabytes_stored(memory.home.data)
            cells = [f"{count:,}", f"{median(waits):.2f} s", f"{max(waits):.2f} s"]
            cells += [f"{each:,.0f} MB" for each in (median(sizes), max(sizes), stored)]
            print(f"| {' | '.join(cells)} |", flush=True)
            waits, sizes = [], []


def main() -> None:
    if "ENGRAM_HOME" not in os.environ:
        raise SystemExit(__doc__)
    command = [sys.executable, "-m", "engram_tui", "watch", "--json"]
    with Memory() as memory, (memory.home.data / "watch.log").open("w+") as log:
        memory.ingest.run()
        watcher = subprocess.Popen(command, stdout=log)
        try:
            while not any(json.loads(line).get("state") for line in Path(log.name).read_text().splitlines()):
                time.sleep(0.1)
            soak(memory, watcher.pid, int(sys.argv[1]) if sys.argv[1:] else 1000)
            memory.ingest.publish()  # or the watcher would, at some point of its idle time
            before = cpu_seconds(watcher.pid)
            time.sleep(IDLE_SECONDS)
            print(f"\nIdle: {(cpu_seconds(watcher.pid) - before) / IDLE_SECONDS:.1%} of a core")
        finally:
            watcher.terminate()
            watcher.wait()


if __name__ == "__main__":
    main()
