"""Answer one question with a cited reply, using no model."""

from collections.abc import Iterable, Sequence

from msgspec import Struct
from msgspec.structs import replace

from engram_store.chat.evidence import EvidenceGatherer, why_retrieved
from engram_store.chat.extract import best_sentences, overview
from engram_store.chat.intent import (
    asks_for_latest,
    asks_when,
    asks_why,
    corrected_subject,
    follows_up,
    is_pleasantry,
    may_be_statement,
    named_words,
    subject_stems,
    subject_words,
    telling_words,
)
from engram_store.chat.latest import deals_with, latest_and_earlier
from engram_store.chat.log import Exchange
from engram_store.model.chats import CitedSource, Reply
from engram_store.model.labels import day, listed
from engram_store.model.records import Scope
from engram_store.model.refs import Ref
from engram_store.queries.routing.draft import Routed
from engram_store.queries.routing.request import Interpretation, with_subject_of
from engram_store.queries.routing.router import parse_question, route
from engram_store.queries.scoped import ScopedMemory
from engram_store.recall.results import Certainty, Recalled, RecallHit
from engram_store.text.citations import renumbered, shifted

_INVITATION = "Ask about something that you worked on, or tell me something to remember."
_HOW_TO_TELL = "To tell me something, begin with “remember that”."
_EXCHANGES = 3
_EXCHANGES_READ = 12  # a chain such as "and in May?", "and in June?" leans on its first question
_TOPIC_WORDS = 16
_NAMED_WORDS = 6


class Answer(Struct, frozen=True):
    reply: Reply
    hits: list[RecallHit] = []  # as cited
    unknown_words: list[str] = []
    is_uncertain: bool = False  # the reply shows the nearest passages, and says so
    is_routed: bool = False  # a query on the history gave it, so its dates and counts are exact

    @property
    def certainty(self) -> Certainty:
        return "found" if self.reply.found else "uncertain" if self.is_uncertain else "absent"


