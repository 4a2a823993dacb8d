"""Load some documents, or the links between all of them, into a new Kuzu file."""

from collections.abc import Iterable, Mapping, Sequence
from contextlib import closing
from pathlib import Path

from engram_store.archive import Archive
from engram_store.graph import schema
from engram_store.graph.engine import Engine
from engram_store.graph.lexicon import Lexicon
from engram_store.graph.rows import DocumentRows, PartRows
from engram_store.graph.staging import Row, Staging, Table
from engram_store.model.records import Document


def begin_layer(
    engine: Engine, archive: Archive, lexicon: Lexicon, documents: Mapping[int, Document], scratch: Path
) -> None:
    """In two loads, the first of which runs while the second is staged. The engine's next query waits."""

    def stage(rows: PartRows | DocumentRows) -> None:
        for number, trace in archive.digests.traces(documents):
            rows.add(documents[number], trace)

    with closing(Staging(scratch)) as staging:
        parts = PartRows(staging, archive, lexicon)
        stage(parts)
        staging.add(("File",), parts.files.values())
        staging.begin_loading(engine, (*schema.PART_TABLES, "File"))

        wholes = DocumentRows(staging, lexicon)
        stage(wholes)
        staging.add(("Entity",), [(key,) for key in sorted(wholes.entities)])
        staging.begin_loading(engine, schema.NODES)


def begin_links(engine: Engine, tables: Mapping[Table, Sequence[Row]], scratch: Path) -> None:
    with closing(Staging(scratch)) as staging:
        for table, rows in tables.items():
            staging.add(table, rows)
        staging.begin_loading(engine, schema.LINK_NODES)


def check(engine: Engine, tables: Iterable[str], expected: int) -> None:
    """Closing a database hides a checkpoint that failed; asking for one does not."""
    engine.query("CHECKPOINT")
    [[documents]] = engine.query(f"MATCH (d:{':'.join(tables)}) RETURN count(*)")
    if documents != expected:
        raise RuntimeError(f"the graph holds {documents} documents of {expected}")
