"""Bring the facts of documents up to date with their evidence."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from itertools import islice
from typing import Any

from msgspec import Struct
from msgspec.structs import replace

from engram_store.archive import Archive
from engram_store.archive.documents import Entry
from engram_store.archive.facts import Checkpoint
from engram_store.derive.checkpoints import freeze, settled_count, thaw
from engram_store.derive.fact import Context, Derived, Fact, ParsedNote, SavedChat, SessionEvent
from engram_store.derive.passages import chat_passages, event_passages, note_passages
from engram_store.derive.registry import FACTS
from engram_store.derive.vocabulary import stored_vocabulary
from engram_store.model.chats import Conversation, Recollection

_PAGE = 1000  # events
_ROWS_A_COMMIT = 10_000
_BEFORE_ALL_EVENTS = -1


class _Run(Struct):
    """One fact on its way through one document."""

    fact: Fact[Any]
    derived: Derived[Any]
    checkpoint: Checkpoint | None = None


class Deriver:
    """Derives outside the write lock. All facts of a document are then saved in one transaction."""

    def __init__(self, archive: Archive, active_since: float = 0.0) -> None:
        """A session that ended before `active_since` gets no checkpoints until it is continued."""
        self._archive = archive
        self._active_since = active_since
        self._vocabulary = stored_vocabulary(archive)

    def derive(self, numbers: Iterable[int]) -> None:
        """All facts of the documents that have changed, and the queued facts of the others."""
        entries = self._archive.documents.numbered(numbers)
        changed = self._archive.documents.changed(entry.number for entry in entries)
        queued = self._archive.facts.queued(entry.number for entry in entries)
        done: list[_Run] = []
        rows = 0
        for entry in entries:
            facts = [
                fact
                for fact in FACTS
                if entry.kind in fact.kinds
                and (entry.number in changed or fact.name in queued.get(entry.number, ()))
            ]
            runs = self._derive(facts, entry) if facts else []
            done += runs
            rows += sum(len(run.derived.rows) for run in runs)
            if rows > _ROWS_A_COMMIT:
                self._commit(done)
                done, rows = [], 0
        self._commit(done)

    def _derive(self, facts: list[type[Fact[Any]]], entry: Entry) -> list[_Run]:
        context = Context(entry, self._archive, self._vocabulary)
        if entry.kind == "session":
            return self._derive_session(facts, context)
        runs = [_Run(fact(), Derived(entry, 0, [])) for fact in facts]
        if entry.kind == "note":
            note = self._note(entry)
            for run in runs:
                run.derived.rows += run.fact.read_note(note, context)
        else:
            chat = self._chat(entry)
            for run in runs:
                run.derived.rows += run.fact.read_chat(chat, context)
        return runs

    def _derive_session(self, facts: list[type[Fact[Any]]], context: Context) -> list[_Run]:
        """Facts that resume at the same event share one pass."""
        entry = context.entry
        checkpoints = self._archive.facts.checkpoints(entry.number)
        passes: dict[tuple[int, int], list[_Run]] = defaultdict(list)
        for fact in facts:
            checkpoint = checkpoints.get(fact.name)
            if checkpoint and (resumed := thaw(fact, checkpoint.state, entry)):
                passes[checkpoint.position, checkpoint.next_event].append(
                    _Run(resumed, Derived(entry, checkpoint.rows, []), checkpoint)
                )
            else:
                passes[_BEFORE_ALL_EVENTS, 0].append(_Run(fact(), Derived(entry, 0, [])))
        for (position, next_event), runs in passes.items():
            self._read_session(runs, position, replace(context, next_event=next_event))
        return [run for runs in passes.values() for run in runs]

    def _read_session(self, runs: list[_Run], after: int, context: Context) -> None:
        unsettled: list[SessionEvent] = []
        position, ended = after, 0.0
        for page in self._pages(context.entry, after):
            events, ended = unsettled + page, max(ended, page[-1].event.at)
            count = settled_count(events)
            settled, unsettled = events[:count], events[count:]
            if settled:
                position = settled[-1].event.position
                self._feed(runs, settled, context)
        if position != after and ended >= self._active_since:
            next_event = min(each.id for each in unsettled)
            for run in runs:
                rows = run.derived.kept + len(run.derived.rows)
                run.checkpoint = Checkpoint(position, next_event, rows, freeze(run.fact, context.entry))
        for run in runs:
            run.derived.rows += run.fact.read_events(unsettled, context)
            run.derived.rows += run.fact.finish_session(context)

    def _pages(self, entry: Entry, after: int) -> Iterator[list[SessionEvent]]:
        stored = self._archive.events.of(entry.number, after)
        while page := list(islice(stored, _PAGE)):
            yield [SessionEvent(id_, event, event_passages(entry.id, id_, event)) for id_, event in page]

    def _feed(self, runs: list[_Run], events: list[SessionEvent], context: Context) -> None:
        for run in runs:
            derived = run.derived
            derived.rows += run.fact.read_events(events, context)
            if run.fact.saves_early and len(derived.rows) > _ROWS_A_COMMIT:
                with self._archive.writing():
                    run.fact.save(self._archive, [each.derived for each in self._still_current([run])])
                run.derived = Derived(derived.entry, derived.kept + len(derived.rows), [])

    def _note(self, entry: Entry) -> ParsedNote:
        from engram_store.sources.notes.markdown import outline

        version = self._archive.notes.current(entry.number)
        parsed = outline(version.text, entry.path)
        at = parsed.dated or version.at
        passages = [] if entry.removed else note_passages(entry.number, entry.id, version, parsed, at)
        return ParsedNote(version, parsed, at, passages)

    def _chat(self, entry: Entry) -> SavedChat:
        conversation = self._archive.authored.get(Conversation, entry.id)
        if entry.removed or conversation is None:
            return SavedChat(None, [], [])
        recollections = self._archive.authored.all(Recollection, entry.id)
        recollections.sort(key=lambda each: (each.at, each.key))
        return SavedChat(conversation, recollections, chat_passages(entry.number, recollections))

    def _commit(self, runs: list[_Run]) -> None:
        if not runs:
            return
        archive = self._archive
        with archive.writing():
            runs = self._still_current(runs)
            for fact in FACTS:
                fact.save(archive, [run.derived for run in runs if type(run.fact) is fact])
            archive.facts.save_checkpoints(
                {(run.derived.entry.number, run.fact.name): run.checkpoint for run in runs}
            )
            archive.facts.dequeue({run.derived.entry.number for run in runs})
            archive.database.touch()

    def _still_current(self, runs: list[_Run]) -> list[_Run]:
        """Without those whose document another worker has changed meanwhile. It is derived again later."""
        entries = self._archive.documents.numbered({run.derived.entry.number for run in runs})
        revisions = {entry.number: entry.revision for entry in entries}
        return [run for run in runs if revisions.get(run.derived.entry.number) == run.derived.entry.revision]
