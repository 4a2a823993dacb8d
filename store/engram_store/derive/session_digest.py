"""Derive a session's passages and digest in one pass over its events."""

from array import array
from collections.abc import Iterator, Sequence
from itertools import islice

from engram_store.archive import Archive
from engram_store.archive.documents import Entry
from engram_store.decisions.finder import DecisionFinder
from engram_store.derive.entities import MentionFinder, Vocabulary
from engram_store.derive.passages import event_passages, title_passage
from engram_store.derive.summary import UNTITLED, Summary
from engram_store.derive.written_summaries import written_summary
from engram_store.model.events import by_model
from engram_store.model.paths import portable
from engram_store.model.records import SLOT_SECONDS, Action, Digest, Event, Passage, Step, Trace, Usage

_PAGE = 1000  # events
_STEPS = {"edit", "command", "git"}
_UNTIMED = {"title", "unknown"}


class SessionDerivation:
    def __init__(self, archive: Archive, entry: Entry, vocabulary: Vocabulary) -> None:
        self.digest = Digest("", "", 0.0, 0.0, Trace(), entry.forked_from)
        self._archive = archive
        self._entry = entry
        self._summary = Summary()
        self._decisions = DecisionFinder(entry.id)
        self._mentions = MentionFinder(vocabulary)
        self._usage: list[Usage] = []
        self._files: dict[str, None] = {}
        self._times = array("d")

    def steps(self) -> Iterator[Sequence[Passage]]:
        events = self._archive.events.of(self._entry.number)
        while page := list(islice(events, _PAGE)):
            yield from self._read(page)
        yield self._conclude()
        self.digest.decisions = self._decisions.findings()
        yield ()
        self.digest.trace.mentions = self._mentions.mentions()

    def _read(self, page: list[tuple[int, Event]]) -> Iterator[Sequence[Passage]]:
        self._times.extend([event.at for _, event in page if event.at and event.kind not in _UNTIMED])
        self._usage = by_model([*self._usage, *(event.usage for _, event in page if event.usage)])
        page = [(event_id, event) for event_id, event in page if not event.usage]
        passages: list[Passage] = []
        for event_id, event in page:
            self._summary.add(event)
            if own := event_passages(self._entry.id, event_id, event):
                self._note_event(event, own[0])
                passages += own
        yield passages
        for _, event in page:
            self._decisions.add(event)
        yield ()
        prose = [passage for passage in passages if passage.origin != "tool"]
        self.digest.trace.prose += [passage.id for passage in prose]
        for _ in self._mentions.adding(prose):
            yield ()

    def _note_event(self, event: Event, first: Passage) -> None:
        digest = self.digest
        digest.prompts += event.kind == "prompt"
        digest.messages += event.kind in ("prompt", "reply") and not event.thread
        if event.kind == "recap":
            digest.trace.recaps.append(first.id)
        if event.action:
            self._note_action(event.action, first)

    def _note_action(self, action: Action, passage: Passage) -> None:
        path = portable(action.target) if action.kind in ("edit", "read") else ""
        if path:
            self._files[path] = None
        if action.kind in _STEPS:
            self.digest.edits += action.kind == "edit" and action.outcome == "ok"
            self.digest.trace.steps.append(
                Step(passage.id, action.kind, passage.at, action.outcome, path, action.commit)
            )

    def _conclude(self) -> list[Passage]:
        """Returns the title, if the session has anything to show."""
        digest, entry = self.digest, self._entry
        digest.started, digest.ended = min(self._times, default=0.0), max(self._times, default=0.0)
        said_anything = bool(digest.trace.prose or digest.trace.steps or self._files)
        inherits = self._inherit()
        digest.title, digest.summary = self._summary.title(), self._summary.text()
        if written := written_summary(self._archive, entry.id, digest.ended):
            digest.title, digest.summary = self._summary.given_title() or written.title, written.text
        digest.tokens = self._usage
        digest.files = list(self._files)
        digest.trace.slots = sorted({int(at // SLOT_SECONDS) for at in self._times})
        if not (said_anything or inherits):
            return []
        title = title_passage(entry.number, entry.id, "assistant", digest.started, digest.title)
        if self._summary.given_title():  # any other title repeats a prompt
            digest.trace.prose.append(title.id)
            self._mentions.add(title)
        return [title]

    def _inherit(self) -> bool:
        """A fork names its parent, and borrows the parent's words until it has its own."""
        inherited = self._archive.events.inherited(self._entry.number)
        if not inherited:
            return False
        self.digest.forked_from = self._archive.documents.numbered([inherited[-1][0]])[0].id
        if self._summary.title() == UNTITLED:
            for _, event in inherited:
                self._summary.add(event)
        if not self.digest.started:
            self.digest.started = self.digest.ended = inherited[-1][1].at
        return True
