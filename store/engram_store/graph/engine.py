"""One open Kuzu file."""

import threading
from contextlib import nullcontext
from pathlib import Path
from typing import Any

# Kuzu's defaults reserve terabytes of address space and most of the machine's memory.
_LEAST_POOL = 256 << 20
_LEAST_ADDRESS_SPACE = 1 << 30

Rows = list[list[Any]]


class Engine:
    """Kuzu raises RuntimeError for every fault."""

    def __init__(self, path: Path, expected_size: int, read_only: bool) -> None:
        import kuzu

        self._connect = kuzu.Connection
        # On a large graph, a screen's queries would exhaust the pool if they ran all at once.
        self._turn = threading.Lock() if expected_size > _LEAST_POOL // 4 else nullcontext()
        self._database = kuzu.Database(
            path,
            read_only=read_only,
            auto_checkpoint=False,
            buffer_pool_size=max(_LEAST_POOL, expected_size),
            max_db_size=max(_LEAST_ADDRESS_SPACE, 1 << (8 * expected_size).bit_length()),
            max_num_threads=2,
        )

    def query(self, cypher: str, **parameters: object) -> Rows:
        """Each query has a connection of its own, so threads can share the engine."""
        with self._turn, self._connect(self._database) as connection:
            results: Any = connection.execute(cypher, parameters)
            rows: Rows = (results[-1] if isinstance(results, list) else results).get_all()
            for result in results if isinstance(results, list) else [results]:
                result.close()
            return rows

    def close(self) -> None:
        self._database.close()
