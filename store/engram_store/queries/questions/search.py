"""engram search"""

from collections.abc import Iterator
from typing import Annotated, Any

from msgspec import Struct

from engram_store.model.labels import iso
from engram_store.model.speakers import speaker_heading
from engram_store.queries.query import About, FreeText, InProject, Limit, OfKind, Query
from engram_store.queries.rendering import Line, Remark, Row, Styled, excerpt, headline
from engram_store.queries.scoped import ScopedMemory
from engram_store.queries.shapes import document_json
from engram_store.recall.search import Results, SearchHit

NOTHING_STORED = "Nothing is stored yet. Run `engram ingest`."


class SearchAnswer(Struct, frozen=True):
    results: Results
    nothing_stored: bool


class FindWords(Query[SearchAnswer], frozen=True):
    """Find sessions and notes by their words.

    Also takes "a phrase", -word, OR, project:, agent:, file:, kind:, tag:, by:me, by:agent, by:tool,
    since:7d and until:2026-05-01.
    """

    command = "search"
    browses = True

    text: FreeText
    project: InProject = None
    kind: OfKind = None
    messages: Annotated[bool, About("One hit a message, not one a session or note.")] = False
    limit: Limit = 20

    def run(self, memory: ScopedMemory) -> SearchAnswer:
        results = memory.narrowed(self.project, self.kind).search(
            self.text, self.limit, messages=self.messages
        )
        return SearchAnswer(results, nothing_stored=not memory.library.listings())

    def warnings(self, result: SearchAnswer) -> list[str]:
        return [result.results.problem] if result.results.problem else []

    def as_json(self, result: SearchAnswer) -> dict[str, Any]:
        results = result.results
        snippet = results.highlighter.snippet
        hits = [
            document_json(hit.document)
            | {"ref": hit.passage.ref, "snippet": snippet(hit.passage.text)}
            | {"origin": hit.passage.origin, "at": iso(hit.passage.at)}
            for hit in results.hits
        ]
        mended = [{"typed": typed, "meant": meant} for typed, meant in results.mended.items()]
        about = {"match": results.match, "total": results.total, "mended": mended}
        return about | {"hits": hits, "problem": results.problem}

    def as_text(self, result: SearchAnswer, width: int) -> Iterator[Row]:
        results = result.results
        if results.match == "none":
            yield Remark(NOTHING_STORED if result.nothing_stored else "Nothing found.")
        elif results.mended:
            yield Remark(f"Nothing has these words as typed. The nearest, with {results.mendings}:")
        elif results.match == "loose":
            yield Remark(
                f"{'No message' if self.messages else 'Nothing'} has all of these words. The nearest:"
            )
        highlighter = results.highlighter
        for hit in results.hits:
            yield _message_headline(hit) if self.messages else headline(hit.document)
            snippet = highlighter.snippet(hit.passage.text, min(width - 4, 200))
            matches = highlighter.spans(snippet)
            if hit.passage.kind != "title" or matches:
                yield excerpt(snippet, matches, hit.passage.ref)


def _message_headline(hit: SearchHit) -> Line:
    """With the message's own date, and who wrote it."""
    pieces = headline(hit.document, hit.passage.at).pieces
    if hit.document.kind == "note":
        return Line(pieces)
    speaker = speaker_heading(hit.passage.origin if hit.document.kind == "chat" else hit.passage.kind)
    return Line([*pieces, Styled("  "), Styled(speaker, "yellow")])
