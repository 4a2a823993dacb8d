"""The numbered sources that a model is shown, and the stored words that each one cites."""

import re
from collections.abc import Iterable, Iterator
from functools import cache
from typing import Any

from msgspec import Struct
from msgspec.structs import astuple, replace

from engram_store.errors import NotFoundError
from engram_store.library.documents import Library
from engram_store.model.decisions import Decision
from engram_store.model.labels import day
from engram_store.model.records import Document, Origin, Passage
from engram_store.model.refs import Ref
from engram_store.model.speakers import SPEAKERS
from engram_store.queries.query import Query
from engram_store.queries.questions.lookup import Excerpts
from engram_store.queries.rendering import Line, Remark, Row, plain_lines
from engram_store.queries.routing.draft import Routed
from engram_store.queries.scoped import ScopedMemory
from engram_store.recall.packing import Quote
from engram_store.recall.results import Hop, RecallHit
from engram_store.sources.agents import short_id
from engram_store.text.citations import find_citations, uncited

_WIDTH = 400  # columns; a model needs longer excerpts than a terminal
_LONGEST_NAME = 300  # characters of an id or a ref
_SHORTEST_PASSAGE = 30  # characters; a shorter one could be found in a text by chance
_LONGEST_LEAD_IN = 120  # characters before a passage, such as its speaker, that are cited with it


class Exhibit(Struct, frozen=True):
    quote: Quote
    hit: RecallHit | None = None  # none for counts and other text that no single passage holds


class LookupResult(Struct, frozen=True):
    """What one look-up gave."""

    exhibits: list[Exhibit]
    documents: set[str] = set()  # the ids of all that it drew on, quoted or not


def exhibit_of(hit: RecallHit) -> Exhibit:
    document, passage = hit.document, hit.passage
    facts = (document.kind, passage.heading or document.title, document.project, day(passage.at))
    label = ", ".join(dict.fromkeys(filter(None, (*facts, SPEAKERS[passage.origin].to_model))))
    return Exhibit(Quote(label, passage.text), hit)


def look_up(query: Query[Any], memory: ScopedMemory, step: str) -> LookupResult:
    """`step` describes the look-up."""
    result = query.run(memory)
    splitter, computed = _ExhibitSplitter(memory.library, result, step), []
    if isinstance(result, Excerpts) and result.routed:  # its own [1] and [2] would name other sources here
        computed = list(splitter.routed(result.routed))
        result = replace(result, routed=None)
    rows = [*map(Remark, query.warnings(result)), *query.as_text(result, _WIDTH)]
    if computed and not result.excerpts:
        rows = []
    exhibits = [each for each in splitter.cut(rows) if not (each.hit and each.hit.passage.is_own_answer)]
    return LookupResult(
        computed + exhibits,
        splitter.documents.keys() | {each.hit.document.id for each in exhibits if each.hit},
    )


