"""One open Kuzu file."""

import os
import re
import sys
import threading
from collections.abc import Sequence
from contextlib import nullcontext, suppress
from functools import cached_property
from pathlib import Path
from typing import Any

# Kuzu's defaults reserve terabytes of address space and most of the machine's memory.
_LEAST_POOL = 256 << 20
_LEAST_WRITTEN = 512 << 20  # of address space
_READ_MARGIN = 16 << 20
_WORTH_TWO_THREADS = 8 << 20  # each thread has buffers of its own to fill
_NODE_LABELS = re.compile(r"\(\w*:([\w:]+)")

Rows = list[list[Any]]


def kuzu_path(path: Path) -> Path:
    """A name for the file that Kuzu can open. On Windows it uses the ANSI API, which garbles non-ASCII."""
    if sys.platform == "win32" and not str(path).isascii():
        import ctypes

        short = ctypes.create_unicode_buffer(32_768)
        ctypes.windll.kernel32.GetShortPathNameW(str(path.parent), short, len(short))
        if short.value and short.value.isascii():
            return Path(short.value, path.name)
        with suppress(ValueError):  # the volume keeps no short names, and may not be the current one
            return Path(os.path.relpath(path))
    return path


class Engine:
    """Kuzu raises RuntimeError for every fault."""

    def __init__(self, path: Path, expected_size: int, read_only: bool) -> None:
        import kuzu

        self._connect = kuzu.Connection
        self._begun: threading.Thread | None = None
        self._fault: Exception | None = None
        # On a large graph, a screen's queries would exhaust the pool if they ran all at once.
        self._turn = threading.Lock() if expected_size > _LEAST_POOL // 4 else nullcontext()
        largest = expected_size + _READ_MARGIN if read_only else max(_LEAST_WRITTEN, 8 * expected_size)
        self._database = kuzu.Database(
            kuzu_path(path),
            read_only=read_only,
            auto_checkpoint=False,
            buffer_pool_size=max(_LEAST_POOL, expected_size),
            max_db_size=1 << largest.bit_length(),
            max_num_threads=2 if expected_size > _WORTH_TWO_THREADS else 1,
        )

    def begin(self, statements: Sequence[str]) -> None:
        """Run these as one transaction on another core. The next query waits, and raises what went wrong."""

        def run() -> None:
            try:
                self._execute("; ".join(["BEGIN TRANSACTION", *statements, "COMMIT"]), {})
            except Exception as error:
                self._fault = error

        self._finish()
        self._begun = threading.Thread(target=run)
        self._begun.start()

    def query(self, cypher: str, **parameters: object) -> Rows:
        """A file has only the node tables that hold rows. A pattern that needs another matches nothing."""
        self._finish()
        for labels in _NODE_LABELS.findall(cypher):
            if not (present := [label for label in labels.split(":") if label in self._tables]):
                return []
            cypher = re.sub(rf"(\(\w*):{labels}(?=[ )])", rf"\1:{':'.join(present)}", cypher)
        return self._execute(cypher, parameters)

    @cached_property
    def _tables(self) -> set[str]:
        return {name for [name] in self._execute("CALL show_tables() RETURN name", {})}

    def close(self) -> None:
        with suppress(RuntimeError):
            self._finish()
        self._database.close()

    def _finish(self) -> None:
        if self._begun:
            self._begun.join()
        if self._fault:
            raise self._fault

    def _execute(self, cypher: str, parameters: dict[str, object]) -> Rows:
        """Each query has a connection of its own, so threads can share the engine."""
        with self._turn, self._connect(self._database) as connection:
            try:
                results: Any = connection.execute(cypher, parameters)
            except RuntimeError as error:
                # The traceback holds results of earlier statements, which crash if they outlive the database.
                raise error.with_traceback(None) from None
            rows: Rows = (results[-1] if isinstance(results, list) else results).get_all()
            for result in results if isinstance(results, list) else [results]:
                result.close()
            return rows
