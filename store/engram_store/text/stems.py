"""English word forms: stems, and British against American spelling."""

import re
from collections.abc import Iterable

from Stemmer import Stemmer

_BRITISH = (
    (re.compile(r"(?<=\w{3})([iy])s(?=e[drs]?$|ing$|ations?$|ers$)"), r"\1z"),
    (re.compile(r"(?<=\w{3})our(?=s?$|ed$|ing$)"), "or"),
)


def stem(word: str) -> str:
    """The Snowball stem of a lower-case word."""
    return stem_all([word])[0]


def stem_all(words: Iterable[str]) -> list[str]:
    # A stemmer may not be shared between threads, and one without a cache costs little to make.
    stems: list[str] = Stemmer("english", 0).stemWords(words)
    return stems


def american(word: str) -> str:
    for pattern, replacement in _BRITISH:
        word = pattern.sub(replacement, word)
    return word