class _ExhibitSplitter:
    """Cuts a query's text into exhibits, each with the words that it cites."""

    def __init__(self, library: Library, result: object, step: str) -> None:
        self._library, self._step = library, step
        self._passages = cache(library.passages)
        parts = list(_parts(result))
        texts = {each for each in parts if isinstance(each, str) and len(each) < _LONGEST_NAME}
        named = filter(None, (library.get(each.partition("@")[0]) for each in texts))
        held = (each for each in parts if isinstance(each, Document))
        self.documents = {each.id: each for each in (*named, *held)}
        self._refs = sorted(filter(Ref.parse, texts))
        # What a row may start with: a document's id, or a decision's, which stands for its ref.
        self._names = {
            name: each.id for each in self.documents.values() for name in (each.id, short_id(each))
        }
        self._names |= {each.id: each.ref for each in parts if isinstance(each, Decision)}

    def cut(self, rows: Iterable[Row]) -> Iterator[Exhibit]:
        lines: list[str] = []
        for row in rows:
            lines += plain_lines(row)
            if isinstance(row, Line) and (hit := self._cited(row.ref)):
                # A heading belongs to the quote below it, but what comes before that heading does not.
                heading = max(self._headings(lines[:-1]), default=0)
                yield from self._without_refs(lines[:heading])
                yield self._exhibit("\n".join(lines[heading:]), hit)
                lines = []
        yield from self._without_refs(lines)

    def routed(self, routed: Routed) -> Iterator[Exhibit]:
        for line in filter(None, routed.text.splitlines()):
            cited = [routed.hits[number - 1] for mark in find_citations(line) for number in mark.numbers]
            yield self._exhibit(uncited(line), cited[0] if cited else None)

    def _without_refs(self, lines: list[str]) -> Iterator[Exhibit]:
        """One document's text is cut at its passages, and a list at each document or decision in it."""
        text = "\n".join(lines)
        if not text.strip():
            return
        if len(self.documents) == 1 and (quoted := list(self._at_passages(text, *self.documents.values()))):
            yield from quoted
            return
        starts = {0: ""} | self._headings(lines)
        for (start, name), end in zip(starts.items(), [*list(starts)[1:], len(lines)], strict=True):
            if part := "\n".join(lines[start:end]).strip():
                yield self._exhibit(part, self._cited(name) or self._nearest(name, part))

    def _headings(self, lines: list[str]) -> dict[int, str]:
        """Where each listed item starts, with its document's id or its ref. An `id:` line follows a title."""
        headings = {}
        for at, line in enumerate(lines):
            if name := next(filter(None, map(self._names.get, line.split()[:4])), ""):
                headings[at - 1 if at and line.startswith("id:") else at] = name
        return headings

    def _at_passages(self, text: str, document: Document) -> Iterator[Exhibit]:
        said = (each for each in self._passages(document) if each.kind != "title")
        spans = [(span, each) for each in said for span in _spans_of(each.text.strip(), text)]
        done = 0
        for (start, end), passage in sorted(spans, key=lambda pair: (pair[0][0], -pair[0][1])):
            if start < done:
                continue
            if start - done > _LONGEST_LEAD_IN:
                line_start = max(text.rfind("\n", done, start), start - _LONGEST_LEAD_IN)
                yield self._exhibit(text[done:line_start], None)
                done = line_start
            yield self._exhibit(text[done:end], self._hit(document, passage))
            done = end
        if done and text[done:].strip():
            yield self._exhibit(text[done:], None)

    def _cited(self, name: str) -> RecallHit | None:
        if not (ref := Ref.parse(name)):
            return None
        try:
            citation = self._library.cite(ref)
        except NotFoundError:
            return None
        document, event = citation.document, citation.event
        if event:
            origin: Origin = "tool" if event.action else "person" if event.kind == "prompt" else "assistant"
            return self._hit(document, Passage(0, name, origin, event.kind, event.at, "", citation.text))
        stored = (each for each in self._passages(document) if each.ref == name)
        return self._hit(
            document, next(stored, Passage(0, name, "note", "section", document.ended, "", citation.text))
        )

    def _nearest(self, document_id: str, row: str) -> RecallHit | None:
        """Of the result's refs into the document, the one most like the row; with none, its opening."""
        if not (document := self.documents.get(document_id)):
            return None
        words = set(row.split())
        hits = filter(None, (self._cited(ref) for ref in self._refs if ref.startswith(f"{document_id}@")))
        if best := max(hits, key=lambda hit: len(words.intersection(hit.passage.text.split())), default=None):
            return best
        opening = min(
            self._passages(document), key=lambda each: (each.kind == "title", each.at), default=None
        )
        return self._hit(document, opening) if opening else None

    def _hit(self, document: Document, passage: Passage) -> RecallHit:
        return RecallHit(document, passage, 0, [Hop("passage", self._step, passage.ref)])

    def _exhibit(self, text: str, hit: RecallHit | None) -> Exhibit:
        return Exhibit(Quote(f"look-up {self._step.partition(':')[0]}", text.strip()), hit)


def _spans_of(passage: str, text: str) -> list[tuple[int, int]]:
    """A short passage counts only as a whole message, after its speaker."""
    if not passage or passage not in text:
        return []
    pattern = re.escape(passage)
    if len(passage) < _SHORTEST_PASSAGE:
        pattern = f"(?<=: ){pattern}$"
    return [match.span() for match in re.finditer(pattern, text, re.MULTILINE)]


def _parts(value: object) -> Iterator[object]:
    """All that a query's result holds, however deep."""
    yield value
    if isinstance(value, Struct):
        value = astuple(value)
    elif isinstance(value, dict):
        value = list(value.items())
    if isinstance(value, list | tuple | set | frozenset):
        for each in value:
            yield from _parts(each)
