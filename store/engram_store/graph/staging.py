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
        tables = sorted(self._files, key=len)
        nodes = [table[0] for table in tables if len(table) == 1]
        engine.begin([*schema.statements(nodes, relations), *map(self._copy_statement, tables)])

    def _copy_statement(self, table: Table) -> str:
        file = self._files.pop(table)
        file.close()
        name, *ends = table
        pair = ", from='{}', to='{}'".format(*ends) if ends else ""
        pattern = glob.escape(kuzu_path(Path(file.name)).as_posix())  # COPY takes its path as a glob
        path = pattern.replace("\\", "\\\\").replace("'", "\\'")
        return f"COPY {name} FROM '{path}' ({_DIALECT}{pair})"

    def close(self) -> None:
        for file in self._files.values():
            file.close()
