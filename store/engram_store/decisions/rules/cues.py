"""Find a pattern in long text at the speed of a plain substring search."""

import re
from functools import cached_property

_FARTHEST = 8000  # characters: the rest of a longer text is not looked at
_BEFORE, _AFTER = 60, 120


class Cue:
    """A pattern that is tried only around `signs`, one of which each of its matches holds."""

    def __init__(self, pattern: str, *signs: str) -> None:
        self._pattern = pattern
        self._signs = signs

    def find(self, text: str) -> list[re.Match[str]]:
        """In the order of the text."""
        matches = {}
        for sign in self._signs:
            at = text.find(sign, 0, _FARTHEST) if sign in text else -1
            while at >= 0:
                for match in self._compiled.finditer(text, max(at - _BEFORE, 0), at + _AFTER):
                    if match.start() <= at < match.end():
                        matches[match.start()] = match
                at = text.find(sign, at + 1, _FARTHEST)
        return [matches[start] for start in sorted(matches)] if matches else []

    @cached_property
    def _compiled(self) -> re.Pattern[str]:
        return re.compile(self._pattern)
