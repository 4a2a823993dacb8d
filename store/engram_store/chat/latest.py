"""For "now" and "end up": tell the latest evidence on a subject from what came before it."""

import re
from collections.abc import Sequence

from engram_store.chat.intent import all_stems, named_words
from engram_store.model.labels import day
from engram_store.queries.routing.cues import CHANGE_TOLD
from engram_store.recall.results import RecallHit
from engram_store.text.plain import sentences

_STRONG, _WEAK = 0.25, 0.1  # of the best hit's score
_LEAST_COVERED = 0.6  # of the question's words that the best hit holds
_CODE_NAME = re.compile(r"`[^`\s]{4,}`")
_COMPOUND = re.compile(r"[^\W\d_]+(?:[./-][^\W\d_]+)+")


def latest_and_earlier(question: str, hits: Sequence[RecallHit]) -> tuple[list[RecallHit], list[RecallHit]]:
    """The hits of the last day that is clearly on the subject, and those from before. Notes have no day."""
    dated = [hit for hit in hits if hit.document.kind != "note" and hit.passage.origin != "tool"]
    relevant = _on_the_subject(question, dated, max(hit.score for hit in hits)) if dated else []
    if not relevant:
        return [], []
    last = day(max(hit.passage.at for hit in relevant))
    documents = {hit.document for hit in relevant}
    evidence = [
        hit for hit in dated if hit.document in documents and hit.passage.kind not in ("prompt", "title")
    ]
    latest = [hit for hit in evidence if day(hit.passage.at) == last]
    return latest, [hit for hit in evidence if day(hit.passage.at) < last]


def deals_with(subject: str, hit: RecallHit, least: float = 0) -> bool:
    """Whether its title and opening, or a sentence on a change, hold the subject: all, or `least` words."""
    wanted = all_stems(subject)
    said = _sentences(hit.passage.text)
    opening = " ".join([hit.document.title, hit.passage.heading, *said[:1]])
    places = (opening, *filter(CHANGE_TOLD.search, said))
    return any(len(_held(wanted, each)) >= (least or len(wanted)) for each in places)


def _on_the_subject(question: str, hits: list[RecallHit], top_score: float) -> list[RecallHit]:
    """Later changes are told in other words, but under the name in code that the best hit gives."""
    subject = " ".join(named_words(question))
    wanted = all_stems(subject)

    def covered(text: str) -> int:
        return len(_held(wanted, text))

    hits = [hit for hit in hits if covered(hit.passage.text) == len(wanted & all_stems(hit.passage.text))]
    if not hits:
        return []
    best = max(hits, key=lambda hit: hit.score)
    said = best.passage.text
    names = set(_CODE_NAME.findall(max(_sentences(said), key=covered, default="")))
    least = _LEAST_COVERED * covered(said)
    # The best hit need not open with the subject, and so nothing older can pass for the latest.
    relevant = [best] if best.score >= _STRONG * top_score and least else []
    for hit in hits:
        share = hit.score / (top_score or 1)
        has_the_name = any(name in hit.passage.text for name in names)
        if (share >= _STRONG and deals_with(subject, hit, max(least, 1))) or (
            share >= _WEAK and has_the_name and deals_with(subject, hit, 1)
        ):
            relevant.append(hit)
    return relevant


def _held(wanted: set[str], text: str) -> set[str]:
    """ "go-git" is a name of its own, and no mention of Go."""
    plain = _COMPOUND.sub(lambda name: name[0] if len(wanted & all_stems(name[0])) > 1 else " ", text)
    return wanted & all_stems(plain)


def _sentences(text: str) -> list[str]:
    return [text[start:end] for start, end in sentences(text)]
