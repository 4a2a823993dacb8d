"""Reduce text to the word stems by which decisions are compared."""

import re
from collections.abc import Iterable
from functools import cache
from itertools import chain

from engram_store.model.decisions import Stems
from engram_store.text.common_words import FILLER, GENERIC
from engram_store.text.memo import memoized
from engram_store.text.plain import STOP_WORDS, fold, word_set

_WORD = re.compile(r"\d+(?:\.\d+)+|[^\W_]+(?:\+\+|#)?")
_HUMP = re.compile(r"(?<=[a-z])(?=[A-Z][a-z])|(?<=[A-Z]{2})(?=[A-Z][a-z]{2})")
_ENDING = re.compile(r"(?<=...)(?:(?<=[tsz])ions?|ings?|(?<!e)ed|ly|(?<![sui])s)\Z")
_VERSION_MARK = re.compile(r"\bv(?=\d)")
IDENTIFIER = re.compile(r"\b(?:[A-Za-z]+[a-z][A-Z]\w+|[A-Za-z]\w+(?:[_.]\w{3,})+)")
_LONGEST_STEM = 6  # so that generator meets generate, and conversion convert
_ALIKE = """
    auth authentication authenticate | k8s kubernetes | repo repository | dir directory folder | env
    environment | cred credential | param parameter | doc documentation document | pkg package | lib
    library | arg argument | dep dependency | temp temporary tmp | db database | mongo mongodb | remove
    drop delete wipe | raise bump increase | merge unify combine collapse | tar tarball | fail abort |
    manual hand | js javascript
"""

# Words with which anything can be proposed, and which therefore tell no option from another.
_EMPTY = STOP_WORDS | word_set("""
    actually add added adding adds adopt already always another anything back better choose could current
    currently else every everything get gets go goes going good instead keep keeping keeps kept lets like
    make makes making maybe move need needs new nothing ok okay one option please prefer put rather
    really recommended something stay stays stick still switch switching take thing things think try use used
    uses using want way well yeah yes
""")


def stems(text: str) -> Stems:
    """Each once, in the order of the text."""
    tokens = text.replace("plan to ", "").replace("planning to ", "").split()
    return tuple(dict.fromkeys(chain.from_iterable(map(_token_stems, tokens))))


@memoized
def _token_stems(token: str) -> Stems:
    return tuple(chain.from_iterable(map(_parts, _WORD.findall(_VERSION_MARK.sub("", token)))))


@memoized
def _parts(word: str) -> tuple[str, ...]:
    parts = map(fold, _HUMP.split(word))
    return tuple(_stem(part) for part in parts if part not in _EMPTY and len(part) > 1)


def _stem(word: str) -> str:
    root = _root(word)
    root = _synonyms().get(root, root)
    return root[:_LONGEST_STEM] if root.isalpha() else root


def _root(word: str) -> str:
    word = word[:-3] + "y" if word.endswith(("ies", "ied")) and len(word) > 4 else word
    word = _ENDING.sub("", word)
    if len(word) > 3 and (word[-1] == "e" or (word[-1] == word[-2] and word[-1].isalpha())):
        word = word[:-1]
    return word


@cache
def _synonyms() -> dict[str, str]:
    groups = [[_root(word) for word in group.split()] for group in _ALIKE.split("|")]
    return {root: group[0] for group in groups for root in group}


def specificity(some: Iterable[str]) -> float:
    """How much these stems say: a name counts 1, an everyday word less."""
    ordinary = _ordinary()
    return sum([ordinary.get(stem, 1.0) for stem in some])


@cache
def _ordinary() -> dict[str, float]:
    return dict.fromkeys(map(_stem, GENERIC), 0.6) | dict.fromkeys(map(_stem, FILLER), 0.4)
