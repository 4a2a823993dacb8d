"""When two spellings name the same entity."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping
from itertools import pairwise

from engram_store.model.records import Shape
from engram_store.patterns import regex
from engram_store.text.memo import memo
from engram_store.text.plain import fold, word_set

NameCounts = Mapping[str, tuple[Shape, int]]  # key: its shape and its number of mentions

# The dot of a version stays, so that 3.11 is not 31.1; so do the vowel signs of Indic scripts and Thai.
_SEPARATOR = regex(r"[^\w+#.\u0900-\u0e7f]|_|(?<!\d)\.|\.(?!\d)")
_QUALIFIER = regex(r" \([^()]*\)\Z")
_NOT_PLURAL = word_set("alias https pandas rails windows")
_SINGULAR_ENDINGS = ("ss", "us", "is", "os", "js", "ics")
_LONGER_PLURALS = ("sses", "shes", "xes", "tches", "nches", "aliases", "statuses")

_FORMAL_ENDINGS = ("ql", "js", "db", "lang")
_NOT_FORMAL = ("mariadb", "graphql")
_SHORTEST_MISSPELLING = 7
_NUMERAL = regex("[ivx]i|i[vx]")  # Henry VII is not a typo for Henry VIII
_VOWELS = frozenset("aeiouy")


@memo
def entity_key(name: str) -> str:
    """The name without case, accents, separators or a plural ending."""
    return _singular(_SEPARATOR.sub("", fold(name))) or name


def entity_keys_in(text: str) -> tuple[str, ...]:
    """The keys that the words of a short text, alone or in pairs, would have as entities."""
    words = re.findall(r"\w[\w.+#-]*\w", text[:300])
    return tuple(dict.fromkeys(map(entity_key, [*words, *map(" ".join, pairwise(words))])))


def _singular(key: str) -> str:
    if key.endswith("ie") and len(key) > 5:
        return key[:-2] + "y"  # as its plural will be: cookie, cookies
    if len(key) < 5 or key[-1] != "s" or key.endswith(_SINGULAR_ENDINGS) or key in _NOT_PLURAL:
        return key
    return _singular(key[:-2] if key.endswith(_LONGER_PLURALS) else key[:-1])


def title_forms(title: str) -> list[str]:
    """The ways in which text refers to a title: in full, and without a trailing parenthesis."""
    title = " ".join(title.split())
    return [form for form in dict.fromkeys((title, _QUALIFIER.sub("", title))) if form]


def variant_pairs(names: NameCounts) -> list[tuple[str, str]]:
    """Each key with one that it may be a variant of. That depends on the two keys' own usage alone."""
    return sorted({*_short_forms(names), *_misspellings(names)})


def could_be_variants(keys: Collection[str], others: Iterable[str]) -> list[str]:
    """The others that start or end as one of the keys does, which all its variants do."""
    starts, ends = {key[:3] for key in keys}, {key[-3:] for key in keys}
    return [other for other in others if other[:3] in starts or other[-3:] in ends]


def merge_variants(pairs: Iterable[tuple[str, str]], names: NameCounts) -> dict[str, str]:
    """For each key that is another's variant, the key that stands for both. Titles and taught terms stay."""
    merges: dict[str, str] = {}
    for variant, standard in sorted(
        pairs, key=lambda pair: (_preference(names, pair[1]), pair[0]), reverse=True
    ):
        if names[variant][0] not in ("title", "taught"):
            merges.setdefault(variant, merges.get(standard, standard))
    return merges


def _preference(names: NameCounts, key: str) -> tuple[bool, int, str]:
    shape, count = names[key]
    return shape in ("title", "taught"), count, key


def _short_forms(names: NameCounts) -> Iterator[tuple[str, str]]:
    """Postgres and PostgreSQL, Vue and Vue.js. The rarer comes first."""
    for key in names:
        if key.endswith(_FORMAL_ENDINGS) and key not in _NOT_FORMAL:
            short = key.removesuffix("lang") if key.endswith("lang") else _singular(key[:-2])
            if len(short) > 2 and short in names and (names[key][0] != "code" or key.endswith("sql")):
                rarer, commoner = sorted((key, short), key=lambda each: _preference(names, each))
                yield rarer, commoner


def _misspellings(names: NameCounts) -> Iterator[tuple[str, str]]:
    """One typo leaves one half of a key intact, so only keys that share a half are compared."""
    from rapidfuzz.distance import OSA

    keys = [key for key in names if len(key) >= _SHORTEST_MISSPELLING]
    by_half: defaultdict[tuple[int, str], list[str]] = defaultdict(list)
    for key in keys:
        if names[key][1] > 2:
            for size in {(len(key) - 2) // 2, len(key) // 2}:
                by_half[0, key[:size]].append(key)
                by_half[1, key[-size:]].append(key)
    for key in keys:
        size, least = (len(key) - 1) // 2, 2 * names[key][1]
        for other in (*by_half.get((0, key[:size]), ()), *by_half.get((1, key[-size:]), ())):
            close = names[other][1] >= least and OSA.distance(key, other, score_cutoff=1) == 1
            if close and _is_typo(key, other, names) and _preference(names, key) < _preference(names, other):
                yield key, other


def _is_typo(typed: str, meant: str, names: NameCounts) -> bool:
    """Whether keys one edit apart differ as typing goes wrong, not as getUser does from setUser."""
    at = next((i for i, (a, b) in enumerate(zip(typed, meant, strict=False)) if a != b), None)
    shorter, longer = sorted((typed, meant), key=len)
    if not at or not (typed[at] + meant[at]).isalpha() or _NUMERAL.search(longer, at - 1, at + 2):
        return False
    if sorted(typed) == sorted(meant) or (len(shorter) < len(longer) and longer[at] == longer[at - 1]):
        return True  # two letters swapped, or one doubled
    if names[typed][0] == "code" or at >= len(shorter) - 1:
        return False
    well_known = len(meant) > 7 and names[meant][1] >= 3 * names[typed][1]
    return well_known and (
        len(shorter) < len(longer) or (len(meant) > 8 and {typed[at], meant[at]} <= _VOWELS)
    )
