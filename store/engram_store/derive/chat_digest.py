"""A conversation as a document: its recollections are its passages. Questions are never among them."""

from collections.abc import Iterator

from engram_store.archive import Archive
from engram_store.archive.documents import Entry
from engram_store.decisions.finder import DecisionFinder
from engram_store.derive.entities import MentionFinder, Vocabulary
from engram_store.model.chats import Conversation, Recollection
from engram_store.model.records import Digest, Event, Passage, Trace
from engram_store.model.refs import PIECE_BITS, Lane, first_id
from engram_store.text.plain import one_line

_SUMMARY_LENGTH = 300


class ChatDerivation:
    def __init__(self, archive: Archive, entry: Entry, vocabulary: Vocabulary) -> None:
        self.digest = Digest("", "", 0.0, 0.0, Trace())
        self._number = entry.number
        self._mentions = MentionFinder(vocabulary)
        self._decisions = DecisionFinder(entry.id)
        self._recollections: list[Recollection] = []
        if not entry.removed and (conversation := archive.authored.get(Conversation, entry.id)):
            self.digest = Digest(conversation.title, "", conversation.started, conversation.ended, Trace())
            self._recollections = archive.authored.all(Recollection, entry.id)

    def steps(self) -> Iterator[list[Passage]]:
        ordered = sorted(self._recollections, key=lambda each: (each.at, each.key))
        for index, each in enumerate(ordered):
            passage_id = first_id(self._number, Lane.PROSE) + (index << PIECE_BITS)
            passage = Passage(passage_id, each.ref, each.origin, "recollection", each.at, "", each.text)
            self._mentions.add(passage)
            self.digest.trace.prose.append(passage_id)
            if each.origin == "person":
                self._decisions.add(Event(each.anchor, "prompt", each.at, each.text))
            yield [passage]
        self.digest.summary = one_line(" ".join(each.text for each in ordered), _SUMMARY_LENGTH)
        self.digest.decisions = self._decisions.findings()
        self.digest.trace.mentions = self._mentions.mentions()
