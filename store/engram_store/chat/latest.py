"""Answer "now" and "end up" from the latest evidence, and say what came before it."""

from collections.abc import Sequence

from engram_store.chat.intent import stems, telling_words
from engram_store.model.labels import day
from engram_store.recall.results import RecallHit

_LEAST_SCORE = 0.25  # of the best hit's
_LEAST_COVERED = 0.6  # of the question's words that the fullest session holds


def latest_and_earlier(question: str, hits: Sequence[RecallHit]) -> tuple[list[RecallHit], list[RecallHit]]:
    """The hits of the last day that is clearly on the subject, and those from before. Notes have no day."""
    best = max((hit.score for hit in hits), default=0)
    dated = [hit for hit in hits if hit.document.kind != "note" and hit.passage.origin != "tool"]
    strong = [hit for hit in dated if hit.score >= _LEAST_SCORE * best]
    wanted = stems(" ".join(telling_words(question)))
    covered = {
        hit.passage.ref: len(wanted & stems(f"{hit.document.title} {hit.passage.text}")) for hit in strong
    }
    fullest = max(covered.values(), default=0)
    times = [hit.passage.at for hit in strong if covered[hit.passage.ref] >= _LEAST_COVERED * fullest]
    if not times:
        return [], []
    last = day(max(times))
    documents = {hit.document for hit in strong}
    told = [hit for hit in dated if hit.document in documents and hit.passage.kind not in ("prompt", "title")]
    return [hit for hit in told if day(hit.passage.at) == last], [
        hit for hit in told if day(hit.passage.at) < last
    ]
