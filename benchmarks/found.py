"""Fit the weights by which recall decides `found`, and cross-validate them, leaving out one file at a time.

python benchmarks/found.py benchmarks/questions/fitted/*.jsonl   # against the memory in ENGRAM_HOME

Copy the weights that it prints into store/engram_store/recall/verdict.py.
"""

import random
from collections.abc import Callable, Iterable, Iterator
from contextlib import closing
from datetime import date
from itertools import product
from pathlib import Path

import numpy as np
import typer
from msgspec import Struct
from msgspec.json import decode
from quality import Labelled, goes_by, memory_of, read_labelled, row

from engram_store.archive import Archive
from engram_store.library.documents import Library
from engram_store.memory import Memory
from engram_store.model.records import Document
from engram_store.recall.arrays import Flags, Floats
from engram_store.recall.bm25 import Terms
from engram_store.recall.corpus import Outlines
from engram_store.recall.question import read_question
from engram_store.recall.reading import Reading
from engram_store.recall.verdict import Signs, examine

TINY = Path(__file__).parent / "questions" / "fitted" / "tiny.json"
LEAST_REFUSED, LEAST_KEPT = 0.80, 0.85
WHOLE = "whole memory"
SMALL_MEMORY_WEIGHT = 0.2
RIDGE = 1.0
NEWTON_STEPS = 12


class Note(Struct):
    text: str
    answered: list[str]
    unanswered: list[str]


class Case(Struct):
    fold: int
    memory: str
    answerable: bool
    signs: bool | Signs


def main(files: list[Path]) -> None:
    if len(files) == 1:
        raise typer.BadParameter("cross-validation needs two files or more")
    sets, chance = [read_labelled(path) for path in files], random.Random(0)
    with Memory() as memory, closing(Archive(memory.home)) as archive:
        cases = [*corpus_cases(archive, sets, chance), *tiny_cases(len(sets), chance)]
    folds, memories, answerable = (
        np.array([getattr(case, field) for case in cases]) for field in ("fold", "memory", "answerable")
    )
    found = np.zeros(len(cases), bool)
    for fold in range(len(sets)):
        weights = fit([case for case in cases if case.fold != fold])
        found[folds == fold] = odds([case for case in cases if case.fold == fold], weights) > 0
    groups = {path.name: (memories == WHOLE) & (folds == fold) for fold, path in enumerate(files)}
    groups |= {name: memories == name for name in dict.fromkeys(memories)}
    print(row(["Left out of the fit", "Absent refused", "Answerable kept"]), row(["---"] * 3), sep="\n")
    for name, chosen in groups.items():
        print(row([name, tally(~found[chosen & ~answerable]), tally(found[chosen & answerable])]))
    print("\nFitted on all:", {sign: round(weight, 2) for sign, weight in fit(cases).items()})


def corpus_cases(archive: Archive, sets: list[list[Labelled]], chance: random.Random) -> Iterator[Case]:
    """Each question is asked of the whole memory, and of its answer among a few other documents."""
    documents = sorted(Library(archive).by_number().values(), key=lambda each: (each.started, each.title))
    outlines = Outlines(archive)
    whole = examiner(archive, outlines, documents)
    for fold, questions in enumerate(sets):
        for each in questions:
            groups = [
                [one for one in documents for name in group if goes_by(one, name)] for group in each.gold
            ]
            if not all(groups):
                raise typer.BadParameter(f"this memory lacks the answer to: {each.question}")
            yield Case(fold, WHOLE, bool(groups), whole(each.question))
            for count in (3, 25):
                answers = [group[0] for group in groups]
                part = examiner(
                    archive, outlines, {*answers, *chance.sample(documents, count - len(answers))}
                )
                yield Case(fold, f"{count} documents", bool(groups), part(each.question))


def tiny_cases(folds: int, chance: random.Random) -> Iterator[Case]:
    """Notes of a line or two, alone and among others. What a note left out would answer is absent too."""
    notes = decode(TINY.read_bytes(), type=list[Note])
    with memory_of(note.text for note in notes) as memory, closing(Archive(memory.home)) as archive:
        documents = {int(Path(each.path).stem): each for each in Library(archive).by_number().values()}
        outlines = Outlines(archive)
        for count, (number, note) in product((1, 3, 10), enumerate(notes)):
            left_out, *others = chance.sample(sorted(documents.keys() - {number}), count)
            ask = examiner(archive, outlines, [documents[each] for each in (number, *others)])
            for question in (*note.answered, *note.unanswered, notes[left_out].answered[0]):
                yield Case(number % folds, "1 to 10 short notes", question in note.answered, ask(question))


def examiner(
    archive: Archive, outlines: Outlines, documents: Iterable[Document]
) -> Callable[[str], bool | Signs]:
    corpus = outlines.corpus(documents)
    terms = Terms(archive, corpus)

    def ask(question: str) -> bool | Signs:
        reading = Reading(read_question(question, date.today()), corpus, terms, with_synonyms=True)
        return examine(reading, reading.scores())

    return ask


def fit(cases: list[Case]) -> Signs:
    """A ridge logistic regression. The prior is then moved to where both bars are cleared by the most."""
    weighed = [(case, case.signs) for case in cases if not isinstance(case.signs, bool)]
    values = np.array([list(signs.values()) for _, signs in weighed], float)
    labels = np.array([case.answerable for case, _ in weighed])
    counts = np.array([1 if case.memory == WHOLE else SMALL_MEMORY_WEIGHT for case, _ in weighed])
    penalty, fitted = np.diag(RIDGE * values.var(axis=0)), np.zeros(values.shape[1])
    for _ in range(NEWTON_STEPS):
        likely = 1 / (1 + np.exp(-values @ fitted))
        curvature = (values.T * counts * likely * (1 - likely)) @ values + penalty
        fitted += np.linalg.solve(curvature, values.T @ (counts * (labels - likely)) - penalty @ fitted)
    weights = dict(zip(weighed[0][1], fitted.tolist(), strict=True))
    weights["prior"] -= threshold([case for case in cases if case.memory == WHOLE], weights)
    return weights


def threshold(cases: list[Case], weights: Signs) -> float:
    scores, answerable = odds(cases, weights), np.array([case.answerable for case in cases])
    cuts = np.linspace(-2, 2, 81)
    refused = (scores[~answerable, None] <= cuts).mean(axis=0)
    kept = (scores[answerable, None] > cuts).mean(axis=0)
    return float(cuts[np.minimum(refused - LEAST_REFUSED, kept - LEAST_KEPT).argmax()])


def odds(cases: list[Case], weights: Signs) -> Floats:
    def of(signs: bool | Signs) -> float:
        if isinstance(signs, bool):
            return np.inf if signs else -np.inf
        return sum(weights[sign] * value for sign, value in signs.items())

    return np.array([of(case.signs) for case in cases])


def tally(right: Flags) -> str:
    return f"{right.sum()} of {len(right)} ({right.mean():.0%})" if len(right) else ""


if __name__ == "__main__":
    typer.run(main)
