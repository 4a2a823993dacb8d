"""Each day's work. A session that ran over several days has a part in each."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from datetime import date
from functools import cached_property
from typing import Literal

from msgspec import Struct

from engram_store.model.decisions import Decision
from engram_store.model.paths import project_path
from engram_store.model.records import SLOT_SECONDS, Document, Passage, Step
from engram_store.model.refs import opens_event
from engram_store.text.statements import gist, is_narration, reads_as_prose
from engram_store.wiki.concepts import Concept
from engram_store.wiki.material import Material, day_of, in_order

Work = Literal["development", "research", "operations"]

_REQUESTS = 5
_OPENING = 600  # characters of a message that can matter here
_REPORT = 200
_OUTSIDE_PROJECT = re.compile(r"/|[A-Z]:/")
_OPERATIONS_FILE = re.compile(
    r"(?:^|/)(?:\.github|\.circleci|ansible|deploy|helm|infra|k8s|terraform)/"
    r"|(?:^|/)(?:Dockerfile|Makefile|Procfile|\.env|\.gitignore)[^/]*$"
    r"|\.(?:cfg|conf|ini|lock|nix|service|tf|toml|ya?ml)$"
)
_OPERATIONS_TALK = re.compile(
    r"\b(?:back ?up|commit and|deploy|install|merge conflict|migrate|provision|publish|push|rebase|release"
    r"|restart|roll ?back|upgrade)\b",
    re.IGNORECASE,
)


class Stint:
    """What one session did on one day."""

    def __init__(self, session: Document, first_slot: float) -> None:
        self.session = session
        self.passages: list[Passage] = []
        self.files: Counter[str] = Counter()
        self.commands = 0
        self.commits: list[str] = []
        self._first_slot = first_slot

    @cached_property
    def requests(self) -> list[str]:
        """The first prompt that says something, and the fullest of the others, in their order."""
        prompts = self._openings("prompt")
        longest = sorted(prompts[2:], key=lambda each: -min(len(each.text), _REPORT))[: 2 * _REQUESTS]
        likely = [*prompts[:2], *sorted(longest, key=in_order)]
        gists = (gist(each.text[:_OPENING], 200, enough=70) for each in likely)
        asked = list(dict.fromkeys(filter(None, gists)))
        full = list(filter(reads_as_prose, asked)) or asked[:1]
        kept = {*full[:1], *sorted(full[1:], key=len, reverse=True)[: _REQUESTS - 1]}
        return [each for each in full if each in kept]

    @cached_property
    def ending(self) -> str:
        """The last reply that reports, rather than announces the next step, as short ones mostly do."""
        replies = self._openings("reply")[::-1]
        reports = [each for each in replies if len(each.text) >= _REPORT][:3]
        gists = (
            gist(each.text[:_OPENING], 320, enough=160, lead_ins=False) for each in (*reports, *replies[:3])
        )
        return next((each for each in gists if each and not is_narration(each)), "")

    @cached_property
    def work(self) -> Work:
        upkeep = sum(edits for path, edits in self.files.items() if _OPERATIONS_FILE.search(path))
        if self.files:
            return "operations" if 2 * upkeep > self.files.total() else "development"
        asked_for_it = any(_OPERATIONS_TALK.search(each) and "?" not in each for each in self.requests[:1])
        return "operations" if self.commits or (self.commands and asked_for_it) else "research"

    @cached_property
    def started(self) -> float:
        return min((each.at for each in self.passages), default=self._first_slot)

    @cached_property
    def effort(self) -> int:
        return len(self.passages) + self.files.total() + self.commands

    def add_step(self, step: Step, subject: str) -> None:
        self.commands += step.kind != "edit"
        if step.path and step.outcome == "ok":
            path = project_path(step.path, (self.session.root, self.session.checkout))
            if not _OUTSIDE_PROJECT.match(path):  # such as a plan or a scratch file
                self.files[path] += 1
        if subject and subject not in self.commits:
            self.commits.append(subject)

    def _openings(self, kind: str) -> list[Passage]:
        return sorted(
            (each for each in self.passages if each.kind == kind and opens_event(each.id)), key=in_order
        )


class Day(Struct):
    date: date
    stints: list[Stint]  # in the order they began
    decisions: list[Decision] = []  # oldest first
    concepts: list[Concept] = []  # the most mentioned first


def days_of(material: Material, concepts: list[Concept], decisions: list[Decision]) -> list[Day]:
    """Oldest first."""
    days: dict[date | None, Day] = {}
    for day, stint in sorted(_stints(material), key=lambda pair: (pair[1].started, pair[1].session.id)):
        days.setdefault(day, Day(day, [])).stints.append(stint)
    for decision in decisions:
        if digest := days.get(day_of(decision.at)):
            digest.decisions.append(decision)
    for mentioned, concept in _by_mentions(concepts):
        if digest := days.get(mentioned):
            digest.concepts.append(concept)
    return sorted(days.values(), key=lambda each: each.date)


def _stints(material: Material) -> Iterator[tuple[date, Stint]]:
    for number, trace in material.traces.items():
        stints: dict[date | None, Stint] = {}
        for at in (slot * SLOT_SECONDS for slot in trace.slots):
            stints.setdefault(day_of(at), Stint(material.documents[number], at))
        for passage in map(material.passages.__getitem__, trace.prose if stints else ()):
            if found := stints.get(day_of(passage.at)):
                found.passages.append(passage)
        for step in trace.steps:
            if found := stints.get(day_of(step.at)):
                found.add_step(step, material.commits.get(step.passage, ""))
        yield from ((day, stint) for day, stint in stints.items() if day and stint.effort)


def _by_mentions(concepts: list[Concept]) -> list[tuple[date | None, Concept]]:
    """Each day with each concept that its sessions mention, the most mentioned first."""
    counts: dict[tuple[date | None, int], int] = defaultdict(int)
    for rank, concept in enumerate(concepts):
        for passage in concept.passages:
            if passage.origin != "note":
                counts[day_of(passage.at), rank] += 1
    return [(day, concepts[rank]) for day, rank in sorted(counts, key=lambda each: (-counts[each], each[1]))]
