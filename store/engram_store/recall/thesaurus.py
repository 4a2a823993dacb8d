"""Other words for the same thing. People seldom remember the word that was used at the time."""

import re
from collections import defaultdict
from functools import cache
from importlib.resources import files

from Stemmer import Stemmer

_CONSONANT_AND_Y = re.compile("[^aeou]y$")
_BRITISH = (
    (re.compile(r"(?<=\w{3})([iy])s(?=e[drs]?$|ing$|ations?$|ers$)"), r"\1z"),
    (re.compile(r"(?<=\w{3})our(?=s?$|ed$|ing$)"), "or"),
)


def stem(word: str) -> str:
    root: str = Stemmer("english", 0).stemWord(word)  # a stemmer may not be shared between threads
    return root


def american(word: str) -> str:
    for pattern, replacement in _BRITISH:
        word = pattern.sub(replacement, word)
    return word


def synonyms(word: str) -> list[str]:
    """Each line of synonyms.txt is a group of words that can stand for one another."""
    root = stem(american(word))
    return sorted({other for group in _groups().get(root, ()) for key, other in group if key != root})


def regular_forms(word: str) -> list[str]:
    """Quicker than asking the index which forms it holds. Those that do not exist do no harm."""
    base = word[:-1] + "i" if _CONSONANT_AND_Y.search(word) else word.removesuffix("e")
    plural = base + "es" if base != word or word.endswith(("s", "x", "ch", "sh")) else word + "s"
    return [word, plural, base + "ed", word.removesuffix("e") + "ing"]


@cache
def _groups() -> dict[str, list[list[tuple[str, str]]]]:
    groups = defaultdict(list)
    for line in files(__package__).joinpath("synonyms.txt").read_text(encoding="utf-8").splitlines():
        group = [(stem(american(word)), word) for word in line.split()]
        for root, _ in group:
            groups[root].append(group)
    return groups
