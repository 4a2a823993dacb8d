"""Other words for the same thing. People seldom remember the word that was used at the time."""

import re
from collections import defaultdict
from functools import cache
from pathlib import Path

from engram_store.text.stems import american, stem, stem_all

_CONSONANT_AND_Y = re.compile("[^aeou]y$")


def synonyms(word: str) -> list[str]:
    """Each line of synonyms.txt is a group of words that can stand for one another."""
    root = stem(american(word))
    return sorted({other for group in _groups().get(root, ()) for other in group if stem(other) != root})


def regular_forms(word: str) -> list[str]:
    """Quicker than asking the index which forms it holds. Those that do not exist do no harm."""
    base = word[:-1] + "i" if _CONSONANT_AND_Y.search(word) else word.removesuffix("e")
    plural = base + "es" if base != word or word.endswith(("s", "x", "ch", "sh")) else word + "s"
    return [word, plural, base + "ed", word.removesuffix("e") + "ing"]


@cache
def _groups() -> dict[str, list[list[str]]]:
    """By the stem of each of their words."""
    groups = defaultdict(list)
    for line in Path(__file__).with_suffix(".txt").read_text(encoding="utf-8").splitlines():
        for root in stem_all(group := line.split()):
            groups[root].append(group)
    return groups
