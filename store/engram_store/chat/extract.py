"""Answer with no model: the best excerpts of the best passages, cited."""

from collections.abc import Iterator, Sequence
from itertools import chain, zip_longest

from engram_store.chat.block_ranking import AnswerBlock, BlockRanking
from engram_store.chat.blocks import blocks_of
from engram_store.chat.intent import (
    asks_for_the_gist,
    asks_when,
    subject_stems,
    subject_words,
    telling_words,
    why_subject,
)
from engram_store.model.labels import day
from engram_store.patterns import regex
from engram_store.recall.packing import Repeats
from engram_store.recall.question import question_parts
from engram_store.recall.results import RecallHit
from engram_store.text.citations import quotable
from engram_store.text.common_words import is_common
from engram_store.text.plain import fold, one_line

_LENGTH = 800  # characters, after which no further block is added
_WORTH_ADDING, _WORTH_ANOTHER_DOCUMENT = 3.5, 2.0  # how far below the best block's score
_SUMMARY_LENGTH = 220
_QUOTED_HITS = 20
_GIST_BLOCKS = 4
_NEAR_THE_TOP = 6  # hits
_VERSION = regex(r"\bv?\d+\.\d+\.\d+\b")


def best_sentences(question: str, hits: Sequence[RecallHit], topic: str = "", said: str = "") -> str:
    """Cites the hits by their position, from 1. A follow-up has a `topic`, and skips what was `said`."""
    by_hit: dict[int, list[AnswerBlock]] = {}
    wants_gist = asks_for_the_gist(f"{topic} {question}") and len({hit.document.id for hit in hits}) == 1
    for block in _openings(hits, said) if wants_gist else _choose(question, hits, topic, said):
        by_hit.setdefault(block.hit, []).append(block)
    paragraphs = []
    for position, blocks in by_hit.items():
        hit = hits[position]
        paragraphs.append(f"{_label(question, hit)}{_joined(blocks)} [{position + 1}]")
    return "\n\n".join(paragraphs)


def overview(hits: Sequence[RecallHit]) -> str:
    """A paragraph for each document: when it was, and its summary."""
    documents = [hit.document for hit in hits]
    paragraphs = []
    for each in dict.fromkeys(documents):
        summary = quotable(one_line(each.summary or each.title, _SUMMARY_LENGTH))
        paragraphs.append(f"{day(each.ended)}: {summary} [{documents.index(each) + 1}]")
    if len(paragraphs) > 1:
        paragraphs.insert(0, "The latest first:")
    return "\n\n".join(paragraphs)


def _label(question: str, hit: RecallHit) -> str:
    """What the excerpt itself does not say: the release that a changelog lists it under, or its day."""
    if hit.document.kind == "note":
        version = _VERSION.search(hit.passage.heading)
        return f"{version[0]}: " if version else ""
    return f"{day(hit.passage.at)}: " if asks_when(question) else ""


def _openings(hits: Sequence[RecallHit], said: str) -> list[AnswerBlock]:
    """The gist of one document: how its first hits begin, in the order of time."""
    firsts = (
        AnswerBlock(position, 0, text)
        for position, hit in enumerate(hits)
        for text in blocks_of(hit.passage)[:1]
    )
    unsaid = [block for block in firsts if block.text not in said]
    return sorted(unsaid[:_GIST_BLOCKS], key=lambda block: hits[block.hit].passage.at)


def _choose(question: str, hits: Sequence[RecallHit], topic: str, said: str) -> list[AnswerBlock]:
    """The halves of a two-part question take turns."""
    if not hits:
        return []
    ranking = BlockRanking(hits[:_QUOTED_HITS])
    unsaid = _unsaid(ranking.blocks, said)
    candidates: list[list[AnswerBlock]] = []
    for part in question_parts(question):
        ranked = [pair for pair in ranking.ranked(part, f"{topic} {question}") if pair[1] in unsaid]
        if said:  # a follow-up is not answered with a command's output
            ranked = [pair for pair in ranked if hits[pair[1].hit].passage.origin != "tool"]
        if not ranked:
            return []
        blocks = [block for _, block in ranked]
        candidates.append([*_decision_on(part, blocks, hits), *_worth_quoting(part, ranked, hits)])
    chosen: list[AnswerBlock] = []
    repeats = Repeats()
    for block in filter(None, chain.from_iterable(zip_longest(*candidates))):
        if sum(len(each.text) for each in chosen) < _LENGTH and repeats.is_new(block.text):
            chosen.append(block)
    return chosen


def _unsaid(blocks: list[AnswerBlock], said: str) -> set[AnswerBlock]:
    """A route quotes single sentences, so their block need not be in `said` as a whole."""
    folded = fold(said)
    return {
        block
        for block in blocks
        if block.text not in said
        and (not said or any(word not in folded for word in telling_words(block.text)))
    }


def _decision_on(question: str, blocks: list[AnswerBlock], hits: Sequence[RecallHit]) -> list[AnswerBlock]:
    """The best decision that names the whole subject. It leads, whatever its score."""
    wanted = subject_stems(" ".join(telling_words(why_subject(question))))
    decisions = (block for block in blocks if hits[block.hit].passage.kind == "decision")
    return [block for block in decisions if wanted and wanted <= subject_stems(block.text)][:1]


def _worth_quoting(
    question: str, ranked: list[tuple[float, AnswerBlock]], hits: Sequence[RecallHit]
) -> Iterator[AnswerBlock]:
    """Another document is more often off the subject than on it, so it has to score nearer the best.

    It must also hold one of the unusual words that the best block shares with the question, if there are any.
    """
    best_score, best = ranked[0]
    unusual = " ".join(word for word in subject_words(question) if not is_common(word))
    names = subject_stems(unusual) & subject_stems(best.text)
    for score, block in ranked:
        if block.hit == best.hit and block.place < best.place - 1:
            continue  # a passage is shown in its own order, so this would bury the best block
        hit = hits[block.hit]
        if hit.document == hits[best.hit].document:
            is_worth_it = score >= best_score - _WORTH_ADDING
        else:
            is_worth_it = score >= best_score - _WORTH_ANOTHER_DOCUMENT and _mentions_any(hit, names)
        if is_worth_it or _carries_on(best, block, hits):
            yield block


def _mentions_any(hit: RecallHit, names: set[str]) -> bool:
    text = f"{hit.document.title} {hit.passage.heading} {hit.passage.text}"
    return not names or not names.isdisjoint(subject_stems(text))


def _carries_on(best: AnswerBlock, block: AnswerBlock, hits: Sequence[RecallHit]) -> bool:
    """Whether the walk came to another kind of document through a name that both blocks bring up."""
    hit = hits[block.hit]
    if block.hit >= _NEAR_THE_TOP or hit.passage.kind == "prompt":
        return False
    names = [hop.name.lower() for hop in hit.via if hop.kind != "passage"]
    is_linked = any(name in best.text.lower() and name in block.text.lower() for name in names)
    return is_linked and hit.document.kind != hits[best.hit].document.kind


def _joined(blocks: list[AnswerBlock]) -> str:
    """Blocks of one passage, in its order. An ellipsis stands for what is left out between them."""
    first, *rest = sorted(blocks, key=lambda block: block.place)
    places = {block.place for block in blocks}
    later = (block.text if block.place - 1 in places else f"… {block.text}" for block in rest)
    return " ".join([first.text, *later])
