"""How often recall finds the right document and passage, and how often `ask` answers rightly.

python benchmarks/quality.py labelled FILE...  # *.jsonl questions, against the memory in ENGRAM_HOME
python benchmarks/quality.py two-wiki FILE     # 2WikiMultihopQA, in a memory made for the run
"""

import json
import lzma
import os
import subprocess
import sys
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from itertools import starmap
from pathlib import Path
from statistics import mean
from tempfile import TemporaryDirectory
from typing import get_args

import typer
from msgspec import Struct
from msgspec.json import decode

from engram_store.home import Home
from engram_store.memory import Memory
from engram_store.model.records import Document, Scope
from engram_store.recall.recall import RankingStage
from engram_store.recall.results import Certainty, Recalled

TOP = 5
ANSWER_LENGTH, EVIDENCE_LENGTH = 900, 12_000  # characters that are judged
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
    facts: list[list[str]] = []  # a right answer holds one lower-case wording of each


@app.command()
def labelled(files: list[Path], misses: bool = False) -> None:
    """Report on the questions of all the files together. With --misses, also list what goes wrong."""
    questions = [each for path in files for each in read_labelled(path)]
    with Memory() as memory:
        report(memory, ", ".join(path.name for path in files), questions, misses, answers=True)


@app.command()
def two_wiki(file: Path) -> None:
    """The file is xz-packed JSON: `passages` as [title, text], and `questions` whose `gold` are positions."""
    data = json.loads(lzma.decompress(file.read_bytes()))
    questions = [
        Labelled("hop", each["question"], [[f"{number}.md"] for number in each["gold"]])
        for each in data["questions"]
    ]
    with memory_of(f"# {title}\n\n{text}\n" for title, text in data["passages"]) as memory:
        report(memory, "2Wiki", questions, misses=False, answers=False)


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


def report(memory: Memory, name: str, questions: list[Labelled], misses: bool, answers: bool) -> None:
    meaning = ", with recall by meaning" if memory.semantic.enabled else ""
    print(f"\n{name}: {len(questions)} questions{meaning}.")
    if answerable := [each for each in questions if each.gold]:
        report_recall(memory, answerable, misses)
    if answers:
        report_answers(memory, questions, misses)


def report_recall(memory: Memory, questions: list[Labelled], misses: bool) -> None:
    kinds = sorted({each.kind for each in questions})
    columns = ["all", *kinds, "In the top ten", "In the evidence"]
    print(f"\nR@{TOP} / first hit right, then where the facts are, in percent.\n")
    print(row(["", *columns]), row(["---"] * (len(columns) + 1)), sep="\n")
    for stage, label in LABELS.items():
        recalled = [(each, memory.recall(each.question, Scope(), 50, stage)) for each in questions]
        by_kind = defaultdict(list)
        for question, result in recalled:
            marks = share_found(question, result, TOP), share_found(question, result, 1) > 0
            by_kind["all"].append(marks)
            by_kind[question.kind].append(marks)
        cells = [" / ".join(map(percent, zip(*by_kind[kind], strict=True))) for kind in ["all", *kinds]]
        with_facts = [pair for pair in recalled if pair[0].facts]
        cells += [percent(starmap(judge, with_facts)) for judge in (is_in_top_ten, is_in_evidence)]
        print(row([label, *cells]))
    for question, result in recalled if misses else ():
        if share_found(question, result, TOP) < 1:
            print(f"document missed ({question.kind}): {question.question}")


def report_answers(memory: Memory, questions: list[Labelled], misses: bool) -> None:
    answers = [(each, memory.chat.inquiry(each.question, Scope()).answer()) for each in questions]
    right = [
        (each, holds_facts(each, answer.reply.text[:ANSWER_LENGTH])) for each, answer in answers if each.facts
    ]
    print(f"\nAnswers right: {sum(mark for _, mark in right)} of {len(right)}.")
    for label, is_answerable in (("Answerable", True), ("Never came up", False)):
        counts = Counter(answer.certainty for each, answer in answers if bool(each.gold) == is_answerable)
        print(f"{label}:", ", ".join(f"{counts[each]} {each}" for each in get_args(Certainty)))
    for question, mark in right if misses else ():
        if not mark:
            print(f"answer missed ({question.kind}): {question.question}")


def holds_facts(question: Labelled, text: str) -> bool:
    text = " ".join(text.lower().split())
    return all(any(wording in text for wording in fact) for fact in question.facts)


def is_in_top_ten(question: Labelled, recalled: Recalled) -> bool:
    """Only the passages of a wanted document count."""
    names = [name for group in question.gold for name in group]
    wanted = (hit for hit in recalled.hits[:10] if any(goes_by(hit.document, name) for name in names))
    return holds_facts(question, "\n".join(hit.passage.text for hit in wanted))


def is_in_evidence(question: Labelled, recalled: Recalled) -> bool:
    return holds_facts(question, "\n".join(hit.passage.text for hit in recalled.hits)[:EVIDENCE_LENGTH])


def share_found(question: Labelled, answer: Recalled, count: int) -> float:
    top = list(dict.fromkeys(hit.document for hit in answer.hits))[:count]
    return mean(any(goes_by(each, name) for each in top for name in group) for group in question.gold)


def goes_by(document: Document, name: str) -> bool:
    return document.id == name or (
        document.kind == "note" and Path(document.path).as_posix().endswith(f"/{name}")
    )


def percent(marks: Iterable[float]) -> str:
    values = list(marks)
    return f"{100 * mean(values):.1f}" if values else "-"


def row(cells: Iterable[str]) -> str:
    return f"| {' | '.join(cells)} |"


if __name__ == "__main__":
    app()
