"""Answer with no model: the best sentences of the best passages, cited."""

import math
import re
from collections import Counter, defaultdict
from collections.abc import Callable, Sequence

from msgspec import Struct

from engram_store.chat.intent import asks_when, asks_why, stems, subject_words
from engram_store.chat.statements import lines_of, statements_of
from engram_store.model.labels import day
from engram_store.model.records import Passage
from engram_store.model.refs import opens_event
from engram_store.recall.packing import Repeats
from engram_store.recall.results import RecallHit
from engram_store.text.citations import quotable
from engram_store.text.common_words import is_common, is_filler
from engram_store.text.plain import one_line

_MOST_SOURCES = 3
_LENGTH = 650  # characters, after which no further source is added
_EXCERPT_LENGTH = 330
_PLAIN_SENTENCE = 200  # a longer one holds more of any question's words, and is discounted
_WORTH_ADDING, _WORTH_ANOTHER_DOCUMENT = 0.5, 0.7  # of the best excerpt's score
_SUMMARY_LENGTH = 220
_NEAR_THE_TOP = 6
# How much a kind of passage tends to answer, as opposed to ask or instruct.
_TRUST = {
    "prompt": 0.5,
    "question": 0.4,
    "brief": 0.3,
    "delegate": 0.5,
    "plan": 0.8,
    "title": 0.2,
    "recollection": 1.5,
}
_REASON = re.compile(
    r"\b(?:because|since|so that|so|reason|caused?|due to|otherwise|avoids?|means|why)\b", re.IGNORECASE
)
_LEANING = re.compile(
    r"(?:it|its|this|that|these|those|they|so|but|and|then|otherwise|both|also|same)\b", re.IGNORECASE
)


class _Excerpt(Struct):
    position: int  # of its hit
    score: float
    lines: list[str]


def best_sentences(question: str, hits: Sequence[RecallHit], topic: str = "", said: str = "") -> str:
    """Cites the hits by their position, from 1. A follow-up has a `topic`, and skips what was `said`."""
    excerpts = _excerpts(question, topic, hits, lambda passage: _unsaid(passage, said))
    if not excerpts and not said:
        excerpts = _excerpts(question, topic, hits[:1], lines_of)
    chosen = _choose(excerpts, hits)
    paragraphs = []
    for excerpt in chosen:
        hit = hits[excerpt.position]
        dated = [f"{day(hit.passage.at)}:"] * (asks_when(question) and hit.document.kind != "note")
        paragraphs.append(" ".join([*dated, *excerpt.lines, f"[{excerpt.position + 1}]"]))
    return "\n\n".join(paragraphs)


def overview(hits: Sequence[RecallHit]) -> str:
    """A paragraph for each document: when it was, and its summary."""
    documents = [hit.document for hit in hits]
    paragraphs = []
    for each in dict.fromkeys(documents):
        summary = quotable(one_line(each.summary or each.title, _SUMMARY_LENGTH))
        paragraphs.append(f"{day(each.ended)}: {summary} [{documents.index(each) + 1}]")
    return "\n\n".join(["The latest first:"] * (len(paragraphs) > 1) + paragraphs)


def _unsaid(passage: Passage, said: str) -> list[str]:
    return [line for line in statements_of(passage) if line not in said] if passage.origin != "tool" else []


def _excerpts(
    question: str, topic: str, hits: Sequence[RecallHit], split: Callable[[Passage], list[str]]
) -> list[_Excerpt]:
    """One for each passage that has anything to say, best first."""
    passages = [split(hit.passage) for hit in hits]
    project = hits[0].document.project if hits else ""
    relevance = _Relevance(question, topic, project, [line for lines in passages for line in lines])
    standings = _standings(hits)
    excerpts = []
    for position, (hit, lines) in enumerate(zip(hits, passages, strict=True)):
        if lines:
            scores = relevance.of(lines, hit)
            kept = _around_the_best(lines, scores)
            text = " ".join(lines[index] for index in kept)
            worth = (0.15 + max(scores) + relevance.covered(text)) * min(len(text) / 100, 1) ** 0.3
            excerpts.append(_Excerpt(position, worth * standings[position], [lines[index] for index in kept]))
    return sorted(excerpts, key=lambda excerpt: -excerpt.score)


def _standings(hits: Sequence[RecallHit]) -> list[float]:
    """Recall is surer of a document with several hits than of any one passage."""
    totals: defaultdict[str, float] = defaultdict(float)
    for hit in hits:
        totals[hit.document.id] += hit.score
    return [hit.score**0.3 * totals[hit.document.id] ** 0.5 * _TRUST.get(hit.passage.kind, 1) for hit in hits]


