"""Makes an event fit to store: no control characters, no secrets, and of bounded size."""

import re

from engram_store.ingest.shorten import GAP, key_lines, truncated
from engram_store.model.records import Action, Event, Question, TaskItem
from engram_store.redact.redactor import Redactor
from engram_store.text.plain import one_line, strip_controls

PROSE_LIMIT = 1_000_000
COMMAND_LIMIT = 2_000
EDIT_LIMIT = 100_000
OUTPUT_LIMIT = 600
FAILURE_LIMIT = 1_500
REPORT_LIMIT = 8_000  # of a subagent whose own transcript is gone
TITLE_LIMIT = 200
_TEXT_LIMITS = {"unknown": 2_000, "notice": 1_000}

_SLACK = 1.1  # text a little over its limit stays whole, so that cleaning twice changes nothing
_WINDOW = 100_000  # read at each end of a longer output
_MARGIN = 20_000  # dropped where a window was cut, since half of a secret may lie there

_ASKS_FOR_SECRET = re.compile(r"(?i)password|passphrase|secret|token|api.?key")
_LABEL = "pw: "  # a weak name: after it, only a value that is no ordinary word is redacted


class Sanitizer:
    """Redacts before it cuts, so that no cut can make a secret unrecognisable."""

    def __init__(self, redactor: Redactor) -> None:
        self._redact = redactor.redact

    def clean(self, event: Event) -> Event:
        if event.kind == "title":
            event.text = self._title(event.text)
        elif event.action and event.action.unabridged:
            event.text = self._changed_lines(event.text, event.action.unabridged)
            event.action.unabridged = ()
        elif event.text:
            event.text = self._head(event.text, _text_limit(event))
        if event.label:
            event.label = self._title(event.label)
        if event.action:
            self._clean_action(event.action)
        if event.usage:
            event.usage.model = strip_controls(event.usage.model)
        return event

    def _clean_action(self, action: Action) -> None:
        if action.tool:
            action.tool = strip_controls(action.tool)
        if action.target:
            action.target = self._head(action.target, COMMAND_LIMIT)
        if action.folder:
            action.folder = self._head(action.folder, COMMAND_LIMIT)
        if action.subject:
            action.subject = self._head(action.subject, COMMAND_LIMIT)
        if action.feedback:
            action.feedback = self._head(action.feedback)
        if action.output:
            failed = action.outcome == "failed"
            limit = FAILURE_LIMIT if failed else OUTPUT_LIMIT
            action.output = self._output(
                action.output, REPORT_LIMIT if action.subagent else limit, failed=failed
            )
        if action.questions:
            action.questions = tuple(
                Question(
                    self._head(question.text),
                    tuple(map(self._head, question.options)),
                    tuple(map(self._head, question.descriptions)),
                )
                for question in action.questions
            )
        if action.tasks:
            action.tasks = tuple(
                TaskItem(self._head(task.text, COMMAND_LIMIT), task.status, self._title(task.id))
                for task in action.tasks
            )
        if action.answers:
            action.answers = tuple(
                (self._head(asked), self._answer(asked, said)) for asked, said in action.answers
            )

    def _answer(self, question: str, answer: str) -> str:
        """An answer is stored apart from its question, which may be what names it as a secret."""
        if _ASKS_FOR_SECRET.search(question) and " " not in answer:
            return self._head(_LABEL + answer).removeprefix(_LABEL)
        return self._head(answer)

    def _changed_lines(self, diff: str, unabridged: tuple[str, ...]) -> str:
        """Each line of an edit, redacted as it is within its whole text, where its name may stand."""
        safe: dict[str, str] = {}
        for text in map(strip_controls, unabridged):
            if (redacted := self._redact(text, keep_lines=True)) != text:
                pairs = zip(text.split("\n"), redacted.split("\n"), strict=True)
                safe |= {line: masked for line, masked in pairs if line != masked}
        diff = strip_controls(diff)
        if safe:
            lines = diff.split("\n")
            diff = "\n".join(safe.get(line) or line[:1] + safe.get(line[1:], line[1:]) for line in lines)
        return self._redact(diff if len(diff) <= EDIT_LIMIT * _SLACK else truncated(diff, EDIT_LIMIT))

    def _title(self, text: str) -> str:
        line = self._redact(" ".join(self._head(text, _WINDOW).split()))
        return (
            line
            if len(line) <= TITLE_LIMIT
            else one_line(self._redact(one_line(line, TITLE_LIMIT)), TITLE_LIMIT)
        )

    def _head(self, text: str, limit: int = PROSE_LIMIT) -> str:
        text = strip_controls(text)
        text = self._redact(text) if len(text) <= _WINDOW else self._safe_start(text, limit + _WINDOW)
        # The end of a cut text can read differently: `password = f(x)` as `password = f`.
        return text if len(text) <= limit * _SLACK else self._redact(truncated(text, limit))

    def _output(self, text: str, limit: int, *, failed: bool) -> str:
        text = strip_controls(text)
        if len(text) > 2 * _WINDOW:
            text = f"{self._safe_start(text, _WINDOW)}\n{self._safe_end(text, _WINDOW)}"
        else:
            text = self._redact(text)
        if len(text) <= limit * _SLACK:
            return text
        return self._head(key_lines(text, limit, failed=failed), limit)

    def _safe_start(self, text: str, window: int) -> str:
        start = self._redact(text[:window])
        return start if len(text) <= window else start[:-_MARGIN] + GAP

    def _safe_end(self, text: str, window: int) -> str:
        return self._redact(text[-window:])[_MARGIN:].partition("\n")[2]


def _text_limit(event: Event) -> int:
    if event.action and event.action.kind == "edit":
        return EDIT_LIMIT
    if event.kind == "notice" and event.label == "task":
        return REPORT_LIMIT
    return _TEXT_LIMITS.get(event.kind, PROSE_LIMIT)
