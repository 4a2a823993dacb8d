"""Each document as a whole: its title, summary and counts, and the parts that the graph holds."""

from collections.abc import Sequence
from typing import Any

from engram_store.archive import Archive
from engram_store.archive.passages import indexed
from engram_store.derive.fact import ALL_KINDS, Context, Derived, Fact, ParsedNote, SavedChat, SessionEvent
from engram_store.derive.own_titles import own_title
from engram_store.derive.passages import title_passage
from engram_store.derive.summary import UNTITLED, Summary
from engram_store.derive.written_summaries import written_summary
from engram_store.model.events import by_model
from engram_store.model.paths import base_name, portable
from engram_store.model.records import SLOT_SECONDS, Action, Digest, Event, Passage, Step, Trace
from engram_store.model.refs import first_id
from engram_store.text.names import entity_key, title_forms
from engram_store.text.plain import one_line

_STEPS = {"edit", "command", "git"}
_UNTIMED = {"title", "unknown"}
_CHAT_SUMMARY_LENGTH = 300


class DigestFact(Fact[Trace | Digest]):
    """A session's trace comes in parts, so that an append writes only its own. The digest has the last."""

    name = "digest"
    version = 2
    kinds = ALL_KINDS

    def __init__(self) -> None:
        self._digest = Digest("", "", 0.0, 0.0, Trace())
        self._summary = Summary()
        self._files: dict[str, None] = {}
        self._slots: set[int] = set()

    def read_events(self, events: Sequence[SessionEvent], context: Context) -> list[Trace]:
        digest = self._digest
        self._add_times(
            [each.event.at for each in events if each.event.at and each.event.kind not in _UNTIMED]
        )
        digest.tokens = by_model([*digest.tokens, *(each.event.usage for each in events if each.event.usage)])
        for each in events:
            self._summary.add(each.event)
            if each.passages:
                self._add_event(each.event, each.passages)
        part, digest.trace = digest.trace, Trace()
        return [part]

    def _add_times(self, times: list[float]) -> None:
        digest = self._digest
        if times:
            digest.started = min(digest.started or times[0], *times)
            digest.ended = max(digest.ended, *times)
            self._slots.update(int(at // SLOT_SECONDS) for at in times)

    def _add_event(self, event: Event, passages: list[Passage]) -> None:
        digest, first = self._digest, passages[0]
        digest.passages += len(passages)
        digest.prompts += event.kind == "prompt"
        digest.messages += event.kind in ("prompt", "reply") and not event.thread
        if first.origin != "tool":
            digest.trace.prose += [passage.id for passage in passages]
        if event.kind == "recap":
            digest.trace.recaps.append(first.id)
        if event.action:
            self._add_action(event.action, first)

    def _add_action(self, action: Action, passage: Passage) -> None:
        path = portable(action.target) if action.kind in ("edit", "read") else ""
        if path:
            self._files[path] = None
        if action.kind in _STEPS:
            self._digest.edits += action.kind == "edit" and action.outcome == "ok"
            self._digest.trace.steps.append(
                Step(passage.id, action.kind, passage.at, action.outcome, path, action.commit)
            )

    def finish_session(self, context: Context) -> list[Digest]:
        digest, entry, summary = self._digest, context.entry, self._summary
        digest.forked_from = entry.forked_from
        inherits = self._inherit(context)
        if written := written_summary(context.archive, entry.id, digest.ended):
            digest.title, digest.description = summary.given_title() or written.title, written.text
        else:
            digest.title = summary.title(entry.branch)
            digest.asked, digest.did, digest.ending = parts = summary.parts()
            digest.description = "" if any(parts) else digest.title
        renamed = own_title(context.archive, entry.id)
        digest.title = renamed or digest.title
        digest.files = list(self._files)
        digest.trace.slots = sorted(self._slots)
        if digest.passages or inherits:
            digest.title_passage = title_passage(
                entry.number, entry.id, "assistant", digest.started, digest.title
            )
            digest.passages += 1
            if renamed or summary.given_title():  # any other title repeats a passage
                digest.trace.prose.append(digest.title_passage.id)
        return [digest]

    def _inherit(self, context: Context) -> bool:
        """A fork names its parent, and borrows the parent's words until it has its own."""
        inherited = context.archive.events.inherited(context.entry.number)
        if not inherited:
            return False
        self._digest.forked_from = context.archive.documents.numbered([inherited[-1][0]])[0].id
        if self._summary.title() == UNTITLED:
            for _, event in inherited:
                self._summary.add(event)
        if not self._digest.started:
            self._digest.started = self._digest.ended = inherited[-1][1].at
        return True

    def read_note(self, note: ParsedNote, context: Context) -> list[Digest]:
        """A deleted note keeps its title and its history, and leaves search."""
        entry, outline = context.entry, note.outline
        digest = Digest(outline.title, outline.summary, note.at, note.at, Trace())
        if entry.removed:
            return [digest]
        digest.titles = [outline.title, *outline.aliases]
        digest.links = [link for link in outline.links if link.target and "://" not in link.target]
        digest.files = [entry.path]
        digest.trace.prose = [passage.id for passage in note.passages]
        digest.trace.names = sorted(
            {entity_key(form) for each in digest.titles for form in title_forms(each)}
        )
        labels = dict.fromkeys([*digest.titles, *(f"#{tag}" for tag in outline.tags), base_name(entry.path)])
        digest.title_passage = title_passage(entry.number, entry.id, "note", note.at, " · ".join(labels))
        digest.passages = len(note.passages) + 1
        return [digest]

    def read_chat(self, chat: SavedChat, context: Context) -> list[Digest]:
        if chat.conversation is None:
            return [self._digest]
        conversation = chat.conversation
        summary = one_line(" ".join(each.text for each in chat.recollections), _CHAT_SUMMARY_LENGTH)
        trace = Trace(prose=[passage.id for passage in chat.passages])
        digest = Digest(conversation.title, summary, conversation.started, conversation.ended, trace)
        digest.passages = len(chat.passages)
        return [digest]

    @classmethod
    def save(cls, archive: Archive, derived: Sequence[Derived[Any]]) -> None:
        titles, untitled = [], []
        for each in derived:
            *parts, digest = each.rows
            archive.digests.save_trace(each.entry.number, each.kept, [*parts, digest.trace])
            archive.digests.save(each.entry.number, each.entry.revision, digest)
            if digest.title_passage:
                titles.append(digest.title_passage)
            else:
                untitled.append(first_id(each.entry.number))
        archive.passages.remove(untitled)
        archive.passages.put(map(indexed, archive.passages.differing(titles)))
