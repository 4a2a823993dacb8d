"""How likely each block of the recalled passages is to answer a question."""

import math
import re
from collections import Counter, defaultdict
from collections.abc import Sequence

from msgspec import Struct

from engram_store.chat.blocks import BLOCK_LENGTH, blocks_of, commit_message
from engram_store.chat.intent import asks_why, subject_stems, subject_words
from engram_store.model.refs import opens_event
from engram_store.patterns import regex
from engram_store.recall.question import names_notes
from engram_store.recall.results import RecallHit
from engram_store.recall.synonyms import synonyms
from engram_store.text.common_words import is_common, is_filler
from engram_store.text.statements import code_share
from engram_store.text.stems import stem, stem_all

# The weights of the features that make a block's score. They were fitted to benchmarks/questions/fitted.
_PASSAGE_SCORE, _DOCUMENT_SCORE = 0.7, 0.65  # logarithms of recall's scores
_COVERAGE, _EARLIER_COVERAGE = 2.0, 1.5  # of the question, by the block and by the one before it
_AGREEMENT = 0.7  # rare words outside the question that the best blocks of other passages have too
_DEPTH = -0.9  # the logarithm of its place in the passage
_DEPTH_FORGIVEN = 0.6  # for the block that covers most
_LENGTH = 1.25  # a logarithm
_CODE_SHARE = -0.9
_OPENS_REPLY = 0.8
_COMMIT_MESSAGE, _TOOL_OUTPUT = 0.6, -1.6
_OF_KIND = {"prompt": -1.4, "question": -1.4, "brief": -1.9, "recollection": 2.0, "decision": 0.7}
_ONLY_ASKS = -4.5
_NOTE_ASKED_FOR, _NOTE_UNASKED = 1.0, -0.8
_ANSWER_CUE = 0.7
_NAMES_A_CAUSE = 0.8

_SHORTEST_COUNTED = 60  # characters
_BEST_BLOCKS = 12
_CONTEXT_WEIGHT, _SYNONYM_WEIGHT = 0.4, 0.7
_CAUSE = regex(r"root cause|because|the (?:bug|problem|issue|fix)\b", re.IGNORECASE)
_STATEMENT = regex(r"\w+ \w+ \w+[.!] ")
_REASON = regex(r"\b(?:because|since|so|reason|caused?|due to|otherwise|avoids?|means|why)\b", re.IGNORECASE)
# What a question asks for, and the mark of a block that gives it.
_CUES = (
    (
        re.compile(r"\b(?:fix|solve)", re.IGNORECASE),
        re.compile(r"\b(?:fix|now|instead|replac)", re.IGNORECASE),
    ),
    (
        re.compile(
            r"\bhow (?:many|much|long|big)|\b(?:which|what) (?:version|pr|issue|release)\b", re.IGNORECASE
        ),
        re.compile(r"\d"),
    ),
)


class AnswerBlock(Struct, frozen=True):
    hit: int  # the position of its passage among the hits
    place: int  # within the passage
    text: str


