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
    """Kuzu goes on loading after this returns, and the engine's next query waits for it."""
    with closing(Staging(scratch)) as staging:
        parts, wholes = PartRows(staging, archive, lexicon), DocumentRows(staging, lexicon)
        for number, trace in archive.digests.traces(documents):
            parts.add(documents[number], trace)
            wholes.add(documents[number], trace)
        staging.add(("File",), parts.files.values())
        staging.add(("Entity",), [(key,) for key in sorted(wholes.entities)])
        staging.begin_loading(engine, schema.RELATIONS)


def begin_links(engine: Engine, tables: Mapping[Table, Sequence[Row]], scratch: Path) -> None:
    with closing(Staging(scratch)) as staging:
        for table, rows in tables.items():
            staging.add(table, rows)
        staging.begin_loading(engine, schema.LINK_RELATIONS)


def check(engine: Engine, tables: Iterable[str], expected: int) -> None:
    """Closing a database hides a checkpoint that failed; asking for one does not."""
    engine.query("CHECKPOINT")
    documents = sum(count for [count] in engine.query(f"MATCH (d:{':'.join(tables)}) RETURN count(*)"))
    if documents != expected:
        raise RuntimeError(f"the graph holds {documents} documents of {expected}")
