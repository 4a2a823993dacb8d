"""How often recall finds the right document, for each stage of its recipe.

python benchmarks/quality.py labelled FOLDER   # *.jsonl questions, against the memory in ENGRAM_HOME
python benchmarks/quality.py two-wiki FILE     # 2WikiMultihopQA, in a memory made for the run
"""

import json
import lzma
import os
import subprocess
import sys
from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from statistics import mean
from tempfile import TemporaryDirectory

import typer
from msgspec import Struct
from msgspec.json import decode

from engram_store.home import Home
from engram_store.memory import Memory
from engram_store.model.records import Document, Scope
from engram_store.recall.recall import RankingStage
from engram_store.recall.results import Recalled

TOP = 5
LABELS = {
    RankingStage.BM25: "BM25 alone",
    RankingStage.CONTEXT: "+ context (no walk)",
    RankingStage.WALK: "+ walk (full)",
}

app = typer.Typer(add_completion=False)


class Labelled(Struct):
    """Any one document of a group satisfies it: a session by its id, a note by the end of its path."""

    kind: str
    question: str
    gold: list[list[str]]  # empty for a subject that never came up


@app.command()
def labelled(folder: Path, misses: bool = False) -> None:
    """Report on each file of questions. With --misses, also list what the full recipe gets wrong."""
    with Memory() as memory:
        for path in sorted(folder.rglob("*.jsonl")) if folder.is_dir() else [folder]:
            report(memory, path.name, read_labelled(path), misses)


@app.command()
def two_wiki(file: Path) -> None:
    """The file is xz-packed JSON: `passages` as [title, text], and `questions` whose `gold` are positions."""
    data = json.loads(lzma.decompress(file.read_bytes()))
    questions = [
        Labelled("hop", each["question"], [[f"{number}.md"] for number in each["gold"]])
        for each in data["questions"]
    ]
    with memory_of(f"# {title}\n\n{text}\n" for title, text in data["passages"]) as memory:
        report(memory, "2Wiki", questions, misses=False)


def read_labelled(path: Path) -> list[Labelled]:
    return [decode(line, type=Labelled) for line in path.read_bytes().splitlines() if line]


@contextmanager
def memory_of(texts: Iterable[str]) -> Iterator[Memory]:
    """A passing memory of notes named 0.md, 1.md and so on."""
    with TemporaryDirectory() as scratch:
        notes, home = Path(scratch, "notes"), Path(scratch, "engram")
        notes.mkdir()
        for number, text in enumerate(texts):
            (notes / f"{number}.md").write_text(text, encoding="utf-8")
        command = [sys.executable, "-m", "engram_tui", "ingest", str(notes)]
        subprocess.run(command, env=os.environ | {"ENGRAM_HOME": str(home)}, check=True, stdout=sys.stderr)
        with Memory(Home.at(home)) as memory:
            yield memory


def report(memory: Memory, name: str, questions: list[Labelled], misses: bool) -> None:
    kinds = sorted({each.kind for each in questions if each.gold})
    columns = ["all", *kinds]
    meaning = ", with recall by meaning" if memory.semantic.enabled else ""
    print(f"\n{name}: {len(questions)} questions{meaning}. R@{TOP} / first hit right, in percent.\n")
    if kinds:
        print(row(["", *columns]), row(["---"] * (len(columns) + 1)), sep="\n")
    for stage in LABELS if kinds else [RankingStage.WALK]:
        answers = [(each, memory.recall(each.question, Scope(), 50, stage)) for each in questions]
        by_kind = defaultdict(list)
        for question, answer in answers:
            if question.gold:
                marks = share_found(question, answer, TOP), share_found(question, answer, 1) > 0
                by_kind["all"].append(marks)
                by_kind[question.kind].append(marks)
        cells = (" / ".join(map(percent, zip(*by_kind[kind], strict=True))) for kind in columns)
        if kinds:
            print(row([LABELS[stage], *cells]))
    report_found(answers)
    for question, answer in answers if misses else ():
        if answer.found != bool(question.gold) or (question.gold and share_found(question, answer, TOP) < 1):
            print(f"missed ({question.kind}, found: {answer.found}): {question.question}")


def report_found(answers: list[tuple[Labelled, Recalled]]) -> None:
    refused = [not answer.found for question, answer in answers if not question.gold]
    kept = [answer.found for question, answer in answers if question.gold]
    print(f"\nAbsent refused: {sum(refused)} of {len(refused)}. Answerable kept: {sum(kept)} of {len(kept)}.")


def share_found(question: Labelled, answer: Recalled, count: int) -> float:
    top = list(dict.fromkeys(hit.document for hit in answer.hits))[:count]
    return mean(any(goes_by(each, name) for each in top for name in group) for group in question.gold)


def goes_by(document: Document, name: str) -> bool:
    return document.id == name or (
        document.kind == "note" and Path(document.path).as_posix().endswith(f"/{name}")
    )


def percent(marks: Iterable[float]) -> str:
    return f"{100 * mean(marks):.1f}"


def row(cells: Iterable[str]) -> str:
    return f"| {' | '.join(cells)} |"


if __name__ == "__main__":
    app()
