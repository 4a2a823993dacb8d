"""Finds note titles and taught terms in text."""

import re
import unicodedata
from collections.abc import Iterable, Iterator

from ahocorasick_rs import AhoCorasick

from engram_store.derive.entities.forms import Form
from engram_store.model.records import Shape
from engram_store.patterns import regex
from engram_store.text.common_words import is_common
from engram_store.text.names import entity_key, title_forms
from engram_store.text.plain import STOP_WORDS

_LONGEST_TERM = 200
_ACCENTED = regex("[À-ɏḀ-ỿ’]")
_TWO_LETTERS = regex(r"\w\w")
_UNSPACED = regex("[\u0e00-\u0eff\u3040-\u9fff\uac00-\ud7af]")  # these scripts run words together
_MID_SENTENCE = regex(r"(?<=[\w,] )|(?<=\[\[)")


class Vocabulary:
    """A title counts where it does not start in lower case; a taught term counts in any case."""

    def __init__(self, titles: Iterable[str], taught: Iterable[str]) -> None:
        forms = (form for title in titles for form in title_forms(title))
        self._shapes: dict[str, Shape] = {_flatten(form): "title" for form in forms if _is_findable(form)}
        self._shapes.update((_flatten(" ".join(term.split())), "taught") for term in taught if term.strip())
        self._by_key = {
            entity_key(term): shape for term, shape in sorted(self._shapes.items(), key=_taught_last)
        }
        self._terms = list(self._shapes)
        self._automaton = AhoCorasick(self._terms, store_patterns=False)

    def __bool__(self) -> bool:
        return bool(self._terms)

    def shape_of(self, key: str) -> Shape | None:
        return self._by_key.get(key)

    def find(self, text: str) -> Iterator[Form]:
        """The longest matches that do not overlap, as the text spells them."""
        if not text:
            return
        matches = self._automaton.find_matches_as_indexes(_flatten(text), overlapping=True)
        done = 0
        for index, start, end in sorted(matches, key=lambda match: (match[1], -match[2])):
            if start >= done and _stands_alone(text, start, end) and self._counts(index, text, start):
                done = end
                yield text[start:end], "term"

    def _counts(self, index: int, text: str, start: int) -> bool:
        term = self._terms[index]
        if self._shapes[term] == "taught":
            return True
        if text[start].islower():
            return False
        # "Testing the parser" does not refer to the note called Testing.
        return not is_common(term) or len(term) == len(text.strip()) or bool(_MID_SENTENCE.match(text, start))


def _taught_last(entry: tuple[str, Shape]) -> bool:
    return entry[1] == "taught"


def _is_findable(title: str) -> bool:
    return (
        1 < len(title) <= _LONGEST_TERM and title.lower() not in STOP_WORDS and any(map(str.isalpha, title))
    )


def _flatten(text: str) -> str:
    """Like `fold`, but every character keeps its offset."""
    return (text if text.isascii() else _ACCENTED.sub(_base_letter, text)).lower()


def _base_letter(match: re.Match[str]) -> str:
    return "'" if match[0] == "’" else unicodedata.normalize("NFD", match[0])[0]


def _stands_alone(text: str, start: int, end: int) -> bool:
    return not (_joins(text, start) or _joins(text, end))


def _joins(text: str, at: int) -> bool:
    pair = text[at - 1 : at + 1] if at else ""
    return bool(_TWO_LETTERS.match(pair)) and (pair.isascii() or not _UNSPACED.search(pair))
