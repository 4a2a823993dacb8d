"""Whether two sentences say the same thing, judged from their words alone."""

import re
from collections.abc import Callable
from functools import lru_cache
from math import sqrt

from msgspec import Struct
from rapidfuzz.distance import Levenshtein

from engram_store.audit.vocabulary import ALTERNATIVES, EMPTY_WORDS, NEGATIONS, NUMBERS, PHRASES, WORD_FORMS
from engram_store.text.plain import fold
from engram_store.text.stems import stem

MIN_SHARED = 3

_WORD = re.compile(r"[\u3040-\u9fff]|\d++(?:[.:]\d++)*+|[^\W_\u3040-\u9fff]++")
_PHRASE = re.compile("|".join(map(re.escape, PHRASES)))
_NAME = re.compile(r"(?<=[\w,] )[A-Z]\w++")
_CLAUSE_END = re.compile(r"[;,:.]\s|\b(?:but|so|because|and)\b")


_BASE_FORM = {stem(word): stem(line.split()[0]) for line in WORD_FORMS.splitlines() for word in line.split()}


@lru_cache(maxsize=100_000)
def _term(word: str) -> str:
    stemmed = stem(NUMBERS.get(word, word))
    return _BASE_FORM.get(stemmed, stemmed)


_ALTERNATIVES = [frozenset(map(_term, line.split())) for line in ALTERNATIVES.strip().splitlines()]
_EMPTY = (EMPTY_WORDS - {"not"}) | {"ca", "wo"}  # what "can't" and "won't" leave


class Wording(Struct, frozen=True, gc=False):
    text: str
    terms: frozenset[str]  # the stems that carry its meaning


def wording(text: str) -> Wording:
    return Wording(text, _terms(_spelt_out(text)))


def sameness(first: Wording, second: Wording, weight: Callable[[str], float]) -> float:
    """From 0 to 1: the weight of the terms that they share, unless something tells them apart."""
    shared = first.terms & second.terms
    if len(shared) < MIN_SHARED:
        return 0.0
    common = sum(map(weight, shared))
    overlap = common / sqrt(sum(map(weight, first.terms)) * sum(map(weight, second.terms)))
    score = overlap * min(1.0, 0.55 + common / 10)  # a few words may coincide
    return 0.0 if score < 0.4 or _differ(first, second) else score


def _denied_terms(text: str) -> frozenset[str]:
    """The terms of the clauses that hold a negation."""
    clauses = map(_terms, _CLAUSE_END.split(_spelt_out(text)))
    return frozenset(term for terms in clauses if "not" in terms for term in terms) - {"not"}


def _spelt_out(text: str) -> str:
    return _PHRASE.sub(lambda match: PHRASES[match[0]], fold(text))


def _terms(text: str) -> frozenset[str]:
    words = ("not" if word in NEGATIONS else word for word in _WORD.findall(text))
    return frozenset(_term(word) for word in words if word not in _EMPTY)


def _differ(first: Wording, second: Wording) -> bool:
    one, two = ([_term(word) for word in _WORD.findall(_spelt_out(each.text))] for each in (first, second))
    return (
        _choose_differently(set(one) - set(two), set(two) - set(one))
        or (_has_name_missing_from(first, second) and _has_name_missing_from(second, first))
        or _one_denies(first, second)
        or _swap_a_word(one, two, first.terms | second.terms)
    )


def _choose_differently(only_first: set[str], only_second: set[str]) -> bool:
    """Each has a figure that the other lacks, or its own word from a set of alternatives."""
    if all(any(term[-1].isdigit() for term in terms) for terms in (only_first, only_second)):
        return True
    return any(group & only_first and group & only_second for group in _ALTERNATIVES)


def _has_name_missing_from(first: Wording, second: Wording) -> bool:
    return not _terms(fold(" ".join(_NAME.findall(first.text)))) <= second.terms


def _one_denies(first: Wording, second: Wording) -> bool:
    shared = first.terms & second.terms
    fewer, more = sorted(len(_denied_terms(each.text) & shared) for each in (first, second))
    return fewer == 0 and more >= 2


def _swap_a_word(one: list[str], two: list[str], meaningful: frozenset[str]) -> bool:
    """Whether they are one sentence about different things: only a word or two are replaced."""
    edits = Levenshtein.opcodes(one, two)
    kept = sum(edit.src_end - edit.src_start for edit in edits if edit.tag == "equal")
    return kept >= 0.6 * max(len(one), len(two)) and any(
        edit.tag == "replace"
        and not meaningful.isdisjoint(one[edit.src_start : edit.src_end])
        and not meaningful.isdisjoint(two[edit.dest_start : edit.dest_end])
        for edit in edits
    )
