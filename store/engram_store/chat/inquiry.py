"""One question on its way to a cited reply, with no model."""

from collections.abc import Iterable, Sequence

from msgspec import Struct
from msgspec.structs import replace

from engram_store.chat.evidence import Gatherer, why_retrieved
from engram_store.chat.extract import best_sentences, overview
from engram_store.chat.intent import (
    asks_when,
    asks_why,
    follows_up,
    is_pleasantry,
    may_be_statement,
    subject_words,
    telling_words,
)
from engram_store.chat.log import Exchange
from engram_store.model.chats import Reply, Source
from engram_store.model.records import Scope
from engram_store.model.refs import Ref
from engram_store.recall.results import Certainty, Recalled, RecallHit
from engram_store.text.citations import renumbered

_INVITATION = "Ask about something that you worked on, or tell me something to remember."
_HOW_TO_TELL = "To tell me something, begin with “remember that”."
_EXCHANGES = 3
_TOPIC_WORDS = 16
_NAMED_WORDS = 6


class Answer(Struct, frozen=True):
    reply: Reply
    hits: list[RecallHit] = []  # as cited
    unknown_words: list[str] = []
    is_uncertain: bool = False  # the reply shows the nearest passages, and says so

    @property
    def certainty(self) -> Certainty:
        return "found" if self.reply.found else "uncertain" if self.is_uncertain else "absent"


class Inquiry:
    """`answer` is the whole way. A caller with a model calls `recall`, has it write, and calls `cited`."""

    def __init__(
        self, gatherer: Gatherer, question: str, scope: Scope, history: Sequence[Exchange], sessions_off: bool
    ) -> None:
        self.question = self._searched = question
        self.scope = scope
        self._gatherer = gatherer
        self._sessions_off = sessions_off
        self.history = [each for each in history if self._may_see(each)][-_EXCHANGES:]
        self._topic = self._topic_so_far() if follows_up(question) else ""

    def answer(self) -> Answer:
        return self.without_model(self.recall())

    def recall(self) -> Recalled:
        """The evidence. A follow-up is searched for together with the subject before it."""
        if is_pleasantry(self.question):
            self._searched = self._topic_so_far()
            return Recalled("absent", [])
        if self._topic:
            # "And Kubernetes?" must not be answered from the subject before it.
            alone = self._gatherer.recall(self.question, self.scope, 1)
            if not alone.found and telling_words(" ".join(alone.unknown_words)):
                return alone
            together = f"{self._topic} {self.question}"
            recalled = self._gatherer.gather(together, self.scope)
            if recalled.found or not telling_words(self.question):
                self._searched = together
                return recalled
            self._topic = ""  # a new subject after all
        return self._gatherer.gather(self.question, self.scope)

    def recall_reworded(self, rewording: str) -> Recalled | None:
        """The evidence for the question with a model's rewording added, if that finds any."""
        query = f"{self.question} {rewording}"
        recalled = self._gatherer.gather(query, self.scope)
        if not recalled.found:
            return None
        self._searched = query
        return recalled

    def without_model(self, recalled: Recalled, notice: str = "") -> Answer:
        notice = f"{notice} {recalled.notice}".strip()
        if recalled.certainty == "absent":
            reply = Reply(key="", text=self._refusal(recalled), searched=self._searched, notice=notice)
            return Answer(reply, [], recalled.unknown_words)
        if recalled.is_overview and not self.scope.document_id:
            return self.cited(overview(recalled.hits), recalled.hits, notice)
        wants_more = not (telling_words(self.question) or asks_why(self.question) or asks_when(self.question))
        said = " ".join(each.reply.text for each in self.history if each.reply and wants_more)
        text = best_sentences(self.question, recalled.hits, self._topic, said)
        if recalled.found:
            return self.cited(text or "Memory holds no more on that.", recalled.hits, notice)
        answer = self.cited(f"{self._hedge(recalled)}\n\n{text}".strip(), recalled.hits, notice)
        return Answer(replace(answer.reply, found=False), answer.hits, recalled.unknown_words, True)

    def cited(self, text: str, offered: list[RecallHit], notice: str = "", model: str = "") -> Answer:
        """`text` cites the hits `offered` by their position, from 1. `model` is the one that wrote it."""
        text, positions = renumbered(text, len(offered))
        hits = [offered[position] for position in positions]
        # A model may repeat anything that it was shown, cited or not.
        sources = set(_documents(offered if model else hits))
        if model or self._searched != self.question:
            sources.update(source for each in self.history if each.reply for source in each.reply.sources)
        reply = Reply(
            key="",
            sources=tuple(sorted(sources)),
            text=text,
            found=True,
            cited=tuple(map(self._source, hits)),
            searched=self._searched,
            notice=notice,
            model=model,
        )
        return Answer(reply, hits)

    def _source(self, hit: RecallHit) -> Source:
        why = why_retrieved(hit, self._searched)
        return Source(hit.passage.ref, hit.document.kind, hit.document.title, hit.passage.at, why)

    def _refusal(self, recalled: Recalled) -> str:
        if is_pleasantry(self.question):
            return _INVITATION
        if not self._gatherer.library.by_number():
            return "Memory is empty. `engram ingest` reads your sessions and notes."
        if not subject_words(self._searched):
            return _INVITATION
        sentences = [self._never_came_up(recalled)]
        if self._sessions_off:
            sentences.append("Only notes are searched while `sessions.retrieval` is off.")
        if may_be_statement(self.question):
            sentences.append(_HOW_TO_TELL)
        return " ".join(sentences)

    def _hedge(self, recalled: Recalled) -> str:
        unknown = f": nothing mentions {_listed(recalled.unknown_words)}" if recalled.unknown_words else ""
        how_to_tell = f" {_HOW_TO_TELL}" if may_be_statement(self.question) else ""
        return f"Not sure that this came up{unknown}.{how_to_tell} The nearest:"

    def _never_came_up(self, recalled: Recalled) -> str:
        is_whole = replace(self.scope, hidden=Scope().hidden) == Scope()
        where = "in memory" if is_whole else "in this scope"
        if recalled.is_overview:
            return f"Nothing {where} is from then."
        if recalled.unknown_words:
            return f"That never came up: nothing {where} mentions {_listed(recalled.unknown_words)}."
        return (
            f"As far as I can tell, that never came up: the words are {where}, but not together. "
            "Try those that were used at the time."
        )

    def _may_see(self, exchange: Exchange) -> bool:
        """An earlier reply is as private as what it drew on."""
        if not exchange.reply or not exchange.reply.text:
            return False
        documents = map(self._gatherer.library.get, set(exchange.reply.sources) - set(exchange.turn.sources))
        return all(document and self.scope.admits(document) for document in documents)

    def _topic_so_far(self) -> str:
        last = self.history[-1] if self.history else None
        topic = last.turn.told or last.reply.searched if last and last.reply else ""
        return " ".join(subject_words(topic)[:_TOPIC_WORDS])


def _listed(words: list[str]) -> str:
    *first, last = (f"“{word}”" for word in words[:_NAMED_WORDS])
    return f"{', '.join(first)} or {last}" if first else last


def _documents(hits: list[RecallHit]) -> Iterable[str]:
    """The hits' own documents, and those that their `via` trails name."""
    for hit in hits:
        yield hit.document.id
        yield from (ref.document for hop in hit.via if (ref := Ref.parse(hop.ref)))
