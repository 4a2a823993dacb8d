"""The passages that an answer may draw on."""

from itertools import takewhile

from msgspec.structs import replace

from engram_store.chat.intent import asks_for_the_gist, asks_why, asks_why_not, subject_words, why_subject
from engram_store.decisions.describe import decision_line, episode_details
from engram_store.decisions.service import Decisions
from engram_store.decisions.stems import stems
from engram_store.library.documents import Library
from engram_store.model.decisions import Episode
from engram_store.model.records import Document, Passage, Scope
from engram_store.model.refs import anchor_of
from engram_store.recall.highlight import Highlighter
from engram_store.recall.recall import Recall
from engram_store.recall.results import Hop, Recalled, RecallHit, trail

_HITS = 30
_GIST_PASSAGES = 10
_DECISIONS, _CANDIDATE_DECISIONS = 2, 5
_SUPERSEDED = 0.25  # of its score, so that its successor leads
_NAMED_WORDS = 5
_A_DECISION = "a recorded decision"


class EvidenceGatherer:
    def __init__(self, library: Library, recall: Recall, decisions: Decisions) -> None:
        self.library = library
        self.recall = recall
        self._decisions = decisions

    def gather(self, query: str, scope: Scope) -> Recalled:
        """Best first. What engram itself once answered is no evidence."""
        document = self.library.within(scope).get(scope.document_id or "")
        if document and asks_for_the_gist(query):
            return Recalled("found", _gist_hits(self.library, document))
        recalled = self.recall(query, scope, _HITS)
        hits = [hit for hit in recalled.hits if not hit.passage.is_own_answer]
        if recalled.certainty == "absent" or not hits:
            return replace(recalled, certainty="absent", hits=[])
        if recalled.is_overview:
            return replace(recalled, hits=hits)
        episodes = self._episodes(query, scope) if asks_why(query) else []
        quotes = [episode.decision.quote for episode in episodes]
        others = [hit for hit in hits if not any(hit.passage.text.strip() in quote for quote in quotes)]
        return replace(recalled, hits=self._decision_hits(episodes, scope, hits) + others)

    def _episodes(self, query: str, scope: Scope) -> list[Episode]:
        """The nearest. Asked why not, those that turned the subject down, and none that chose it."""
        episodes = self._decisions.context(query, scope, budget=0, limit=_CANDIDATE_DECISIONS).episodes
        named = set(stems(why_subject(query))) if asks_why_not(query) else set()
        against = [each for each in episodes if any(named.issuperset(x) for x in each.decision.contra if x)]
        others = [each for each in episodes if not (named and named <= set(each.decision.pro))]
        return (against or others)[:_DECISIONS]

    def _decision_hits(
        self, episodes: list[Episode], scope: Scope, recalled: list[RecallHit]
    ) -> list[RecallHit]:
        """Each decision as a passage that describes it, with the ref of the words that it was found in.

        It scores as its document does, since a decision can share a few words with a question by chance.
        """
        scores = {hit.document.id: hit.score for hit in reversed(recalled)}
        hits = []
        for episode in episodes:
            decision = episode.decision
            if document := self.library.within(scope).get(decision.document):
                origin = "assistant" if decision.stated_by == "agent" else decision.stated_by
                passage = Passage(
                    0, decision.ref, origin, "decision", decision.at, "", _decision_text(episode)
                )
                score = scores.get(document.id, recalled[-1].score)
                if decision.status == "superseded":
                    score *= _SUPERSEDED
                hits.append(RecallHit(document, passage, score, [Hop("passage", _A_DECISION, decision.ref)]))
        return hits


def why_retrieved(hit: RecallHit, query: str) -> str:
    """The way that the walk took, and the question's words that the passage holds."""
    text = f"{hit.passage.heading} {hit.passage.text}"
    held = [word for word in subject_words(query) if Highlighter([word]).spans(text)]
    reasons = (hit.via and f"via {trail(hit)}", held and f"mentions {', '.join(held[:_NAMED_WORDS])}")
    return "; ".join(reason for reason in reasons if reason) or "close to the question"


def _gist_hits(library: Library, document: Document) -> list[RecallHit]:
    """A note's first sections; a session's first prompt, and how each of its turns ended."""
    passages = _in_order(library, document)
    prompts = [each for each in passages if each.kind == "prompt"]
    turns = [*prompts[:1], *prompts[:0:-1]][:_GIST_PASSAGES]  # the first, then back from the last
    endings = [each for prompt in turns for each in _conclusion(passages, prompt)[:1]]
    sections = [each for each in passages if each.kind == "section"]
    chosen = enumerate([*prompts[:1], *endings, *sections[:_GIST_PASSAGES]], 1)
    return [RecallHit(document, passage, 1 / rank, []) for rank, passage in chosen]


def _in_order(library: Library, document: Document) -> list[Passage]:
    return sorted(library.passages(document), key=lambda each: each.at)


def _decision_text(episode: Episode) -> str:
    """The first line says it all in short."""
    decision = episode.decision
    status = "Decided" if decision.status == "active" else "Decided, and later superseded"
    details = (f"{label}: {text}" for label, text in episode_details(episode) if label != "source")
    return "\n".join((f"{status}: {decision_line(decision)}", *details))


def _conclusion(passages: list[Passage], start: Passage) -> list[Passage]:
    """The opening of the last reply before the person spoke again."""
    later = (each for each in passages if each.at > start.at)
    replies = [each for each in takewhile(lambda each: each.kind != "prompt", later) if each.kind == "reply"]
    return [each for each in replies if anchor_of(each.ref) == anchor_of(replies[-1].ref)][:2]
