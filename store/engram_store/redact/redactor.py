"""Replaces secrets with markers such as [redacted:github-token]."""

import re
from collections.abc import Iterator, Sequence
from functools import cache

from ahocorasick_rs import AhoCorasick, BytesAhoCorasick, Implementation

from engram_store.errors import EngramError
from engram_store.redact.rules import RULES

Secret = tuple[int, int, str]  # start, end, name of the rule

_PADDING = "•"
_MARKER = re.compile(r"\[redacted:[a-z0-9-]{1,30}\]")
_DISTINCTIVE = re.compile(r"(?=.*\d)(?=.*[A-Za-z])[!-~]{10,200}")
_BLOCK = 1 << 18
_LONGEST_TRIGGER = 32
_PASSES = 4  # a marker changes what its neighbours look like, so a text that changed is read again


class Redactor:
    """Applies the built-in rules and the user's own patterns. `count` is the number of secrets so far.

    `keep_length` is for text that is already stored: each marker is as long as its secret, so that
    the offsets in refs stay true.
    """

    def __init__(self, patterns: Sequence[str] = (), *, keep_length: bool = False) -> None:
        self.count = 0
        self._patterns = [_compile(pattern) for pattern in patterns]
        self._keep_length = keep_length

    def redact(self, text: str, *, keep_lines: bool = False) -> str:
        """With `keep_lines`, a secret of several lines leaves a marker on each, so line numbers hold."""
        for _ in range(_PASSES):
            secrets = _known_secrets(text)
            if secrets:
                secrets = [*_repeats(text, secrets), *secrets]
            if self._patterns:
                secrets += self._user_secrets(text)
            if not secrets:
                break
            text = self._replace(text, secrets, keep_lines or self._keep_length)
        return text

    def _user_secrets(self, text: str) -> Iterator[Secret]:
        for pattern in self._patterns:
            for match in pattern.finditer(text):
                start, end = match.span(pattern.groupindex.get("secret", 0))
                inside = ((start, end), (start - 1, start + 1), (end - 1, end + 1))
                is_masked = not _MARKER.sub("", text[start:end]).strip(f"{_PADDING}\n")
                if not is_masked and not any(_in_marker(text, *span) for span in inside):
                    yield start, end, "custom"

    def _replace(self, text: str, secrets: list[Secret], keep_lines: bool) -> str:
        pieces: list[str] = []
        done = 0
        for start, end, name in _merged(secrets):
            parts = text[start:end].split("\n") if keep_lines else [text[start:end]]
            pieces += text[done:start], "\n".join(self._marker(name, len(part)) for part in parts)
            self.count += 1
            done = end
        return "".join(pieces) + text[done:]

    def _marker(self, name: str, length: int) -> str:
        marker = f"[redacted:{name}]" if length else ""
        if not self._keep_length:
            return marker
        return (marker if len(marker) <= length else "").ljust(length, _PADDING)


def _compile(pattern: str) -> re.Pattern[str]:
    try:
        return re.compile(pattern, re.MULTILINE)
    except (re.error, OverflowError, RecursionError) as error:
        raise EngramError(
            f"The redaction pattern {pattern!r} is not a regular expression ({error}); fix or remove it."
        ) from error


@cache
def _automaton() -> tuple[BytesAhoCorasick, list[list[int]]]:
    """Finds every trigger in one pass. The list gives the numbers of each trigger's rules."""
    rules: dict[bytes, list[int]] = {}
    for number, rule in enumerate(RULES):
        for trigger in rule.triggers:
            rules.setdefault(trigger.lower().encode(), []).append(number)
    return BytesAhoCorasick(list(rules), implementation=Implementation.DFA), list(rules.values())


def _known_secrets(text: str) -> list[Secret]:
    """In the order of their rules."""
    automaton, rules_of = _automaton()
    found: list[tuple[int, Secret]] = []
    start = end = 0
    for offset in range(0, len(text), _BLOCK):
        # One byte a character, so that offsets carry over.
        block = text[offset : offset + _BLOCK + _LONGEST_TRIGGER].encode("ascii", "replace").lower()
        for trigger, index, _ in automaton.find_matches_as_indexes(block, True):
            at = offset + index
            for number in () if start < at < end else rules_of[trigger]:
                for span in RULES[number].find(text, at):
                    if not _in_marker(text, at, at + 1) and not _in_marker(text, *span):
                        start, end = span
                        found.append((number, (start, end, RULES[number].name)))
    return [secret for _, secret in sorted(found)] if found else []


def _repeats(text: str, secrets: list[Secret]) -> Iterator[Secret]:
    """A secret that one place gives away is removed from the rest of its text too."""
    names = {text[start:end]: name for start, end, name in secrets}
    if values := [value for value in names if _DISTINCTIVE.fullmatch(value)]:
        searchable = text.encode("utf-8", "replace").decode()  # without lone surrogates
        for index, start, end in AhoCorasick(values).find_matches_as_indexes(searchable):
            if not _in_marker(text, start, end):
                yield start, end, names[values[index]]


def _merged(secrets: list[Secret]) -> list[Secret]:
    """Secrets that overlap become one. Of two that start together, the later in the list names it."""
    names = {start: name for start, _, name in secrets}
    merged: list[Secret] = []
    for start, end, _ in sorted(secrets):
        if merged and start < merged[-1][1]:
            start, earlier_end, _ = merged.pop()
            end = max(end, earlier_end)
        merged.append((start, end, names[start]))
    return merged


def _in_marker(text: str, start: int, end: int) -> bool:
    opening = text.rfind("[", max(0, start - 41), start + 1)
    marker = _MARKER.match(text, opening) if opening >= 0 else None
    return marker is not None and end <= marker.end()
