"""Find files, sessions, notes, entities, commits and past commands by a part of their name."""

import heapq
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from functools import cached_property
from typing import Generic, TypeVar

from msgspec import Struct
from rapidfuzz import process
from rapidfuzz.distance import OSA, LCSseq

from engram_store.derive.command_lines import working_programs
from engram_store.model.commands import CommandRun
from engram_store.model.commits import Commit
from engram_store.model.paths import base_name
from engram_store.model.records import Document
from engram_store.queries.cloud import EntityStats
from engram_store.queries.files import ProjectFile
from engram_store.queries.scoped import ScopedMemory
from engram_store.text.plain import fold

T = TypeVar("T")
Target = ProjectFile | Document | EntityStats | tuple[Document, Commit] | tuple[Document, CommandRun]

# How well a name fits, the best first.
WHOLE, START, WORD_STARTS, INSIDE, MENDED, ABBREVIATED = range(6)
_LONGEST_COMMAND = 200
_MOST_RANKED = 400  # matches in one list; the likeliest names come first, so the rest can be skipped
_SHORTEST_TYPO, _SHORTEST_ABBREVIATION = 4, 3


class Named(Struct, Generic[T], frozen=True, gc=False):
    text: str
    target: T
    project_id: str = ""
    short: str = ""  # what it is also called, such as a file without its folder


class NameList(Generic[T]):
    """Names of one kind, the likeliest first."""

    def __init__(self, names: Iterable[Named[T]]) -> None:
        self._names = list(names)
        self._texts = [fold(name.text) for name in self._names]
        self._shorts = [fold(name.short) or text for name, text in zip(self._names, self._texts, strict=True)]

    def holding(self, text: str, limit: int, project_id: str = "") -> list[tuple[int, Named[T]]]:
        """The names that hold every word, each with its fit. Among equals, this project's come first."""
        words, texts = fold(text).split(), self._texts
        places: Iterable[int] = range(len(texts))
        for word in words:
            places = [place for place in places if word in texts[place]]
        typed, places = " ".join(words), list(places)
        exact = [place for place in places[_MOST_RANKED:] if self._shorts[place] == typed]
        starts = [re.compile(rf"(?<![^\W_]){re.escape(word)}") for word in words]
        ranked = [
            (self._fit(place, typed, starts), self._names[place].project_id != project_id, place)
            for place in places[:_MOST_RANKED] + exact
        ]
        return [(fit, self._names[place]) for fit, _, place in heapq.nsmallest(limit, ranked)]

    def resembling(self, text: str, limit: int, project_id: str = "") -> list[tuple[int, Named[T]]]:
        """For a text that no name holds: with its typos mended, or as the letters of a short name."""
        mended = re.sub(r"[^\W\d_]+", lambda word: self._nearest_word(word[0]), fold(text))
        if found := self.holding(mended, limit, project_id):
            return [(MENDED, name) for _, name in found]
        letters = "".join(fold(text).split())
        if len(letters) < _SHORTEST_ABBREVIATION:
            return []
        spelt = process.extract_iter(
            letters, self._shorts, scorer=LCSseq.similarity, score_cutoff=len(letters)
        )
        close = [
            (len(short), place)
            for short, _, place in spelt
            if short[0] == letters[0] and len(short) <= 4 * len(letters)
        ]
        return [(ABBREVIATED, self._names[place]) for _, place in heapq.nsmallest(limit, close)]

    def _fit(self, place: int, typed: str, starts: list[re.Pattern[str]]) -> int:
        text, short = self._texts[place], self._shorts[place]
        if typed in (text, short):
            return WHOLE
        if short.startswith(typed):
            return START
        return WORD_STARTS if all(start.search(text) for start in starts) else INSIDE

    @cached_property
    def _vocabulary(self) -> list[str]:
        return list(dict.fromkeys(re.findall(r"[^\W\d_]{3,}", "\n".join(self._texts))))

    def _nearest_word(self, word: str) -> str:
        if len(word) < _SHORTEST_TYPO:
            return word
        allowed = 1 if len(word) < 8 else 2
        nearest = process.extractOne(word, self._vocabulary, scorer=OSA.distance, score_cutoff=allowed)
        return nearest[0] if nearest else word


def best_names(lists: list[NameList[T]], text: str, limit: int, project_id: str = "") -> list[Named[T]]:
    """At most `limit` of each list. The better fit comes first, and then the earlier list."""
    found = [each for names in lists for each in names.holding(text, limit, project_id)]
    found = found or [each for names in lists for each in names.resembling(text, limit, project_id)]
    return [name for _, name in sorted(found, key=lambda each: each[0])]


def stored_names(memory: ScopedMemory) -> dict[str, NameList[Target]]:
    """By kind, in the order in which equal fits are listed."""
    return {
        "file": NameList(_files(memory)),
        "session": NameList(_documents(memory.library.documents("session"))),
        "note": NameList(_documents(memory.library.documents("note"))),
        "entity": NameList(Named(each.name, each) for each in memory.entities.listed()),
        "commit": NameList(_commits(memory)),
        "command": NameList(_commands(memory)),
    }


def _files(memory: ScopedMemory) -> Iterator[Named[Target]]:
    for file in memory.files.edited():
        yield Named(file.path, file, file.project_id, base_name(file.path))


def _documents(documents: list[Document]) -> Iterator[Named[Target]]:
    for each in documents:
        file = base_name(each.path) if each.kind == "note" else ""
        adds_file = file and file.rpartition(".")[0] != each.title
        yield Named(f"{each.title} · {file}" if adds_file else each.title, each, each.project_id, each.title)


def _commits(memory: ScopedMemory) -> Iterator[Named[Target]]:
    seen = set()
    for session, commit in reversed(memory.fact_rows(Commit)):
        text = f"{commit.key} {commit.subject}".strip()
        if text and text not in seen and not commit.amended:
            seen.add(text)
            yield Named(text, (session, commit), session.project_id, commit.subject)


def _commands(memory: ScopedMemory) -> Iterator[Named[Target]]:
    """Each command line with its last run, the most run first. Scripts and mere looking are left out."""
    runs = [each for each in memory.fact_rows(CommandRun) if len(each[1].command) <= _LONGEST_COMMAND]
    last_runs = {run.command: (session, run) for session, run in runs}
    for command, _ in Counter(run.command for _, run in reversed(runs)).most_common():
        if "\n" not in command and working_programs(command):
            yield Named(command, last_runs[command], last_runs[command][0].project_id)
