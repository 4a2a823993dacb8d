"""A cache for functions that are called for every word."""

from collections.abc import Callable
from typing import TypeVar

K = TypeVar("K")
V = TypeVar("V")

_MOST_ENTRIES = 1 << 17


class Memo(dict[K, V]):
    """Unlike with `lru_cache`, a hit is one plain lookup. When full it starts again."""

    def __init__(self, function: Callable[[K], V]) -> None:
        self._function = function

    def __missing__(self, key: K) -> V:
        if len(self) >= _MOST_ENTRIES:
            self.clear()
        value = self[key] = self._function(key)
        return value


def memoized(function: Callable[[K], V]) -> Callable[[K], V]:
    return Memo(function).__getitem__
