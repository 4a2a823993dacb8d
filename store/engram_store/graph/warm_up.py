"""Rehearse a small layer in memory on another core, while this one reads what changed.

Page faults and parser set-up make a process's first tables and queries three times as slow as later ones.
"""

import threading
from contextlib import closing, suppress
from functools import cache
from pathlib import Path

from engram_store.graph import adjacency, schema, totals
from engram_store.graph.engine import Engine, Rows

_LARGE_BLOCK = 30 << 20
_USUAL_TABLES = ("Session", "Passage", "Action", "File", "Entity")


@cache
def warm_up() -> None:
    import kuzu  # noqa: F401  # not on the thread: its import changes how all extensions are loaded

    # Freeing a large block raises glibc's threshold for giving memory back, so Kuzu's buffers are reused.
    bytes(_LARGE_BLOCK)
    queries = list(adjacency.QUERIES)

    def note(cypher: str) -> Rows:
        queries.append(cypher)
        return []

    totals.count(note)
    threading.Thread(target=_rehearse, args=(queries,)).start()


def _rehearse(queries: list[str]) -> None:
    """One script, since each return to Python waits for the GIL. It is parsed whole, though a query fails."""
    with suppress(RuntimeError), closing(Engine(Path(":memory:"), 0, read_only=False)) as engine:
        engine.begin([*schema.statements(_USUAL_TABLES, schema.RELATIONS, ()), *queries])
