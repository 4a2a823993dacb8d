"""Time engram on a history of Claude Code transcripts, beside other tools. Needs Unix.

python -m benchmarks.speed FOLDER [--rivals VENVS] [--runs 3]
python -m benchmarks.speed FOLDER --generate GIGABYTES
"""

import argparse
import json
import random
import re
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from statistics import median

from benchmarks.tools import ENGRAM, RIVALS, Box, Tool, installed
from tests.support.transcripts import Transcript

QUERIES = 9
QUESTIONS = 200

Figures = dict[str, float]

# Each row's unit, and the yardstick that it is also given in.
ROWS = {
    "Cold index": ("s", "parse"),
    "Peak memory": ("MB", ""),
    "On disk": ("MB", ""),
    "Nothing changed": ("s", "start"),
    "One more session": ("s", "parse"),
    "One search, whole process": ("s", "start"),
    "One recall, running process": ("s", "start"),
    "Peak memory, recalling": ("MB", ""),
}


def timed(work: Callable[[], object], runs: int) -> float:
    def once() -> float:
        began = time.perf_counter()
        work()
        return time.perf_counter() - began

    return median(once() for _ in range(runs))


def parse_all(files: list[Path]) -> None:
    for path in files:
        with path.open("rb") as lines:
            for line in lines:
                json.loads(line)


def yardsticks(files: list[Path], runs: int) -> Figures:
    bare_python = [sys.executable, "-S", "-c", "import json, sqlite3"]
    return {
        "parse": timed(lambda: parse_all(files), runs),
        "start": timed(lambda: subprocess.run(bare_python, check=True), 9),
    }


def sample_questions(files: list[Path]) -> list[str]:
    """Runs of plain words from what was said in the history."""
    said = re.compile(r'"(?:text|content)": ?"[^"]{0,200}?\b((?:[a-z]{2,12} ){7}[a-z]{4,12})\b')
    dice, found = random.Random(1), []
    for path in dice.sample(sorted(files), min(len(files), 4 * QUESTIONS)):
        with path.open(encoding="utf-8", errors="replace") as file:
            found += said.findall(file.read(100_000))[:3]
    if not found:
        raise SystemExit("These transcripts hold no prose to take queries from.")
    distinct = sorted(set(found))
    return dice.sample(distinct, min(len(distinct), QUESTIONS))


def measure(tool: Tool, box: Box, questions: list[str]) -> Figures:
    def index() -> float:
        return box.run(tool.index, AGENTSVIEW_NO_DAEMON="1").seconds

    def index_one_more() -> float:
        Transcript(box.projects).prompt("one more session").edit("a.py").save()
        return index()

    cold = box.run(tool.index, AGENTSVIEW_NO_DAEMON="1")
    figures = {
        "Cold index": cold.seconds,
        "Peak memory": cold.peak_megabytes,
        "On disk": box.megabytes_stored(),
    }
    figures["Nothing changed"] = median(index() for _ in range(3))
    figures["One more session"] = median(index_one_more() for _ in range(3))
    figures["One search, whole process"] = search_seconds(tool, box, questions)
    if tool is ENGRAM:
        batch = box.run("engram recall --batch --json", text="\n".join(questions))
        figures["One recall, running process"] = batch.seconds / len(questions)
        figures["Peak memory, recalling"] = batch.peak_megabytes
    return figures


def search_seconds(tool: Tool, box: Box, questions: list[str]) -> float:
    queries = [" ".join(sorted(question.split(), key=len)[-2:]) for question in questions[:QUERIES]]
    if tool.before_search:
        box.run(tool.before_search)
    try:
        return median(box.run(tool.search, query).seconds for query in queries)
    finally:
        if tool.after_search:
            box.run(tool.after_search)


def print_table(results: list[tuple[Tool, list[Figures]]], yardstick: Figures) -> None:
    def cell(row: str, runs: list[Figures]) -> str:
        if row not in runs[0]:
            return "–"
        value, (unit, per) = median(run[row] for run in runs), ROWS[row]
        return f"{value:.3g} {unit} ({value / yardstick[per]:.3g}× {per})" if per else f"{value:,.0f} {unit}"

    lines = [
        ["", *(f"{tool.name} {tool.version}".strip() for tool, _ in results)],
        ["---"] * (1 + len(results)),
        ["Indexes", *(tool.indexes for tool, _ in results)],
        *([row, *(cell(row, runs) for _, runs in results)] for row in ROWS),
    ]
    print("\n".join(f"| {' | '.join(line)} |" for line in lines))


def options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("folder", type=Path, help="laid out like ~/.claude/projects; only read")
    parser.add_argument("--generate", type=float, metavar="GIGABYTES", help="first fill a new folder")
    parser.add_argument("--rivals", type=Path, metavar="VENVS", help="install them here, and run them too")
    parser.add_argument("--runs", type=int, default=1, help="report the median of so many")
    given = parser.parse_args()
    if given.generate and given.folder.exists():
        parser.error(f"{given.folder} exists: name a new folder to generate into")
    return given


def main() -> None:
    given = options()
    if given.generate:
        from benchmarks.history import generate

        generate(given.folder, given.generate)
    if not (files := list(given.folder.rglob("*.jsonl"))):
        raise SystemExit(f"There are no transcripts in {given.folder}.")
    tools = [(ENGRAM, Path(sys.executable).parent)]
    tools += [(rival, installed(rival, given.rivals.resolve())) for rival in RIVALS if given.rivals]
    yardstick, questions = yardsticks(files, given.runs), sample_questions(files)
    results: list[tuple[Tool, list[Figures]]] = [(tool, []) for tool, _ in tools]
    for _ in range(given.runs):
        for (tool, commands), (_, runs) in zip(tools, results, strict=True):
            with tempfile.TemporaryDirectory() as home:
                runs.append(measure(tool, Box(Path(home), given.folder, tool, commands), questions))
    size = sum(path.stat().st_size for path in files) / 1e9
    print(f"{size:.2f} GB; parse {yardstick['parse']:.1f} s; start {yardstick['start'] * 1000:.0f} ms\n")
    print_table(results, yardstick)


if __name__ == "__main__":
    main()
