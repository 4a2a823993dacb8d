"""A cache for functions that are called for every word of a history."""

from collections.abc import Callable, Hashable
from typing import TypeVar

Key = TypeVar("Key", bound=Hashable)
Value = TypeVar("Value")

_MOST = 1 << 17  # results; then all are dropped


class _Memo(dict[Key, Value]):
    def __init__(self, function: Callable[[Key], Value]) -> None:
        self._function = function

    def __missing__(self, key: Key) -> Value:
        if len(self) >= _MOST:
            self.clear()
        value = self[key] = self._function(key)
        return value


def memo(function: Callable[[Key], Value]) -> Callable[[Key], Value]:
    """A hit is one dict look-up. `lru_cache` takes twice as long, since it also reorders its entries."""
    return _Memo(function).__getitem__