class Inquiry:
    """Without a model, call `answer`. With one, call `recall`, have it write, and pass that to `cited`."""

    def __init__(
        self,
        gatherer: EvidenceGatherer,
        memory: ScopedMemory,
        question: str,
        history: Sequence[Exchange],
        sessions_off: bool,
    ) -> None:
        self.question = question
        self.scope = memory.scope
        self.routed: Routed | None = None  # set by `recall`, if the question is about the history
        self._memory = memory
        self._gatherer = gatherer
        self._sessions_off = sessions_off
        visible = [each for each in history if self._may_see(each)]
        self.history = visible[-_EXCHANGES:]
        self._parsed = self._parse_after(visible[-_EXCHANGES_READ:])
        self._asked = self.searched = self._corrected() or question
        self._topic = self._topic_so_far() if self._asked == question and follows_up(question) else ""

    def answer(self) -> Answer:
        return self.without_model(self.recall())

    def recall(self) -> Recalled:
        """The evidence. What a routed answer cites comes first."""
        if is_pleasantry(self.question):
            self.searched = self._topic_so_far()
            return Recalled("absent", [])
        requests = self._parsed.requests
        routed = self.routed = None if self._was_told() else route(requests, self._memory)
        if routed is None:
            return self._gathered()
        more = Recalled("absent", []) if routed.is_whole else self._gathered()
        current = [
            hit for hit in more.hits if hit.document.kind == "note" or hit.passage.at >= routed.outdates
        ]
        hits = routed.hits + current if more.found else routed.hits
        return replace(more, certainty="found" if hits else "absent", hits=hits, unknown_words=[])

    def _was_told(self) -> bool:
        """Whether the person has told engram about the subject. That takes precedence over a route."""
        if not (any(each.subject for each in self._parsed.requests) and self._memory.library.holds("chat")):
            return False
        recalled = self._gatherer.recall(self._asked, self.scope, 1)
        best = [(hit.passage.kind, hit.passage.origin) for hit in recalled.hits]
        return recalled.found and best == [("recollection", "person")]

    def _gathered(self) -> Recalled:
        """A follow-up is searched for together with the subject before it."""
        if self._topic:
            # "And Kubernetes?" must not be answered from the subject before it.
            alone = self._gatherer.recall(self.question, self.scope, 1)
            if not alone.found and telling_words(" ".join(alone.unknown_words)):
                return alone
            together = f"{self._topic} {self.question}"
            recalled = self._gatherer.gather(together, self.scope)
            if recalled.found or not telling_words(self.question):
                self.searched = together
                return recalled
            self._topic = ""  # a new subject after all
        recalled = self._gatherer.gather(self._asked, self.scope)
        if recalled.unknown_words and (topic := self._subject_alone()):
            return self._gatherer.gather(topic, self.scope)
        return recalled

    def _subject_alone(self) -> str:
        """Without a word such as "evolve", which says how to answer and need not have come up."""
        requests = [each for each in self._parsed.requests if each.subject and each.intent != "origin"]
        return f"the {requests[0].topic}" if requests else ""  # a first word's capital would mark no name

    def recall_reworded(self, rewording: str) -> Recalled | None:
        """The evidence for the question with a model's rewording added, if that finds any."""
        query = f"{self.question} {rewording}"
        recalled = self._gatherer.gather(query, self.scope)
        if not recalled.found:
            return None
        self.searched = query
        return recalled

    def without_model(self, recalled: Recalled, notice: str = "") -> Answer:
        notice = f"{notice} {recalled.notice}".strip()
        if self.routed:
            return self._with_route(self.routed, recalled.hits, notice)
        if recalled.certainty == "absent":
            reply = Reply(key="", text=self._refusal(recalled), searched=self.searched, notice=notice)
            return Answer(reply, [], recalled.unknown_words)
        if recalled.is_overview and not self.scope.document_id:
            return self.cited(overview(recalled.hits), recalled.hits, notice)
        if (
            recalled.found
            and asks_for_latest(self._asked)
            and (answer := self._latest(recalled.hits, notice))
        ):
            return answer
        wants_more = not (telling_words(self._asked) or asks_why(self._asked) or asks_when(self._asked))
        said = " ".join(each.reply.text for each in self.history if each.reply and wants_more)
        text = best_sentences(self._asked, recalled.hits, self._topic, said)
        if recalled.found:
            return self.cited(text or "Memory holds no more on that.", recalled.hits, notice)
        answer = self.cited(f"{self._hedge(recalled)}\n\n{text}".strip(), recalled.hits, notice)
        return Answer(replace(answer.reply, found=False), answer.hits, recalled.unknown_words, True)

    def _with_route(self, routed: Routed, hits: list[RecallHit], notice: str) -> Answer:
        """The routed answer, then recall's best in the same documents or on the whole subject."""
        if not hits:
            return Answer(
                Reply(key="", text=routed.text, searched=self.searched, notice=notice), is_routed=True
            )
        count = len(routed.hits)
        cited = {hit.document for hit in routed.hits}
        added = [hit for hit in hits[count:] if hit.document in cited or self._is_on_the_topic(hit)]
        more = best_sentences(self._asked, added, self._topic, routed.text) if added else ""
        text = f"{routed.text}\n\n{shifted(more, count)}".strip()
        return replace(self.cited(text, hits[:count] + added, notice), is_routed=True)

    def _is_on_the_topic(self, hit: RecallHit) -> bool:
        """A passing mention says nothing of how a subject stands."""
        request = self._parsed.requests[0]
        if request.intent in ("latest", "status"):
            return deals_with(request.topic, hit)
        return subject_stems(request.topic) <= subject_stems(f"{hit.document.title} {hit.passage.text}")

    def _latest(self, hits: list[RecallHit], notice: str) -> Answer | None:
        latest, earlier = latest_and_earlier(self._asked, hits)
        leads = any(hit.document == hits[0].document for hit in latest)
        if not earlier and (leads or deals_with(" ".join(named_words(self._asked)), hits[0])):
            return None  # nothing was replaced, and recall's best is on the subject
        now = best_sentences(self._asked, latest, self._topic)
        if not now:
            return None
        text = f"The latest, from {day(latest[0].passage.at)}:\n{now}"
        if before := best_sentences(self._asked, earlier, self._topic, now).partition("\n\n")[0]:
            when = day(earlier[renumbered(before, len(earlier))[1][0]].passage.at)
            text += f"\n\nBefore that, on {when}:\n{shifted(before, len(latest))}"
        return self.cited(text, latest + earlier, notice)

    def cited(self, text: str, offered: list[RecallHit], notice: str = "", model: str = "") -> Answer:
        """`text` cites the hits `offered` by their position, from 1. `model` is the one that wrote it."""
        text, positions = renumbered(text, len(offered))
        hits = [offered[position] for position in positions]
        # A model may repeat anything that it was shown, cited or not.
        sources = set(_documents(offered if model else hits))
        if model or self.searched != self.question:
            sources.update(source for each in self.history if each.reply for source in each.reply.sources)
        reply = Reply(
            key="",
            sources=tuple(sorted(sources)),
            text=text,
            found=True,
            cited=tuple(map(self._source, hits)),
            searched=self.searched,
            notice=notice,
            model=model,
        )
        return Answer(reply, hits)

    def _source(self, hit: RecallHit) -> CitedSource:
        why = why_retrieved(hit, self.searched)
        return CitedSource(hit.passage.ref, hit.document.kind, hit.document.title, hit.passage.at, why)

    def _refusal(self, recalled: Recalled) -> str:
        if is_pleasantry(self.question):
            return _INVITATION
        if not self._gatherer.library.listings():
            return "Memory is empty. `engram ingest` reads your sessions and notes."
        if not subject_words(self.searched):
            return _INVITATION
        sentences = [self._never_came_up(recalled)]
        if self._sessions_off:
            sentences.append("Only notes are searched while `sessions.retrieval` is off.")
        if may_be_statement(self.question):
            sentences.append(_HOW_TO_TELL)
        return " ".join(sentences)

    def _hedge(self, recalled: Recalled) -> str:
        unknown = f": nothing mentions {_any_of(recalled.unknown_words)}" if recalled.unknown_words else ""
        how_to_tell = f" {_HOW_TO_TELL}" if may_be_statement(self.question) else ""
        return f"Not sure that this came up{unknown}.{how_to_tell} The nearest:"

    def _never_came_up(self, recalled: Recalled) -> str:
        is_whole = replace(self.scope, hidden=Scope().hidden) == Scope()
        where = "in memory" if is_whole else "in this scope"
        if recalled.is_overview:
            return f"Nothing {where} is from then."
        if recalled.unknown_words:
            return f"That never came up: nothing {where} mentions {_any_of(recalled.unknown_words)}."
        return (
            f"As far as I can tell, that never came up: the words are {where}, but not together. "
            "Try those that were used at the time."
        )

    def _parse_after(self, exchanges: list[Exchange]) -> Interpretation:
        parsed = None
        for exchange in exchanges:
            parsed = self._parse(exchange.turn.text, parsed)
        return self._parse(self.question, parsed)

    def _parse(self, message: str, earlier: Interpretation | None) -> Interpretation:
        if not (corrected := corrected_subject(message)):
            return parse_question(message, self._memory, earlier)
        parsed = parse_question(corrected, self._memory)
        return with_subject_of(parsed, earlier) if earlier else parsed

    def _corrected(self) -> str:
        """A correction is a new search. Of the question before, it keeps only the "why"."""
        subject = corrected_subject(self.question)
        return (
            f"why {subject}" if subject and self.history and asks_why(self.history[-1].turn.text) else subject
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


def _any_of(words: list[str]) -> str:
    return listed([f"“{word}”" for word in words[:_NAMED_WORDS]], "or")


def _documents(hits: list[RecallHit]) -> Iterable[str]:
    """The hits' own documents, and those that their `via` trails name."""
    for hit in hits:
        yield hit.document.id
        yield from (ref.document for hop in hit.via if (ref := Ref.parse(hop.ref)))
