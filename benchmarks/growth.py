"""What everyday work costs on a history, and how that grows on a larger one. Needs Unix.

python -m benchmarks.growth FOLDER WORK [--copies 9 99] [--runs 3]
"""

import argparse
import gc
import itertools
import json
import re
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from statistics import median

from benchmarks.history import Author, multiply
from benchmarks.speed import Figures, sample_questions, yardsticks
from benchmarks.tools import ENGRAM, Box, Run
from engram_store.home import Home
from engram_store.memory import Memory
from tests.support.transcripts import Transcript

REPEATS = 5
APPENDS, LONG_SESSION = 30, 1000

# Each row's unit, and the yardstick that it is also given in.
ROWS = {
    "Cold ingest": ("s", "parse"),
    "Its peak memory": ("MB", ""),
    "One more session": ("s", "start"),
    "One more session with a decision": ("s", "start"),
    "One more note": ("s", "start"),
    "`ask`": ("s", "start"),
    "`stats`": ("s", "start"),
    "`search --limit 5`": ("s", "start"),
    "`log`": ("s", "start"),
    "`todo`": ("s", "start"),
    "`why`": ("s", "start"),
    "Filled overview": ("s", ""),
    "Keystroke to results, 95th percentile": ("s", ""),
    "Memory of a process that recalls": ("MB", ""),
}


def measure(history: Path, home: Path, runs: int) -> Figures:
    """The home is kept, so that a later measurement can do without a cold ingest."""
    files = list(history.rglob("*.jsonl"))
    runs = runs if home.exists() else max(runs, 1)
    figures = yardsticks(files if runs else [], max(runs, 1))
    if colds := [cold_ingest(history, home) for _ in range(runs)]:
        figures["Cold ingest"] = median(each.seconds for each in colds)
        figures["Its peak memory"] = median(each.peak_megabytes for each in colds)
    box = engram_box(history, home)
    box.run("engram ingest")  # after a change to engram, this derives again what it has to
    figures["GB"] = sum(path.stat().st_size for path in files) / 1e9
    return figures | everyday(box, sample_questions(files)) | in_the_app(box)


def engram_box(history: Path, home: Path) -> Box:
    return Box(home, history, ENGRAM, Path(sys.executable).parent)


def cold_ingest(history: Path, home: Path) -> Run:
    shutil.rmtree(home, ignore_errors=True)
    return engram_box(history, home).run("engram ingest")


def busiest_project(box: Box) -> str:
    """Its folder. A session costs most there, since a project's decisions are linked together."""
    command = ["engram", "projects", "--json"]
    printed = subprocess.run(command, env=box.environment, stdout=subprocess.PIPE, check=True).stdout
    return str(max(json.loads(printed)["projects"], key=lambda project: project["sessions"])["roots"][0])


def everyday(box: Box, questions: list[str]) -> Figures:
    """Whole processes, as a person waits for them."""
    numbers, asked = itertools.count(int(time.time())), itertools.cycle(questions)

    busiest = busiest_project(box)

    def one_more_session(prompt: str = "one more session") -> Run:
        session = Transcript(box.projects, busiest)
        session.prompt(f"{prompt}, {next(numbers)}").edit("a.py").commit("Mend a").save()
        return box.run("engram ingest")

    def one_more_note() -> Run:
        note = box.home / f"note-{next(numbers)}.md"
        note.write_text("# Relay design\n\nThe `OrderRelay` streams each order.\n", encoding="utf-8")
        return box.run("engram ingest", str(note))

    work: dict[str, Callable[[], Run]] = {
        "One more session": one_more_session,
        "One more session with a decision": lambda: one_more_session("Use SQLite instead of Redis"),
        "One more note": one_more_note,
        "`ask`": lambda: box.run("engram ask --json", next(asked)),
        "`stats`": lambda: box.run("engram stats --json"),
        "`search --limit 5`": lambda: box.run("engram search --json --limit 5", "race condition"),
        "`log`": lambda: box.run("engram log --json"),
        "`todo`": lambda: box.run("engram todo --json"),
        "`why`": lambda: box.run("engram why --json 4f2a9c1"),  # the hash that `Transcript.commit` prints
    }
    figures = {name: median(each().seconds for _ in range(REPEATS)) for name, each in work.items()}
    recalling = box.run("engram recall --batch --json", text="\n".join(questions[:20]))
    return figures | {"Memory of a process that recalls": recalling.peak_megabytes}


