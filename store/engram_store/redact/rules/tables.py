"""Secrets in a table's column, as Markdown and database clients write one."""

import re
from collections.abc import Iterator
from itertools import takewhile

from engram_store.patterns import regex
from engram_store.redact.rules.rule import Rule
from engram_store.redact.rules.values import is_odd_word
from engram_store.text.plain import Span

_LONGEST_HEADER = 400  # characters
_LINE = regex(r"\n(.{1,2000})")
_RULING = regex(r"(?=.*--)[\s|+:=-]++")
_CELL = regex(r"[^|]*\|")
_VALUE = regex(r"[ *]{0,80}+(?P<quote>`?)(?P<secret>[^\s|`]{1,200}?)[`*]{0,3} {0,80}(?:\||\Z)")


class _Column(Rule):
    """Its pattern matches the end of a column's heading."""

    def find(self, text: str, at: int) -> list[Span]:
        if not self.regex.match(text, at):
            return []
        before = text[max(at - _LONGEST_HEADER, 0) : at].rpartition("\n")[2]
        ruling = _LINE.match(text, text.find("\n", at, at + _LONGEST_HEADER))
        if not ruling or ruling.start() < at or not _RULING.fullmatch(ruling[1]):
            return []
        rows = takewhile(_is_row, _lines_after(text, ruling.end()))
        values = (_value_in(row, before.count("|")) for row in rows)
        return [each.span("secret") for each in values if each and is_odd_word(each)]


def _is_row(line: re.Match[str]) -> bool:
    """The next ruling ends a table, so each line is read for one header alone and time stays linear."""
    return "|" in line[1] and not _RULING.fullmatch(line[1])


def _lines_after(text: str, at: int) -> Iterator[re.Match[str]]:
    while line := _LINE.match(text, at):
        at = line.end()
        yield line


def _value_in(row: re.Match[str], column: int) -> re.Match[str] | None:
    at, end = row.span(1)
    for _ in range(column):
        if not (cell := _CELL.match(row.string, at, end)):
            return None
        at = cell.end()
    return _VALUE.match(row.string, at, end)


TABLE_RULES = (
    _Column(
        "password",
        ("passw", "secret", "api key", "api_key"),
        r"(?i:passw(?:or)?d|secret|api[ _]key)[*`]{0,2} {0,80}+(?:\||(?=\n[ -]{0,4}-+\+))",
        (
            "| User | Password |\n|---|---|\n| ann | unset |\n| bob | `«Tr0ub4dor&3»` |",
            " name | password\n------+----------\n ann  | «hunter2»\n(1 row)",
        ),
    ),
)
