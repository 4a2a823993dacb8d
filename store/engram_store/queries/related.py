"""How documents relate: by the notes that a session worked on, by shared entities, and by links."""

import math
from collections import Counter, defaultdict
from typing import Literal

from msgspec import Struct

from engram_store.graph import Graph, dashboard, explore
from engram_store.graph.schema import DOCUMENT_TABLES
from engram_store.library.documents import Library
from engram_store.model.paths import base_name, portable
from engram_store.model.records import Document, Trace
from engram_store.queries.cloud import project_keys, subject_score

Touch = Literal["edited", "read", ""]

_TOUCH_ORDER: tuple[Touch, ...] = ("edited", "read", "")
_LEAST_SCORE = 0.04  # scores are roughly cosines
_LEAST_SHARE = 0.2  # of the best score
_TELLING = 0.8  # with a shared entity of this rarity, a third of the least score will do
_HUB_ENTITIES = 30
_OTHER_PROJECT = 0.5
_SHARED_SHOWN = 6


class RelatedDocument(Struct):
    document: Document
    score: float = 0.0
    shared: dict[str, str] = {}  # entities' names by key, the most characteristic first
    is_strong: bool = False
    touch: Touch = ""  # what the session did with the note's file
    ref: str = ""  # the passage of `document` that they have most in common

    @property
    def reason(self) -> str:
        """Such as "edited · relay, bootstrap"."""
        return " · ".join(filter(None, (self.touch, ", ".join(list(self.shared.values())[:_SHARED_SHOWN]))))


class NoteLinks(Struct, frozen=True):
    incoming: list[Document]
    outgoing: list[Document]


class Relations:
    def __init__(self, graph: Graph, library: Library) -> None:
        self._graph = graph
        self._library = library

    def of(self, document: Document, limit: int = 10) -> list[RelatedDocument]:
        """The notes that go with a session, or the sessions that go with a note. Edits and reads lead."""
        relations = self._by_entities(document)
        for other, touch in self._touches(document).items():
            relations.setdefault(other.number, RelatedDocument(other)).touch = touch
        least = _LEAST_SHARE * max((each.score for each in relations.values()), default=0)
        kept = [each for each in relations.values() if each.touch or (each.is_strong and each.score >= least)]
        kept.sort(key=lambda each: (_TOUCH_ORDER.index(each.touch), -each.score, each.document.id))
        return self._with_refs(kept[: limit or None], document)

    def links(self, note: Document) -> NoteLinks:
        """The notes that link to a note, and those that it links to."""
        pairs = {(source, target) for source, target in explore.links_of(self._graph, note.number)}
        notes = sorted(self._library.documents("note"), key=lambda each: (each.title.casefold(), each.path))
        return NoteLinks(
            [each for each in notes if (each.number, note.number) in pairs],
            [each for each in notes if (note.number, each.number) in pairs],
        )

    def _by_entities(self, document: Document) -> dict[int, RelatedDocument]:
        """A shared entity weighs by its rarity and by both documents' mentions.

        A hub such as a changelog names much, and each thing once, so single mentions and size are damped.
        """
        catalog = self._library.by_number()
        table = DOCUMENT_TABLES[document.kind]
        other_table = DOCUMENT_TABLES["session" if document.kind == "note" else "note"]
        frequencies = dashboard.document_frequencies(self._graph, table, document.number)
        rows = dashboard.shared_entities(self._graph, table, document.number, other_table)
        in_notes = Counter(row[0] for row in rows if document.kind != "note")
        projects = project_keys(self._library)
        shared: dict[int, list[tuple[float, float, str, str]]] = defaultdict(list)
        for key, name, shape, mine, theirs, other, size in rows:
            rarity = math.log1p(len(catalog) / frequencies[key]) / math.log1p(len(catalog) / 2)
            rarity *= math.sqrt(min(subject_score(key, name, shape, projects), 1))
            in_session, in_note = (theirs, mine) if document.kind == "note" else (mine, theirs)
            weight = rarity**2 * math.log1p(in_session) * math.log(0.5 + in_note)
            if in_note == 1 and (len(frequencies) if document.kind == "note" else size) > _HUB_ENTITIES:
                rarity = 0  # one line of a hub is not telling, however rare its name
            if weight and other in catalog:
                weight /= math.sqrt(len(frequencies) * max(size, 1) * max(in_notes[key], 1))
                shared[other].append((weight, rarity, key, name))
        return {other: _relation(document, catalog[other], each) for other, each in shared.items()}

    def _touches(self, document: Document) -> dict[Document, Touch]:
        if document.kind == "note":
            pairs = [(each, document) for each in self._library.sessions_touching(base_name(document.path))]
        else:
            pairs = [(document, note) for note in self._library.documents("note")]
        files = self._library.files({session.number for session, _ in pairs})
        paths = {
            (session, note): own
            for session, note in pairs
            if (own := self._paths_of(note, session, files.get(session.number, [])))
        }
        traces = self._library.traces({session.number for session, _ in paths})
        return {
            session if note is document else note: "edited" if _edit(traces[session.number], own) else "read"
            for (session, note), own in paths.items()
        }

    def _paths_of(self, note: Document, session: Document, files: list[str]) -> list[str]:
        """The session's files that are this note, in any checkout or copy of its project."""
        place, name = portable(note.path), base_name(note.path)

        def is_note(path: str) -> bool:
            relative = session.path_in_project(path)
            if note.project_id and note.project_id == session.project_id:
                return relative == note.path_in_project(place)
            return path == place or place.endswith(f"/{session.project_short_name}/{relative}")

        named = (path for path in files if path.endswith(name))
        return [path for path in named if is_note(path) and self._library.shows_file(session, path)]

    def _with_refs(self, relations: list[RelatedDocument], origin: Document) -> list[RelatedDocument]:
        traces = self._library.traces(each.document.number for each in relations)
        passages = {}
        for relation in relations:
            other = relation.document
            trace = traces.get(relation.document.number, Trace())
            edited = (
                self._paths_of(origin, other, [step.path for step in trace.steps]) if relation.touch else []
            )
            passages[_edit(trace, edited) or _shared_passage(trace, list(relation.shared))] = relation
        for passage in self._library.passages_by_id(passages):
            passages[passage.id].ref = passage.ref
        return relations


def _relation(
    document: Document, other: Document, shared: list[tuple[float, float, str, str]]
) -> RelatedDocument:
    """`shared` has each entity's weight, rarity, key and name."""
    score = math.fsum(weight for weight, *_ in shared)
    if document.project_id and other.project_id and document.project_short_name != other.project_short_name:
        score *= _OTHER_PROJECT
    names = {key: name for *_, key, name in sorted(shared, key=lambda each: (-each[0], each[2]))}
    is_telling = any(rarity >= _TELLING for _, rarity, *_ in shared)
    return RelatedDocument(other, score, names, score >= _LEAST_SCORE / (3 if is_telling else 1))


def _edit(trace: Trace, paths: list[str]) -> int:
    """The passage of the first edit of one of these files, or 0."""
    edits = (step for step in trace.steps if step.kind == "edit" and step.outcome == "ok")
    return next((step.passage for step in edits if step.path in paths), 0)


def _shared_passage(trace: Trace, keys: list[str]) -> int:
    """The first passage with most of these entities, of which the earlier ones count for more."""
    weights: dict[int, float] = defaultdict(float)
    for mention in trace.mentions:
        if mention.key in keys:
            for passage in mention.passages:
                weights[passage] += 1 / (1 + keys.index(mention.key))
    return max(sorted(weights), key=weights.__getitem__, default=0)