def in_the_app(box: Box) -> Figures:
    box.run("engram config set app.watch false")
    command = [sys.executable, "-m", "benchmarks.app", "start", "typing"]
    printed = subprocess.run(
        command, env=box.environment, stdout=subprocess.PIPE, text=True, check=True
    ).stdout
    [overview] = re.findall(r"filled overview +median +(\d+)", printed)
    [keystroke] = re.findall(r"keystroke to results.*p95 +(\d+)", printed)
    return {
        "Filled overview": int(overview) / 1000,
        "Keystroke to results, 95th percentile": int(keystroke) / 1000,
    }


def append_seconds(turns: int, work: Path) -> float:
    """The CPU time that a watcher takes to store one more turn of a session that has so many."""
    with tempfile.TemporaryDirectory(dir=work) as folder, Memory(Home.at(Path(folder, "home"))) as memory:
        session, author, seconds = Transcript(Path(folder, "projects")), Author(0), []

        def add_turn() -> None:
            session.prompt(author.prose(2)).edit("src/app.py", author.code(4)).reply(author.prose(4))

        for _ in range(turns):
            add_turn()
        memory.ingest.run([session.save().path])
        for _ in range(APPENDS):
            session.records.clear()
            add_turn()
            with session.path.open("ab") as file:
                file.write(session.encoded())
            began = time.process_time()
            memory.ingest.refresh([session.path], publish=False)
            seconds.append(time.process_time() - began)
    return median(seconds)


def print_table(columns: list[Figures]) -> None:
    def cell(row: str, figures: Figures) -> str:
        value, (unit, per) = figures[row], ROWS[row]
        return f"{value:.3g} {unit}" + (f" ({value / figures[per]:.3g}× {per})" if per else "")

    def heading(figures: Figures) -> str:
        parse = f"parse {figures['parse']:.1f} s, " if "Cold ingest" in figures else ""
        return f"{figures['GB']:.1f} GB ({parse}start {figures['start'] * 1000:.0f} ms)"

    lines = [["", *map(heading, columns), "Growth"], ["---"] * (2 + len(columns))]
    for row in ROWS:
        if any(row not in each for each in columns):
            continue
        lines.append(
            [row, *(cell(row, each) for each in columns), f"{columns[-1][row] / columns[0][row]:.1f}×"]
        )
    print("\n".join(f"| {' | '.join(line)} |" for line in lines))


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("folder", type=Path, help="laid out like ~/.claude/projects; only read")
    parser.add_argument("work", type=Path, help="where the copies and their homes are kept for the next run")
    parser.add_argument("--copies", type=int, nargs="+", default=[1, 9], help="a column for each")
    parser.add_argument(
        "--runs", type=int, default=0, help="time so many cold ingests, instead of reusing a home"
    )
    given = parser.parse_args()
    if not any(given.folder.rglob("*.jsonl")):
        parser.error(f"there are no transcripts in {given.folder}")
    work, columns = given.work.resolve(), []
    for copies in given.copies:
        history = work / f"history-{copies}"
        if not history.exists():
            multiply(given.folder, unfinished := history.with_suffix(".unfinished"), copies)
            unfinished.rename(history)
        columns.append(measure(history, work / f"home-{copies}", given.runs))
    print_table(columns)
    gc.set_threshold(500_000)  # as the `engram` command, and so a watcher, does
    first, late = append_seconds(1, work), append_seconds(LONG_SESSION, work)
    print(f"\nThe first appends take {first * 1000:.0f} ms of CPU; the thousandth {late / first:.1f}× that.")


if __name__ == "__main__":
    main()
