"""engram search"""

from collections.abc import Iterator
from typing import Any

from msgspec import Struct

from engram_store.queries.query import FreeText, InProject, Limit, OfKind, Query
from engram_store.queries.rendering import Remark, Row, excerpt, headline
from engram_store.queries.scoped import ScopedMemory
from engram_store.queries.shapes import document_json
from engram_store.recall.search import Results

NOTHING_STORED = "Nothing is stored yet. Run `engram ingest`."


class SearchAnswer(Struct, frozen=True):
    results: Results
    nothing_stored: bool


class FindWords(Query[SearchAnswer], frozen=True):
    """Find sessions and notes by their words.

    Also takes "a phrase", -word, OR, project:, agent:, file:, kind:, since:7d and until:2026-05-01.
    """

    command = "search"
    browses = True

    text: FreeText
    project: InProject = None
    kind: OfKind = None
    limit: Limit = 20

    def run(self, memory: ScopedMemory) -> SearchAnswer:
        results = memory.narrowed(self.project, self.kind).search(self.text, self.limit)
        return SearchAnswer(results, nothing_stored=not memory.library.by_number())

    def warnings(self, result: SearchAnswer) -> list[str]:
        return [result.results.problem] if result.results.problem else []

    def as_json(self, result: SearchAnswer) -> dict[str, Any]:
        results = result.results
        snippet = results.highlighter.snippet
        hits = [
            document_json(hit.document) | {"ref": hit.passage.ref, "snippet": snippet(hit.passage.text)}
            for hit in results.hits
        ]
        return {"match": results.match, "total": results.total, "hits": hits, "problem": results.problem}

    def as_text(self, result: SearchAnswer, width: int) -> Iterator[Row]:
        results = result.results
        if results.match == "none":
            yield Remark(NOTHING_STORED if result.nothing_stored else "Nothing found.")
        elif results.match == "loose":
            yield Remark("Nothing has all of these words. The nearest:")
        highlighter = results.highlighter
        for hit in results.hits:
            yield headline(hit.document)
            snippet = highlighter.snippet(hit.passage.text, min(width - 4, 200))
            matches = highlighter.spans(snippet)
            if hit.passage.kind != "title" or matches:
                yield excerpt(snippet, matches, hit.passage.ref)
