"""Turn what the archive has derived into nodes and edges."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

from engram_store.archive import Archive
from engram_store.graph.decisions import decision_rows
from engram_store.graph.lexicon import HIDDEN, Lexicon
from engram_store.graph.schema import DOCUMENT_TABLES
from engram_store.graph.staging import Row, Staging, Table, quoted
from engram_store.paths import project_path
from engram_store.records import Document, Trace
from engram_store.sources.links import LinkResolver


def edition(document: Document) -> str:
    return f"{document.revision} {document.project_id} {_flat(document.root)}"


class DocumentRows:
    """Stages the part of the graph that each document brings, and notes the shared nodes that it needs."""

    def __init__(self, staging: Staging, lexicon: Lexicon) -> None:
        self.entities: set[str] = set()
        self.files: dict[str, Row] = {}
        self._add = staging.add
        self._add_lines = staging.add_lines
        self._redirects = lexicon.redirects

    def add(self, document: Document, trace: Trace) -> None:
        table, number = DOCUMENT_TABLES[document.kind], document.number
        part = "Recollection" if document.kind == "chat" else "Passage"
        entities = self._add_mentions(number, table, part, trace)
        ended = max(int(document.ended), 0)
        self._add((table,), [(number, document.project_id, edition(document), entities, ended, trace.slots)])
        if document.project_id:
            self._add(("IN_PROJECT", table, "Project"), [(number, document.project_id)])
        for name, ids in ((part, trace.prose), ("Recap", trace.recaps)):
            lines = [f"{passage},{number}" for passage in ids]
            self._add_lines((name,), lines)
            self._add_lines(("PART_OF", name, table), lines)
        names = {self._redirects.get(key, key) for key in trace.names} - {HIDDEN}
        self.entities |= names
        self._add(("NAMES", "Entity", "Article"), [(key, number) for key in names])
        self._add_actions(document, trace)

    def _add_mentions(self, number: int, table: str, part: str, trace: Trace) -> int:
        counts: dict[str, int] = defaultdict(int)
        passages: dict[str, set[int]] = defaultdict(set)
        for mention in trace.mentions:
            if (key := self._redirects.get(mention.key, mention.key)) != HIDDEN:
                counts[key] += mention.count
                passages[key].update(mention.passages)
        self.entities.update(counts)
        cells = {key: quoted(key) for key in counts}
        in_document = [f"{cell},{number},{counts[key]}" for key, cell in cells.items()]
        in_passages = [f"{cell},{each},1" for key, cell in cells.items() for each in passages[key]]
        self._add_lines(("MENTIONED_IN", "Entity", table), in_document)
        self._add_lines(("MENTIONED_IN", "Entity", part), in_passages)
        return len(counts)

    def _add_actions(self, document: Document, trace: Trace) -> None:
        number, steps = document.number, trace.steps
        actions = [
            f"{s.passage},{number},{s.kind},{int(s.at)},{s.outcome},{s.commit and quoted(_flat(s.commit))}"
            for s in steps
        ]
        self._add_lines(("Action",), actions)
        self._add_lines(("PART_OF", "Action", "Session"), [f"{step.passage},{number}" for step in steps])
        edits = [step for step in steps if step.path and step.outcome == "ok"]
        files = {path: quoted(self._file(document, path)) for path in {step.path for step in edits}}
        self._add_lines(
            ("EDITED", "Action", "File"), [f"{step.passage},{files[step.path]}" for step in edits]
        )

    def _file(self, document: Document, path: str) -> str:
        path = _flat(project_path(path, (document.root, document.checkout)))
        file_id = f"{document.project_id}:{path}"
        self.files[file_id] = (file_id, document.project_id, path)
        return file_id


def web_rows(archive: Archive, documents: dict[int, Document]) -> dict[Table, Sequence[Row]]:
    """The edges between documents, in an order that depends on their content alone."""
    sessions = {document.id: number for number, document in documents.items() if document.kind == "session"}
    forks = [
        (number, sessions[each.forked_from])
        for number, each in documents.items()
        if each.forked_from in sessions
    ]
    return {
        ("LINKS_TO", "Article", "Article"): sorted(set(_links(archive, documents))),
        ("CONTINUES", "Session", "Session"): sorted(forks),
        **decision_rows(archive, documents),
    }


def _links(archive: Archive, documents: dict[int, Document]) -> Iterator[tuple[int, int]]:
    notes = {document.path: number for number, document in documents.items() if document.kind == "note"}
    resolver = LinkResolver(notes)
    for source, links in archive.digests.links().items():
        for link in links if source in documents else ():
            target = notes.get(resolver.resolve(documents[source].path, link) or "")
            if target and target != source:
                yield source, target


def _flat(text: str) -> str:
    return " ".join(text.splitlines())
