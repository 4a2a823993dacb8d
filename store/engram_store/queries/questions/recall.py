"""engram recall"""

from collections.abc import Iterator
from typing import Any

from msgspec import Struct

from engram_store.queries.query import FreeText, InProject, Limit, OfKind, Query
from engram_store.queries.questions.search import NOTHING_STORED
from engram_store.queries.rendering import Remark, Row, Styled, excerpt, headline, line
from engram_store.queries.scoped import ScopedMemory
from engram_store.queries.shapes import hit_json
from engram_store.recall.highlight import Highlighter
from engram_store.recall.results import Recalled, trail
from engram_store.text.plain import STOP_WORDS


class RecallAnswer(Struct, frozen=True):
    recalled: Recalled
    nothing_stored: bool
    sessions_hidden: bool


class RecallPassages(Query[RecallAnswer], frozen=True):
    """Find the passages that answer a question, and show what led to each."""

    command = "recall"

    text: FreeText
    project: InProject = None
    kind: OfKind = None
    limit: Limit = 10

    def run(self, memory: ScopedMemory) -> RecallAnswer:
        recalled = memory.narrowed(self.project, self.kind).recall(self.text, self.limit)
        nothing_stored = not (memory.hides_sessions or memory.library.listings())
        return RecallAnswer(recalled, nothing_stored, memory.hides_sessions)

    def warnings(self, result: RecallAnswer) -> list[str]:
        return [result.recalled.notice] if result.recalled.notice else []

    def as_json(self, result: RecallAnswer) -> dict[str, Any]:
        recalled = result.recalled
        hits = [hit_json(hit) for hit in recalled.hits]
        return {
            "found": recalled.found,
            "certainty": recalled.certainty,
            "unknown_words": recalled.unknown_words,
            "hits": hits,
        }

    def as_text(self, result: RecallAnswer, width: int) -> Iterator[Row]:
        if result.nothing_stored:
            yield Remark(NOTHING_STORED)
        elif not result.recalled.found:
            yield Remark(_not_found(result.recalled))
        if result.sessions_hidden:
            yield Remark("Sessions were left out. `engram config set sessions.retrieval true` lets them in.")
        highlighter = Highlighter(word for word in self.text.split() if word.lower() not in STOP_WORDS)
        for hit in result.recalled.hits:
            snippet = highlighter.snippet(hit.passage.text, min(2 * width - 8, 240))
            yield headline(hit.document, hit.passage.at)
            yield excerpt(snippet, highlighter.spans(snippet), hit.passage.ref)
            if hit.via:
                yield line(" ", Styled(f"via {trail(hit)}", "dim"))


def _not_found(recalled: Recalled) -> str:
    verdict = "Memory seems to hold nothing on this."
    if recalled.certainty == "uncertain":
        verdict = "It is uncertain whether this came up."
    elif recalled.unknown_words:
        verdict = f"Memory holds nothing on this. Never seen: {', '.join(recalled.unknown_words)}."
    return f"{verdict} The nearest:" if recalled.hits else verdict