class BlockRanking:
    def __init__(self, hits: Sequence[RecallHit]) -> None:
        self._hits = hits
        self.blocks = [
            AnswerBlock(position, place, text)
            for position, hit in enumerate(hits)
            for place, text in enumerate(blocks_of(hit.passage))
        ]
        self._stems = [subject_stems(block.text) for block in self.blocks]
        self._block_counts = Counter(word for each in self._stems for word in each)
        self._document_scores: defaultdict[str, float] = defaultdict(float)
        for hit in hits:
            self._document_scores[hit.document.id] = max(self._document_scores[hit.document.id], hit.score)

    def ranked(self, question: str, context: str) -> list[tuple[float, AnswerBlock]]:
        """The best first. The words of the `context` count too, but for less."""
        coverages = self._coverages(question, context)
        cues = [cue for asking, cue in _CUES if asking.search(question)]
        if asks_why(question):
            cues.append(_REASON)
        note_bonus = _NOTE_ASKED_FOR if names_notes(question) else _NOTE_UNASKED
        scores = [
            self._prior(block)
            + _COVERAGE * coverages[index]
            + _DEPTH * math.log1p(block.place) * (1 - _DEPTH_FORGIVEN * coverages[index])
            + (_EARLIER_COVERAGE * coverages[index - 1] if block.place else 0)
            + (_ANSWER_CUE if any(cue.search(block.text) for cue in cues) else 0)
            + (note_bonus if self._hits[block.hit].document.kind == "note" else 0)
            for index, block in enumerate(self.blocks)
        ]
        agreements = self._agreements(scores, subject_stems(f"{question} {context}"))
        totals = (score + _AGREEMENT * agreement for score, agreement in zip(scores, agreements, strict=True))
        return sorted(zip(totals, self.blocks, strict=True), key=lambda pair: -pair[0])

    def _prior(self, block: AnswerBlock) -> float:
        """The part of a block's score that does not depend on the question."""
        hit = self._hits[block.hit]
        passage, size = hit.passage, len(block.text)
        score = _NAMES_A_CAUSE if _CAUSE.search(block.text) else 0.0
        if hit.in_conversation:
            if block.text.endswith("?") and not _STATEMENT.search(block.text):
                score += _ONLY_ASKS
        else:
            score += _OF_KIND.get(passage.kind, 0.0)
            if passage.origin == "person" and block.text.endswith("?"):
                score += _ONLY_ASKS
            if passage.kind == "reply" and not block.place and opens_event(passage.id):
                score += _OPENS_REPLY
        if passage.origin == "tool":
            score += _COMMIT_MESSAGE if commit_message(passage) else _TOOL_OUTPUT
        return (
            score
            + _PASSAGE_SCORE * math.log(hit.score + 1e-9)
            + _DOCUMENT_SCORE * math.log(self._document_scores[hit.document.id] + 1e-9)
            + _LENGTH * math.log(min(max(size, _SHORTEST_COUNTED), BLOCK_LENGTH))
            + _CODE_SHARE * code_share(block.text)
        )

    def _coverages(self, question: str, context: str) -> list[float]:
        """A word counts by how unusual it is, in the language and among the blocks."""
        project = subject_words(self._hits[0].document.project)
        gains: dict[str, list[float]] = {}
        for text, share in ((context, _CONTEXT_WEIGHT), (question, 1)):
            for word in subject_words(text):
                ordinary = 0.4 if is_filler(word) or word in project else 0.7 if is_common(word) else 1
                held = self._holding(word)
                rarity = math.log(1 + len(held) / (sum(held) + 1))
                gains[stem(word)] = [share * ordinary * rarity * each for each in held]
        return _relative([sum(each[index] for each in gains.values()) for index in range(len(self.blocks))])

    def _holding(self, word: str) -> list[float]:
        """For each block: 1 if it holds the word, and less for a synonym."""
        root, others = stem(word), set(stem_all(synonyms(word)))
        return [
            1 if root in each else 0 if others.isdisjoint(each) else _SYNONYM_WEIGHT for each in self._stems
        ]

    def _agreements(self, scores: list[float], asked: set[str]) -> list[float]:
        """An answer tends to be told more than once: in a reply, a commit and a recap."""
        passages_with: defaultdict[str, set[int]] = defaultdict(set)
        for index in sorted(range(len(scores)), key=lambda each: -scores[each])[:_BEST_BLOCKS]:
            for word in self._stems[index] - asked:
                if not is_common(word):
                    passages_with[word].add(self.blocks[index].hit)
        shared = [
            sum(
                self._rarity(word) * len(passages_with[word] - {block.hit})
                for word in words & passages_with.keys()
            )
            / math.sqrt(len(words) + 10)
            for block, words in zip(self.blocks, self._stems, strict=True)
        ]
        return _relative(shared)

    def _rarity(self, word: str) -> float:
        return math.log(1 + len(self.blocks) / (self._block_counts[word] + 1))


def _relative(values: list[float]) -> list[float]:
    highest = max(values, default=0) or 1
    return [value / highest for value in values]
