"""The one parser of citations such as [1], [1, 2], [1][2] and [1-3]. Nothing inside code is a citation."""

import re
from collections.abc import Callable, Iterator

from msgspec import Struct

from engram_store.patterns import regex

_CODE = r"```.*?(?:```|\Z)|`[^`\n]*`?"
_NUMBERS = r"\d{1,4}(?: ?[,;–-] ?\d{1,4})*"
_BRACKET = rf"[\[【](?:\^|source ?)?{_NUMBERS}[\]】]"
_CITATION = regex(rf"{_CODE}|(?P<gap> ?)(?P<brackets>{_BRACKET}(?: ?{_BRACKET})*)", re.DOTALL | re.IGNORECASE)
_RUN = regex(r"(\d+)(?: ?[–-] ?(\d+))?")
_LOOKALIKE = regex(rf"{_CODE}|(?P<word>[\w.]*(?:{_BRACKET})+)", re.DOTALL | re.IGNORECASE)
_UNFINISHED = regex(r"\s*[\[【][^\]】\n]{0,20}\Z")


class CitationMark(Struct, frozen=True):
    """Adjacent brackets make one mark. Its span takes in the space before it."""

    start: int
    end: int
    gap: str  # that space, if there is one
    numbers: list[int]
    is_attached: bool  # straight after a word, as in argv[1]


def find_citations(text: str, attached: bool = False) -> Iterator[CitationMark]:
    """`attached` also accepts a mark straight after a word, which is how some models cite."""
    for match in _CITATION.finditer(text):
        if match["brackets"]:
            runs = ((int(first), int(last or first)) for first, last in _RUN.findall(match["brackets"]))
            numbers = dict.fromkeys(
                each for first, last in runs for each in range(first, max(first, last) + 1)
            )
            before = text[match.start() - 1 : match.start()]
            is_attached = not match["gap"] and (before.isalnum() or before == "_")
            if attached or not is_attached:
                yield CitationMark(match.start(), match.end(), match["gap"], list(numbers), is_attached)


def replace_citations(text: str, rewrite: Callable[[CitationMark], str], attached: bool = False) -> str:
    pieces, done = [], 0
    for mark in find_citations(text, attached):
        pieces += [text[done : mark.start], rewrite(mark)]
        done = mark.end
    return "".join([*pieces, text[done:]])


def uncited(text: str, attached: bool = False) -> str:
    return replace_citations(text, lambda mark: "", attached)


def shifted(text: str, by: int) -> str:
    """For a text whose sources come after `by` others."""
    return replace_citations(text, lambda mark: mark.gap + "".join(f"[{each + by}]" for each in mark.numbers))


def renumbered(text: str, offered: int) -> tuple[str, list[int]]:
    """The text citing [1], [2] and so on, and the position of each among the sources offered.

    A citation of no source is dropped.
    """
    used: list[int] = []

    def cite(mark: CitationMark) -> str:
        real = [number - 1 for number in mark.numbers if 1 <= number <= offered]
        used.extend(position for position in real if position not in used)
        if real:
            return mark.gap + "".join(f"[{used.index(position) + 1}]" for position in real)
        return "`[0]`" if mark.is_attached and mark.numbers == [0] else ""

    return replace_citations(text, cite, attached=True), used


def without_open_citation(text: str) -> str:
    """A text that is still being written, without the citation that it may be in the middle of."""
    return _UNFINISHED.sub("", text)


def with_closed_ticks(line: str) -> str:
    """An open backtick would make code of the citation that follows."""
    return f"{line}`" if line.count("`") % 2 else line


def quotable(text: str) -> str:
    """Stored text in which no `argv[1]` or footnote can pass for a citation."""
    return _LOOKALIKE.sub(lambda match: f"`{match[0]}`" if match["word"] else match[0], text)
