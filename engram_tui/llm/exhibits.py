"""The numbered sources that a model is shown, and the stored words that each one cites."""

from collections.abc import Iterable, Iterator
from functools import cache
from typing import Any

from msgspec import Struct
from msgspec.structs import astuple

from engram_store.errors import NotFoundError
from engram_store.library.documents import Library
from engram_store.model.labels import day
from engram_store.model.records import Document, Origin, Passage
from engram_store.model.refs import Ref
from engram_store.model.speakers import SPEAKERS
from engram_store.queries.query import Query
from engram_store.queries.rendering import Line, Remark, Row, plain_lines
from engram_store.queries.scoped import ScopedMemory
from engram_store.recall.packing import Quote
from engram_store.recall.results import Hop, RecallHit
from engram_store.sources.agents import short_id

_WIDTH = 400  # columns; a model needs longer excerpts than a terminal
_SHORTEST_PASSAGE = 30  # characters; a shorter one could be found in a text by chance


class Exhibit(Struct, frozen=True):
    quote: Quote
    hit: RecallHit | None = None  # none for counts and other text that no single passage holds


class Finding(Struct, frozen=True):
    """What one look-up gave."""

    exhibits: list[Exhibit]
    documents: set[str] = set()  # the ids of all that it drew on, quoted or not


def exhibit_of(hit: RecallHit) -> Exhibit:
    document, passage = hit.document, hit.passage
    facts = (document.kind, passage.heading or document.title, document.project, day(passage.at))
    label = ", ".join(dict.fromkeys(filter(None, (*facts, SPEAKERS[passage.origin].to_model))))
    return Exhibit(Quote(label, passage.text), hit)


def is_own_answer(hit: RecallHit) -> bool:
    """What engram once answered is no evidence."""
    return (hit.passage.kind, hit.passage.origin) == ("recollection", "assistant")


def look_up(query: Query[Any], memory: ScopedMemory, step: str) -> Finding:
    """`step` describes the look-up."""
    result = query.run(memory)
    documents = {each.id: each for each in _documents_in(result, memory.library)}
    rows = [*map(Remark, query.warnings(result)), *query.as_text(result, _WIDTH)]
    cutter = _Cutter(memory.library, list(documents.values()), step)
    exhibits = [each for each in cutter.cut(rows) if not (each.hit and is_own_answer(each.hit))]
    return Finding(exhibits, documents.keys() | {each.hit.document.id for each in exhibits if each.hit})


class _Cutter:
    """Cuts a query's text into exhibits, each ending with the words that it cites."""

    def __init__(self, library: Library, documents: list[Document], step: str) -> None:
        self._library, self._documents, self._step = library, documents, step
        self._passages = cache(library.passages)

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

    def _without_refs(self, lines: list[str]) -> Iterator[Exhibit]:
        """One document's text is cut at its passages, and a list of documents at each that it names."""
        text = "\n".join(lines)
        if len(self._documents) == 1 and (quoted := list(self._at_passages(text, self._documents[0]))):
            yield from quoted
        elif text.strip():
            starts = {0: None} | self._headings(lines)
            for (start, document), end in zip(starts.items(), [*list(starts)[1:], len(lines)], strict=True):
                if part := "\n".join(lines[start:end]).strip():
                    yield self._exhibit(part, self._opening(document) if document else None)

    def _headings(self, lines: list[str]) -> dict[int, Document | None]:
        """The lines that name a document by its id."""
        named = {short_id(each): each for each in self._documents} | {
            each.id: each for each in self._documents
        }
        found = (
            (at, next(filter(None, map(named.get, line.split()[:4])), None)) for at, line in enumerate(lines)
        )
        return {at: document for at, document in found if document}

    def _at_passages(self, text: str, document: Document) -> Iterator[Exhibit]:
        telling = (each for each in self._passages(document) if len(each.text.strip()) >= _SHORTEST_PASSAGE)
        starts = ((text.find(each.text.strip()), each) for each in telling if each.kind != "title")
        done = 0
        for start, passage in sorted(starts, key=lambda pair: pair[0]):
            if start >= done:
                end = start + len(passage.text.strip())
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

    def _opening(self, document: Document) -> RecallHit | None:
        passages = sorted(self._passages(document), key=lambda each: (each.kind == "title", each.at))
        return self._hit(document, passages[0]) if passages else None

    def _hit(self, document: Document, passage: Passage) -> RecallHit:
        return RecallHit(document, passage, 0, [Hop("passage", self._step, passage.ref)])

    def _exhibit(self, text: str, hit: RecallHit | None) -> Exhibit:
        return Exhibit(Quote(f"look-up {self._step.partition(':')[0]}", text.strip()), hit)


def _documents_in(value: object, library: Library) -> Iterator[Document]:
    """Every document that a result holds, or names by its id or a ref, however deep."""
    if isinstance(value, Document):
        yield value
    elif isinstance(value, str):
        if len(value) < 200 and (document := library.get(value.partition("@")[0])):
            yield document
    elif isinstance(value, Struct):
        yield from _documents_in(astuple(value), library)
    elif isinstance(value, dict):
        yield from _documents_in(list(value.items()), library)
    elif isinstance(value, list | tuple | set | frozenset):
        for each in value:
            yield from _documents_in(each, library)
