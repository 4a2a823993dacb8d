"""Makes an event fit to store: no control characters, no secrets, and of bounded size."""

import re
from collections.abc import Iterator
from itertools import islice

from engram_store.ingest.redact import Redactor
from engram_store.records import Action, Event, Question
from engram_store.text import Span, one_line, strip_controls

PROSE_LIMIT = 1_000_000
COMMAND_LIMIT = 2_000
EDIT_LIMIT = 1_200
OUTPUT_LIMIT = 600
FAILURE_LIMIT = 1_500
TITLE_LIMIT = 200
_TEXT_LIMITS = {"unknown": 2_000, "notice": 1_000}

_GAP = "…"
_SLACK = 1.1  # a cut that saves less is not worth making, and an excerpt is never cut again
_LONGEST_LINE = 300
_SEARCHED_ENDS = 100_000
_SUMMARY_SEARCHED = 1_500
_SUMMARY = (
    r"(?:--- )?FAIL|panic:|fatal:|Traceback |test result:|Tests?:? +\d|=* ?\d+ (?:tests?|passed|failed)"
)
_SUMMARY_LINE = re.compile(rf"\n *(?:{_SUMMARY})")
_FAILURE = re.compile(
    rf"\n *(?:{_SUMMARY}|E  |[✗✘×●])|(?:rror|RROR|xception)(?:[:\[]| TS\d)|ERR|FAIL|failed|denied|not found"
    r"|No such file|undefined|cannot |timed out|CONFLICT"
)


class Sanitizer:
    """Text is chosen by whole lines, redacted, and only then cut, so that no cut can hide a secret."""

    def __init__(self, redactor: Redactor) -> None:
        self._redactor = redactor

    def clean(self, event: Event) -> Event:
        if event.kind == "title":
            event.text = self._redactor.redact(one_line(self._whole(event.text), TITLE_LIMIT))
        elif event.text:
            event.text = self._head(event.text, _text_limit(event))
        if event.label:
            event.label = self._head(event.label, TITLE_LIMIT)
        if event.action:
            self._clean_action(event.action)
        if event.usage:
            event.usage.model = strip_controls(event.usage.model)
        return event

    def _clean_action(self, action: Action) -> None:
        action.tool = strip_controls(action.tool)
        action.target = self._head(action.target, COMMAND_LIMIT)
        action.subject = self._head(action.subject, COMMAND_LIMIT)
        action.feedback = self._whole(action.feedback)
        if action.output:
            action.output = self._output(action.output, failed=action.outcome == "failed")
        if action.questions:
            action.questions = tuple(
                Question(self._whole(question.text), tuple(map(self._whole, question.options)))
                for question in action.questions
            )
        if action.answers:
            action.answers = tuple((self._whole(asked), self._whole(said)) for asked, said in action.answers)

    def _whole(self, text: str) -> str:
        return self._head(text, PROSE_LIMIT)

    def _head(self, text: str, limit: int) -> str:
        if not text:
            return text
        text = self._without_hidden_secrets(text)
        if len(text) <= limit * _SLACK:
            text = self._redactor.redact(text)
            if len(text) <= limit * _SLACK:
                return text
        return self._redactor.redact(self._start_of_lines(text, (0, _line_end(text, limit)), limit) + _GAP)

    def _output(self, text: str, *, failed: bool) -> str:
        limit = FAILURE_LIMIT if failed else OUTPUT_LIMIT
        text = self._without_hidden_secrets(text)
        if len(text) <= limit * _SLACK:
            return self._head(text, limit)
        text = text.rstrip()
        return self._head("\n".join(self._pieces(text, _telling_spans(text, limit, failed))), limit)

    def _pieces(self, text: str, spans: list[Span]) -> Iterator[str]:
        done = 0
        for start, end in spans:
            if start > done + 1:
                yield _GAP
            done = _line_end(text, end)
            piece = self._start_of_lines(text, (start, done), end - start)
            yield piece + _GAP if end < done else piece
        if done < len(text):
            yield _GAP

    def _start_of_lines(self, text: str, lines: Span, length: int) -> str:
        redacted = self._redactor.redact(text[lines[0] : lines[1]])
        marker = redacted.rfind("[redacted:", max(0, length - 41), length + 9)
        cuts_marker = marker >= 0 and redacted.find("]", marker, marker + 42) >= length
        return redacted[: marker if cuts_marker else length]

    def _without_hidden_secrets(self, text: str) -> str:
        """Deals with what a single line would not show: escapes, and keys that span many lines."""
        text = strip_controls(text)
        return self._redactor.redact(text) if "PRIVATE KEY" in text or "Private-Lines" in text else text


def _text_limit(event: Event) -> int:
    if event.action and event.action.kind == "edit":
        return EDIT_LIMIT
    return _TEXT_LIMITS.get(event.kind, PROSE_LIMIT)


def _telling_spans(text: str, limit: int, failed: bool) -> list[Span]:
    """Spans of about `limit` characters in all, each from the start of a line: errors, then tail and head."""
    errors = list(_within(_error_lines(text, failed), limit * 3 // 5))
    room = limit - sum(end - start + 3 for start, end in errors)
    tail = text.find("\n", max(0, len(text) - room // (2 if failed else 3))) + 1 or len(text)
    room -= len(text) - tail
    head = text.rfind("\n", room // 2, room)
    return _merged([(0, head if head > 0 else min(room, len(text))), *errors, (tail, len(text))], text)


def _error_lines(text: str, failed: bool) -> Iterator[Span]:
    """The last first, since it tends to sum up; then the others from the top."""
    if failed:
        top = _matching_lines(_FAILURE, text, 0, _SEARCHED_ENDS)
        lines = [
            *islice(top, 40),
            *_matching_lines(_FAILURE, text, len(text) - _SUMMARY_SEARCHED * 4, len(text)),
        ]
    else:
        lines = list(_matching_lines(_SUMMARY_LINE, text, len(text) - _SUMMARY_SEARCHED, len(text)))
    seen = set()
    for start, end in lines[-1:] + lines:
        if (line := text[start:end]) not in seen:
            seen.add(line)
            yield start, end


def _matching_lines(pattern: re.Pattern[str], text: str, start: int, end: int) -> Iterator[Span]:
    while match := pattern.search(text, start, end):
        line, start = text.rfind("\n", 0, match.end()) + 1, _line_end(text, match.end())
        yield line, min(start, line + _LONGEST_LINE)


def _within(spans: Iterator[Span], room: int) -> Iterator[Span]:
    for start, end in spans:
        room -= end - start + 3
        if room < 0:
            return
        yield start, end


def _merged(spans: list[Span], text: str) -> list[Span]:
    merged: list[Span] = []
    for start, end in sorted(spans):
        if merged and start <= merged[-1][1] + 1:
            merged[-1] = merged[-1][0], max(end, merged[-1][1])
        elif start < len(text):
            merged.append((start, end))
    return merged


def _line_end(text: str, at: int) -> int:
    end = text.find("\n", at)
    return len(text) if end < 0 else end
