"""Rows on their way into the graph. They go through CSV files, which Kuzu loads fastest."""

import csv
import glob
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import TextIO

from engram_store.graph import schema
from engram_store.graph.engine import Engine, kuzu_path

# A node table's name alone, or a relation's name with the two tables that it joins.
Table = tuple[str] | tuple[str, str, str]
Row = Sequence[object]

SMALL_BYTES = 64 << 10  # of a table's rows
_DIALECT = "header=false, auto_detect=false, escape='\"'"


def quoted(text: str) -> str:
    return '"' + text.replace('"', '""') + '"'


class Staging:
    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._files: dict[Table, TextIO] = {}

    def add(self, table: Table, rows: Iterable[Row]) -> None:
        """No value may hold a line break."""
        if rows := list(rows):
            csv.writer(self._file(table), lineterminator="\n").writerows(rows)

    def add_csv(self, table: Table, lines: str) -> None:
        """For the large tables: rows that are CSV already, which an f-string makes four times as fast."""
        if lines:
            self._file(table).write(lines)

    def _file(self, table: Table) -> TextIO:
        if table not in self._files:
            path = self._folder / f"{'-'.join(table)}.csv"
            self._files[table] = path.open("w", encoding="utf-8", newline="")
        return self._files[table]

    def begin_loading(self, engine: Engine, relations: schema.Relations) -> None:
        """Only node tables that have rows are created: each takes Kuzu 10 ms and 1 MB, however empty."""
        self.close()
        paths = {table: Path(self._files[table].name) for table in sorted(self._files, key=len)}
        nodes = [table[0] for table in paths if len(table) == 1]
        # An index by target costs Kuzu 6 ms however few the edges, and a small relation is scanned in less.
        large = {table[0] for table, path in paths.items() if path.stat().st_size > SMALL_BYTES}
        tables = schema.statements(nodes, relations, large & schema.FOLLOWED_BACKWARDS)
        engine.begin([*tables, *(_loading(table, path, table[0] in large) for table, path in paths.items())])

    def close(self) -> None:
        for file in self._files.values():
            file.close()


def _loading(table: Table, path: Path, is_large: bool) -> str:
    """A few nodes are inserted, since COPY first sets up megabytes of buffers for their index."""
    name, *ends = table
    pattern = glob.escape(kuzu_path(path).as_posix())  # Kuzu takes a path as a glob
    source = "'" + pattern.replace("\\", "\\\\").replace("'", "\\'") + "'"
    if ends:
        return f"COPY {name} FROM {source} ({_DIALECT}, from='{ends[0]}', to='{ends[1]}')"
    if is_large:
        return f"COPY {name} FROM {source} ({_DIALECT})"
    headers = ", ".join(f"{column} {type_}" for column, type_ in schema.columns(name))
    properties = ", ".join(f"{column}: {column}" for column, _ in schema.columns(name))
    return f"LOAD WITH HEADERS ({headers}) FROM {source} ({_DIALECT}) CREATE (:{name} {{{properties}}})"
