"""Turn what the archive has derived into nodes and edges."""

from collections import defaultdict

from msgspec.structs import replace

from engram_store.archive import Archive
from engram_store.graph.facts import fact_rows
from engram_store.graph.lexicon import HIDDEN, Lexicon
from engram_store.graph.schema import DOCUMENT_TABLES, prose_table
from engram_store.graph.staging import Row, Staging, Table, quoted
from engram_store.model.facts import Node
from engram_store.model.paths import portable, project_path
from engram_store.model.records import Document, Mention, Trace


class PartRows:
    """Stages each document's passages, actions and facts, and notes the files that these need."""

    def __init__(self, staging: Staging, archive: Archive, lexicon: Lexicon) -> None:
        self.files: dict[str, Row] = {}
        self._archive = archive
        self._redirects = lexicon.redirects
        self._add = staging.add
        self._add_csv = staging.add_csv

    def add(self, document: Document, trace: Trace) -> None:
        table, number, steps = DOCUMENT_TABLES[document.kind], document.number, trace.steps
        for name, ids in ((prose_table(document.kind), trace.prose), ("Recap", trace.recaps)):
            lines = "".join([f"{each},{number}\n" for each in ids])
            self._add_csv((name,), lines)
            self._add_csv(("PART_OF", name, table), lines)
        actions = [
            f"{s.passage},{number},{s.kind},{int(s.at)},{s.outcome},{s.commit and quoted(_flat(s.commit))}\n"
            for s in steps
        ]
        self._add_csv(("Action",), "".join(actions))
        self._add_csv(("PART_OF", "Action", "Session"), "".join([f"{s.passage},{number}\n" for s in steps]))
        edits = [step for step in steps if step.path and step.outcome == "ok"]
        files = {path: quoted(self._file(document, path)) for path in {step.path for step in edits}}
        edited = [f"{step.passage},{files[step.path]}\n" for step in edits]
        self._add_csv(("EDITED", "Action", "File"), "".join(edited))
        self._add_facts(document, trace)

    def _add_facts(self, document: Document, trace: Trace) -> None:
        nodes = [node for _, node in self._archive.facts.rows(Node, [document.number])]
        if not nodes:
            return
        redirected = {each.key: self._redirects.get(each.key, each.key) for each in trace.mentions}
        entities = {key: entity for key, entity in redirected.items() if entity != HIDDEN}
        tables: dict[Table, list[Row]] = defaultdict(list)
        for table, row in fact_rows(document, trace, nodes, self._file, entities):
            tables[table].append(row)
        for table, rows in tables.items():
            self._add(table, rows)

    def _file(self, document: Document, path: str) -> str:
        path = _flat(project_path(portable(path), (document.root, document.checkout)))
        file_id = f"{document.project_id}:{path}"
        self.files[file_id] = (file_id, document.project_id, path)
        return file_id


class DocumentRows:
    """Stages each document's own node and its mentions, and notes the entities that these need."""

    def __init__(self, staging: Staging, lexicon: Lexicon) -> None:
        self.entities: set[str] = set()
        self._add = staging.add
        self._add_csv = staging.add_csv
        self._redirects = lexicon.redirects

    def add(self, document: Document, trace: Trace) -> None:
        table, number = DOCUMENT_TABLES[document.kind], document.number
        entities = self._add_mentions(document, trace)
        ended = max(int(document.ended), 0)
        self._add((table,), [(number, document.project_id, entities, ended, trace.slots)])
        names = {self._redirects.get(key, key) for key in trace.names} - {HIDDEN}
        self.entities |= names
        self._add(("NAMES", "Entity", "Article"), [(key, number) for key in names])

    def _add_mentions(self, document: Document, trace: Trace) -> int:
        mentions: dict[str, Mention] = {}
        for mention in trace.mentions:
            key = self._redirects.get(mention.key, mention.key)
            mentions[key] = _joined(mentions[key], mention) if key in mentions else mention
        mentions.pop(HIDDEN, None)
        self.entities.update(mentions)
        cells = [(quoted(key), mention) for key, mention in mentions.items()]
        number = str(document.number)
        in_document = [f"{cell},{number},{mention.count}\n" for cell, mention in cells]
        in_passages = [f"{cell},{each},1\n" for cell, mention in cells for each in mention.passages]
        self._add_csv(("MENTIONED_IN", "Entity", DOCUMENT_TABLES[document.kind]), "".join(in_document))
        self._add_csv(("MENTIONED_IN", "Entity", prose_table(document.kind)), "".join(in_passages))
        return len(mentions)


def _joined(one: Mention, other: Mention) -> Mention:
    return replace(one, count=one.count + other.count, passages=sorted({*one.passages, *other.passages}))


def _flat(text: str) -> str:
    return " ".join(text.splitlines())
