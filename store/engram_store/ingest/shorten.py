"""Chooses the parts of a long text that are worth keeping."""

import re
from collections.abc import Iterable, Iterator
from itertools import islice

from engram_store.patterns import regex
from engram_store.text.plain import Span

GAP = "…"

_LONGEST_LINE = 300
_ENDING = 2_000  # a test run or build prints its result within this many characters of its end
_RESULT_LINE = (
    r"\n *(?:(?:--- )?FAIL|panic:|fatal:|error(?:\[\w+\])?:|Traceback |test result:|Tests?:? +\d"
    r"|=* ?\d+ (?:tests?|passed|failed|errors?)\b)"
)
_SUMMARY = re.compile(_RESULT_LINE)
_FAILURE = regex(
    rf"{_RESULT_LINE}|\n *(?:E  |[✗✘×●])|(?:rror|RROR|xception)(?:[:\[]| TS\d)|ERR|FAIL|failed|denied"
    r"|not found|No such file|undefined|cannot |timed out|CONFLICT"
)


def truncated(text: str, limit: int) -> str:
    """The start of a text, up to the end of a line or word where one is near."""
    near = limit - min(limit // 4, _LONGEST_LINE)
    end = text.rfind("\n", near, limit) + 1 or text.rfind(" ", near, limit) + 1 or limit
    return text[:end] + GAP


def key_lines(text: str, limit: int, *, failed: bool) -> str:
    """About `limit` characters of a tool's output: errors and results first, then the two ends."""
    text = text.rstrip()
    errors = list(_as_many_as_fit(text, _failures(text) if failed else _summaries(text), limit * 3 // 5))
    room = limit - sum(end - start + 3 for start, end in errors)
    tail = text.find("\n", max(0, len(text) - room // (2 if failed else 3))) + 1 or len(text)
    room -= len(text) - tail
    head = max(text.rfind("\n", room // 2, room), 0) or min(room, len(text))
    return _join(text, sorted([(0, head), *errors, (tail, len(text))]))


def _summaries(text: str) -> list[Span]:
    """Output that succeeded is mostly source code, where the word "error" means nothing."""
    return list(_lines_matching(_SUMMARY, text, len(text) - _ENDING))[::-1]


def _failures(text: str) -> list[Span]:
    """The last error line first, since it is usually a summary, then the others in order."""
    ending = list(_lines_matching(_FAILURE, text, len(text) - _ENDING))
    return [*ending[-1:], *islice(_lines_matching(_FAILURE, text, 0), 100), *ending]


def _lines_matching(pattern: re.Pattern[str], text: str, at: int) -> Iterator[Span]:
    while match := pattern.search(text, at):
        start = text.rfind("\n", 0, match.end()) + 1
        at = (text.find("\n", match.end()) + 1 or len(text) + 1) - 1
        yield start, min(at, start + _LONGEST_LINE)


def _as_many_as_fit(text: str, lines: Iterable[Span], room: int) -> Iterator[Span]:
    for start, end in {text[start:end]: (start, end) for start, end in lines}.values():
        room -= end - start + 3
        if room < 0:
            return
        yield start, end


def _join(text: str, spans: list[Span]) -> str:
    pieces = []
    done = 0
    for start, end in spans:
        if start > done + 1:
            pieces.append(f"\n{GAP}" if text[done] == "\n" else GAP)
            done = start - (start < len(text))
        pieces.append(text[done:end])
        done = max(done, end)
    return "".join(pieces)
