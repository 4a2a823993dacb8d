"""Replaces secrets with markers such as [redacted:github-token]."""

import re
from collections.abc import Iterator, Sequence
from functools import cache

from ahocorasick_rs import BytesAhoCorasick, Implementation

from engram_store.errors import EngramError
from engram_store.redact.rules import RULES
from engram_store.redact.rules.rule import Rule

Finding = tuple[int, int, str]  # start, end, name of the rule

_MARKER = re.compile(r"\[redacted:[a-z0-9-]{1,30}\]")
_LINE = re.compile(r".+")
_BLOCK = 1 << 18
_LONGEST_TRIGGER = 32
_PASSES = 4  # a marker changes what its neighbours look like, so a text that changed is read again


class Redactor:
    """Applies the built-in rules and the user's own patterns. `count` is the number of secrets so far."""

    def __init__(self, patterns: Sequence[str] = ()) -> None:
        self.count = 0
        self._patterns = [_compile(pattern) for pattern in patterns]

    def redact(self, text: str, *, keep_lines: bool = False) -> str:
        """With `keep_lines`, a secret of several lines leaves a marker on each, so line numbers hold."""
        for _ in range(_PASSES):
            findings = _known_secrets(text)
            if self._patterns:
                findings += self._user_secrets(text)
            if not findings:
                break
            text = self._replace(text, findings, keep_lines)
        return text

    def _user_secrets(self, text: str) -> Iterator[Finding]:
        for pattern in self._patterns:
            for match in pattern.finditer(text):
                start, end = match.span(pattern.groupindex.get("secret", 0))
                inside = ((start, end), (start - 1, start + 1), (end - 1, end + 1))
                if start < end and not any(_in_marker(text, *span) for span in inside):
                    yield start, end, "custom"

    def _replace(self, text: str, findings: list[Finding], keep_lines: bool) -> str:
        pieces: list[str] = []
        done = 0
        for start, end, name in _merged(findings):
            marker = f"[redacted:{name}]"
            pieces += text[done:start], _LINE.sub(marker, text[start:end]) if keep_lines else marker
            self.count += 1
            done = end
        return "".join(pieces) + text[done:]


def _merged(findings: list[Finding]) -> list[Finding]:
    """Findings that overlap become one. Of two that start together, the later rule names it."""
    names = {start: name for start, _, name in findings}
    merged: list[Finding] = []
    for start, end, _ in sorted(findings):
        if merged and start < merged[-1][1]:
            start, earlier_end, _ = merged.pop()
            end = max(end, earlier_end)
        merged.append((start, end, names[start]))
    return merged


def _compile(pattern: str) -> re.Pattern[str]:
    try:
        return re.compile(pattern, re.MULTILINE)
    except (re.error, OverflowError, RecursionError) as error:
        raise EngramError(
            f"The redaction pattern {pattern!r} is not a regular expression ({error}); mend or remove it."
        ) from error


@cache
def _triggers() -> tuple[BytesAhoCorasick, list[Rule]]:
    pairs = [(trigger.lower().encode(), rule) for rule in RULES for trigger in rule.triggers]
    automaton = BytesAhoCorasick([trigger for trigger, _ in pairs], implementation=Implementation.DFA)
    return automaton, [rule for _, rule in pairs]


def _known_secrets(text: str) -> list[Finding]:
    automaton, rules = _triggers()
    findings: list[Finding] = []
    start = end = 0
    for offset in range(0, len(text), _BLOCK):
        # One byte a character, so that offsets carry over.
        block = text[offset : offset + _BLOCK + _LONGEST_TRIGGER].encode("ascii", "replace").lower()
        for index, found, _ in automaton.find_matches_as_indexes(block, True):
            at = offset + found
            span = None if start < at < end else rules[index].find(text, at)
            if span and not _in_marker(text, at, at + 1) and not _in_marker(text, *span):
                start, end = span
                findings.append((start, end, rules[index].name))
    return findings


def _in_marker(text: str, start: int, end: int) -> bool:
    opening = text.rfind("[", max(0, start - 41), start + 1)
    marker = _MARKER.match(text, opening) if opening >= 0 else None
    return marker is not None and end <= marker.end()
