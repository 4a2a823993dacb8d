"""When two spellings name the same entity."""

import re
from collections.abc import Mapping
from functools import lru_cache

from engram_store.records import Shape
from engram_store.text import fold, word_set

_NOT_PART_OF_KEY = re.compile(r"[^\w+#.]|_|(?<!\d)\.|\.(?!\d)")
_QUALIFIER = re.compile(r" \([^()]*\)\Z")
_NOT_PLURAL = word_set("news windows rails series species https canvas alias atlas bias pandas postgres lens")


@lru_cache(maxsize=1 << 16)
def entity_key(name: str) -> str:
    """The name without case, accents, separators or a plural ending. Never empty for a name that is not."""
    key = _NOT_PART_OF_KEY.sub("", fold(name))
    return _singular(key) or name


def _singular(key: str) -> str:
    if len(key) < 5 or key[-1] != "s" or key.endswith(("ss", "us", "is", "os", "js")) or key in _NOT_PLURAL:
        return key
    if key.endswith("ies"):
        return key[:-3] + "y"
    return key[:-2] if key.endswith(("sses", "shes", "xes", "tches", "nches")) else key[:-1]


def title_forms(title: str) -> list[str]:
    """The ways in which text refers to a title: in full, and without a trailing parenthesis."""
    title = " ".join(title.split())
    return [form for form in dict.fromkeys((title, _QUALIFIER.sub("", title))) if form]


def resolve_variants(names: Mapping[str, tuple[Shape, int]]) -> dict[str, str]:
    return {}
