"""Split Aider's history into sessions, and those into what the person, the model and Aider wrote."""

import re
from collections.abc import Iterator
from itertools import groupby, pairwise
from typing import Literal, NamedTuple

Writer = Literal["person", "model", "aider"]

_HEADER = re.compile(r"# aider chat started at (\d{4}-\d\d-\d\d \d\d:\d\d:\d\d)\s*")
_MARKER = re.compile(r"(####|>)(?:\s|$)")
_FENCE = re.compile(r"(`{3,}|<(source|code|pre|codeblock|sourcecode)>)([^`]*)")
_LINE_BREAK = "  "  # ends each line that Aider marks, unless an editor has trimmed it


class HistoryBlock(NamedTuple):
    writer: Writer
    text: str


class HistorySession(NamedTuple):
    started: str  # in local time; empty for text above the first header
    blocks: list[HistoryBlock]


class Fence(NamedTuple):
    opening: int  # numbers of lines
    closing: int


def split_sessions(text: str) -> Iterator[HistorySession]:
    lines = text.replace("\r\n", "\n").split("\n")
    fenced = {number for fence in fences(lines) for number in range(fence.opening, fence.closing + 1)}
    headers = {
        number: header[1]
        for number, line in enumerate(lines)
        if number not in fenced and (header := _HEADER.fullmatch(line))
    }
    for start, end in pairwise([-1, *headers, len(lines)]):
        own = [(lines[number], number in fenced) for number in range(start + 1, end)]
        yield HistorySession(headers.get(start, ""), list(_blocks(own)))


def fences(lines: list[str]) -> Iterator[Fence]:
    """The code blocks of the model's replies. One that a reply leaves open is none."""
    number, never_closed = 0, set[str]()
    while number < len(lines):
        if (opening := _FENCE.fullmatch(lines[number])) and opening[1] not in never_closed:
            closer = f"</{opening[2]}>" if opening[2] else opening[1]
            end = _fence_end(lines, number, opening[1], closer)
            if end == len(lines):
                never_closed.add(opening[1])
            elif lines[end].rstrip() == closer:
                yield Fence(number, end)
                number = end
        number += 1


def _fence_end(lines: list[str], start: int, opener: str, closer: str) -> int:
    """Where the fence closes, or where it shows that the reply broke off: at Ctrl-C or in a later reply."""
    passed_marker = False
    for number in range(start + 1, len(lines)):
        line = lines[number]
        if line.rstrip() == closer or line.startswith("> ^C") or (passed_marker and line.startswith(opener)):
            return number
        passed_marker = passed_marker or bool(_MARKER.match(line))
    return len(lines)


def _blocks(lines: list[tuple[str, bool]]) -> Iterator[HistoryBlock]:
    """A reply can hold headings and quotations too. They lack the line break that Aider's own have."""
    has_breaks = any(
        _MARKER.match(line) and line.endswith(_LINE_BREAK) for line, fenced in lines if not fenced
    )

    def writer(entry: tuple[str, bool]) -> Writer:
        line, fenced = entry
        marker = _MARKER.match(line)
        if fenced or not marker or (has_breaks and not line.endswith(_LINE_BREAK)):
            return "model"
        return "aider" if marker[1] == ">" else "person"

    for who, group in groupby(lines, writer):
        written = [line if who == "model" else _MARKER.sub("", line, count=1).rstrip() for line, _ in group]
        if text := "\n".join(written).strip():
            yield HistoryBlock(who, text)
