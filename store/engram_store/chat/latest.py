"""For "now" and "end up": tell the latest evidence on a subject from what came before it."""

import re
from collections.abc import Sequence

from engram_store.chat.intent import subject_stems, telling_words
from engram_store.model.labels import day
from engram_store.recall.results import RecallHit
from engram_store.text.plain import sentences

_STRONG, _WEAK = 0.25, 0.1  # of the best hit's score
_LEAST_COVERED = 0.6  # of the question's words that the best hit holds
_CODE_NAME = re.compile(r"`[^`\s]{4,}`")


def latest_and_earlier(question: str, hits: Sequence[RecallHit]) -> tuple[list[RecallHit], list[RecallHit]]:
    """The hits of the last day that is clearly on the subject, and those from before. Notes have no day."""
    dated = [hit for hit in hits if hit.document.kind != "note" and hit.passage.origin != "tool"]
    relevant = _on_the_subject(question, dated) if dated else []
    if not relevant:
        return [], []
    last = day(max(hit.passage.at for hit in relevant))
    documents = {hit.document for hit in relevant}
    evidence = [
        hit for hit in dated if hit.document in documents and hit.passage.kind not in ("prompt", "title")
    ]
    latest = [hit for hit in evidence if day(hit.passage.at) == last]
    return latest, [hit for hit in evidence if day(hit.passage.at) < last]


def _on_the_subject(question: str, hits: list[RecallHit]) -> list[RecallHit]:
    """Later changes are told in other words, but under the name in code that the best hit gives."""
    wanted = subject_stems(" ".join(telling_words(question)))
    best = max(hits, key=lambda hit: hit.score)

    def covered(text: str) -> int:
        return len(wanted & subject_stems(text))

    said = best.passage.text
    fullest = max((said[start:end] for start, end in sentences(said)), key=covered, default="")
    names = set(_CODE_NAME.findall(fullest))
    least = _LEAST_COVERED * covered(said)
    relevant = []
    for hit in hits:
        count = covered(f"{hit.document.title} {hit.passage.text}")
        share = hit.score / (best.score or 1)
        has_the_name = any(name in hit.passage.text for name in names)
        if count and ((share >= _STRONG and count >= least) or (share >= _WEAK and has_the_name)):
            relevant.append(hit)
    return relevant