def _around_the_best(lines: list[str], scores: list[float]) -> list[int]:
    """The best sentence, the one it leans on, and the best of the rest while there is room."""
    best = max(range(len(lines)), key=scores.__getitem__)
    kept = {best, best - 1} if best and _LEANING.match(lines[best]) else {best}

    def worth(index: int) -> float:
        adjoining = 0.55 * (index - 1 in kept) + 0.15 * (index + 1 in kept)
        dangling = bool(_LEANING.match(lines[index])) and index - 1 not in kept
        return 0 if dangling or index in kept else scores[index] / scores[best] + adjoining

    while sum(len(lines[index]) for index in kept) < _EXCERPT_LENGTH * 0.7:
        index = max(range(len(lines)), key=worth)
        if worth(index) < 0.5:
            break
        kept.add(index)
    return sorted(kept)


def _choose(excerpts: list[_Excerpt], hits: Sequence[RecallHit]) -> list[_Excerpt]:
    chosen: list[_Excerpt] = []
    repeats = Repeats()
    for excerpt in excerpts:
        if len(chosen) == _MOST_SOURCES or sum(len(line) for each in chosen for line in each.lines) > _LENGTH:
            break
        if _adds_to(excerpts[0], excerpt, hits) or _carries_on(excerpt, chosen, hits):
            excerpt.lines = [line for line in excerpt.lines if repeats.is_new(line)]
            chosen += [excerpt] * bool(excerpt.lines)
    return chosen


def _adds_to(best: _Excerpt, excerpt: _Excerpt, hits: Sequence[RecallHit]) -> bool:
    """The asking adds little to an answer, and another document is more often off the subject than on it."""
    first, hit = hits[best.position], hits[excerpt.position]
    if hit.passage.kind in ("prompt", "question"):
        return excerpt is best
    return excerpt.score >= best.score * (
        _WORTH_ADDING if hit.document == first.document else _WORTH_ANOTHER_DOCUMENT
    )


def _carries_on(excerpt: _Excerpt, chosen: list[_Excerpt], hits: Sequence[RecallHit]) -> bool:
    """Whether the walk came to another document through a name that the answer so far brings up."""
    hit, so_far = hits[excerpt.position], [hits[each.position] for each in chosen]
    if excerpt.position >= _NEAR_THE_TOP or any(hit.document.kind == each.document.kind for each in so_far):
        return False
    texts = (" ".join(excerpt.lines), " ".join(line for each in chosen for line in each.lines))
    return any(all(name.lower() in text.lower() for text in texts) for name in _names_on_the_way(hit))


def _names_on_the_way(hit: RecallHit) -> list[str]:
    return [hop.name for hop in hit.via if hop.kind != "passage"]


class _Relevance:
    """A word of the question counts by how unusual it is, in the language and among the candidates."""

    def __init__(self, question: str, topic: str, project: str, lines: list[str]) -> None:
        self._why = asks_why(question)
        holders = Counter(stem for line in lines for stem in stems(line))
        everywhere = subject_words(project)
        self._weights: dict[str, float] = {}
        for text, share in ((topic, 0.5), (question, 1)):
            for word in subject_words(text):
                ordinary = 0.4 if is_filler(word) or word in everywhere else 0.7 if is_common(word) else 1
                stem = min(stems(word), default=word)
                rarity = math.log(2 + len(lines) / (holders[stem] + 1))
                self._weights[stem] = share * ordinary * rarity * (stem in holders)
        self._total = sum(self._weights.values()) or 1

    def of(self, lines: list[str], hit: RecallHit) -> list[float]:
        names = [name.lower() for name in _names_on_the_way(hit)]
        opens_a_reply = hit.passage.kind in ("reply", "recap") and opens_event(hit.passage.id)
        return [
            (0.05 + self.covered(line) + 0.1 * any(name in line.lower() for name in names))
            * min(_PLAIN_SENTENCE / len(line), 1) ** 0.5
            * (0.6 if line.startswith("If ") else 1)  # what might be, not what was
            * (1.3 if self._why and _REASON.search(line) else 1)
            + 0.12 * (opens_a_reply and index == 0)
            for index, line in enumerate(lines)
        ]

    def covered(self, text: str) -> float:
        return sum(self._weights.get(stem, 0) for stem in stems(text)) / self._total
