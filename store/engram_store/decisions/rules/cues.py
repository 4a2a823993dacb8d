"""Find a pattern in long text at the speed of a plain substring search."""

import re

_FARTHEST = 8000  # characters: the rest of a longer text is not looked at
_BEFORE, _AFTER = 60, 120


class Cue:
    """A pattern that is tried only around `signs`, one of which each of its matches holds."""

    def __init__(self, pattern: str, *signs: str) -> None:
        self._pattern = pattern
        self._signs = signs

    def find(self, text: str) -> list[re.Match[str]]:
        """In the order of the text."""
        present = [sign for sign in self._signs if sign in text]
        if not present:
            return []
        matches = {}
        pattern = re.compile(self._pattern)
        for sign in present:
            at = text.find(sign, 0, _FARTHEST)
            while at >= 0:
                for match in pattern.finditer(text, max(at - _BEFORE, 0), at + _AFTER):
                    if match.start() <= at < match.end():
                        matches[match.start()] = match
                at = text.find(sign, at + 1, _FARTHEST)
        return [matches[start] for start in sorted(matches)]
