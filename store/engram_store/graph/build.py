"""Make a graph file agree with the archive, whether it starts empty or as a copy of the last one."""

from collections.abc import Collection, Sequence
from contextlib import closing
from functools import cached_property
from pathlib import Path
from typing import Any

from engram_store.archive import Archive
from engram_store.graph import schema
from engram_store.graph.engine import Engine
from engram_store.graph.lexicon import Lexicon
from engram_store.graph.rows import DocumentRows, PartRows, cross_document_rows, edition
from engram_store.graph.staging import Row, Staging, Table
from engram_store.text.checksum import checksum

_DOCUMENTS = ":".join(schema.DOCUMENT_TABLES.values())
_WORTH_EXTENDING = 0.25  # the share of documents that may have changed


class CannotExtendError(RuntimeError):
    """So much has changed that the graph has to be built from nothing."""


class Build:
    """Use it within one snapshot of the archive."""

    def __init__(self, archive: Archive, scratch: Path) -> None:
        self._archive = archive
        self._scratch = scratch
        self._documents = {each.number: each for each in archive.documents.catalog() if not each.removed}

    @property
    def redirects(self) -> dict[str, str]:
        return self._lexicon.redirects

    @cached_property
    def cross_checksum(self) -> str:
        return checksum(repr(self._cross_document))

    @cached_property
    def _lexicon(self) -> Lexicon:
        return Lexicon(self._archive)

    @cached_property
    def _cross_document(self) -> dict[Table, Sequence[Row]]:
        return cross_document_rows(self._archive, self._documents)

    def create(self, engine: Engine) -> None:
        engine.begin(list(schema.statements()))
        self._add(engine, self._documents, with_cross=True)

    def extend(self, engine: Engine, redirects: dict[str, str], cross_checksum: str) -> None:
        """Replace the documents that have changed. The arguments tell how the copy was made."""
        held = _held(engine, _DOCUMENTS, "edition")
        wanted = {number: edition(document) for number, document in self._documents.items()}
        outdated = [number for number in held if held[number] != wanted.get(number)]
        missing = [number for number in wanted if wanted[number] != held.get(number)]
        if max(len(outdated), len(missing)) > _WORTH_EXTENDING * len(wanted) or self._regroups(
            engine, redirects
        ):
            raise CannotExtendError
        with_cross = bool(outdated) or cross_checksum != self.cross_checksum
        if with_cross:
            self._remove_cross_document(engine)
        if outdated:
            self._remove(engine, outdated)
        self._add(engine, missing, with_cross)

    def _regroups(self, engine: Engine, redirects: dict[str, str]) -> bool:
        """Whether mentions that are already in the graph now belong to another entity."""
        if any(self.redirects.get(key) != target for key, target in redirects.items()):
            return True
        new = [key for key in self.redirects if key not in redirects]
        return bool(new and engine.query("MATCH (e:Entity) WHERE e.id IN $new RETURN e.id LIMIT 1", new=new))

    def _remove_cross_document(self, engine: Engine) -> None:
        for relation in schema.CROSS_DOCUMENT_RELATIONS:
            engine.query(f"MATCH ()-[r:{relation}]->() DELETE r")
        for table in schema.CROSS_DOCUMENT_NODES:
            engine.query(f"MATCH (n:{table}) DETACH DELETE n")

    def _remove(self, engine: Engine, numbers: list[int]) -> None:
        for table in schema.PART_TABLES:
            engine.query(f"MATCH (n:{table}) WHERE n.document IN $numbers DETACH DELETE n", numbers=numbers)
        for table in schema.DOCUMENT_TABLES.values():
            engine.query(f"MATCH (n:{table}) WHERE n.id IN $numbers DETACH DELETE n", numbers=numbers)

    def _add(self, engine: Engine, numbers: Collection[int], with_cross: bool) -> None:
        """In three loads, each of which runs while the next is staged."""
        with closing(Staging(self._scratch)) as staging:
            for table, rows in self._cross_document.items() if with_cross else ():
                staging.add(table, rows)
            staging.begin_loading(engine, schema.CROSS_DOCUMENT_NODES)

            parts = PartRows(staging, self._archive, self._lexicon)
            self._stage(parts, numbers)
            new_files = parts.files.keys() - _held(engine, "File", "path").keys()
            staging.add(("File",), [parts.files[key] for key in new_files])
            staging.begin_loading(engine, (*schema.PART_TABLES, "File"))

            documents = DocumentRows(staging, self._lexicon)
            self._stage(documents, numbers)
            staging.add(("Entity",), self._new_entities(engine, documents.entities))
            staging.begin_loading(engine, schema.NODES)
        self._check(engine)

    def _stage(self, rows: PartRows | DocumentRows, numbers: Collection[int]) -> None:
        for number, trace in self._archive.digests.traces(numbers):
            rows.add(self._documents[number], trace)

    def _new_entities(self, engine: Engine, needed: set[str]) -> list[Row]:
        """Also renames those that are there: the commonest spelling can change with any document."""
        held = _held(engine, "Entity", "shape + ' ' + n.name")
        for key, name, shape in map(self._lexicon.node, filter(self._lexicon.knows, held)):
            if held[key] != f"{shape} {name}":
                cypher = "MATCH (e:Entity {id: $key}) SET e.name = $name, e.shape = $shape"
                engine.query(cypher, key=key, name=name, shape=shape)
        return [self._lexicon.node(key) for key in sorted(needed - held.keys())]

    def _check(self, engine: Engine) -> None:
        """Closing a database hides a checkpoint that failed; asking for one does not."""
        engine.query("CHECKPOINT")
        [[documents]] = engine.query(f"MATCH (d:{_DOCUMENTS}) RETURN count(*)")
        if documents != len(self._documents):
            raise RuntimeError(f"the graph holds {documents} documents of {len(self._documents)}")


def _held(engine: Engine, table: str, label: str) -> dict[Any, str]:
    """Each node's id and label. Two long lists reach Python much faster than many short rows."""
    [[keys, labels]] = engine.query(f"MATCH (n:{table}) RETURN collect(n.id), collect(n.{label})")
    return dict(zip(keys or (), labels or (), strict=True))
