"""Find a query's words in a text the way the index does, to mark them and to cut snippets."""

import re
from collections.abc import Iterable

from engram_store.text.plain import Span, fold
from engram_store.text.terms import EMOJI

_WORDS = re.compile(rf"[^\W_]+(?:\+\+|#)?|{EMOJI}")
_MOST_COMPARED = 40  # matches
_NOT_ASCII = re.compile(r"[^\x00-\x7f]")
_WITHIN_WORD = (
    r"(?:[\xad\u0300-\u036f]\s?|[-\u2010]\s)?"  # a soft hyphen, an accent, or a word broken at a line's end
)


def _folded(text: str) -> str:
    """Folded character by character, so that positions stay the same."""
    if text.isascii():
        return text.lower()
    return _NOT_ASCII.sub(lambda match: fold(match[0])[:1] or match[0], text).lower()


def _pattern_of(word: str) -> str:
    parts = _WORDS.findall(_folded(word.replace("\xad", "")))
    return r"[\W_]{0,3}".join(_WITHIN_WORD.join(map(re.escape, part)) for part in parts)


class Highlighter:
    def __init__(self, words: Iterable[str]) -> None:
        patterns = set(map(_pattern_of, words)) - {""}
        self._pattern = re.compile("|".join(sorted(patterns, key=len, reverse=True))) if patterns else None

    def spans(self, text: str) -> list[Span]:
        """Each match that starts a word or a part of an identifier, up to the end of that word or part."""
        matches = self._pattern.finditer(_folded(text)) if self._pattern else ()
        return [
            (match.start(), _end_of_word(text, match.end()))
            for match in matches
            if _starts_word(text, match.start())
        ]

    def snippet(self, text: str, width: int = 160) -> str:
        """One line around the place where most of the words meet."""
        line = " ".join(text.split())
        spans = self.spans(line)
        focus = densest(line, spans, width * 2 // 3)[0][0] if spans else 0
        earliest = max(min(focus - width // 4, len(line) - width), 0)
        start = earliest and (line.find(" ", earliest, focus) + 1 or earliest)
        before, after = "…" if start else "", "…" if start + width < len(line) else ""
        return before + line[start : start + width].rstrip() + after


def densest(text: str, spans: list[Span], reach: int) -> tuple[Span, int]:
    """The match that has the most different words within reach after it, and their number."""
    words = [(start, text[start:end].lower()) for start, end in spans[:_MOST_COMPARED]]
    varieties = [len({word for at, word in words if start <= at < start + reach}) for start, _ in words]
    return spans[varieties.index(max(varieties))], max(varieties)


def _starts_word(text: str, at: int) -> bool:
    before, first = text[at - 1 : at], text[at]
    return not (before.isalnum() and first.islower())


def _end_of_word(text: str, at: int) -> int:
    while text[at : at + 1].islower() and text[at - 1].isalpha():
        at += 1
    return at
