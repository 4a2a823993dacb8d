"""engram fix"""

import re
from collections import defaultdict
from collections.abc import Iterator
from typing import Annotated, Any

from msgspec import Struct

from engram_store.derive.command_lines import folder_and_rest, true_outcome, without_output_trimming
from engram_store.errors import EngramError
from engram_store.model.commands import ErrorSeen, Fix
from engram_store.model.labels import iso
from engram_store.model.records import Action, Document, Event
from engram_store.queries.actions import diff_lines, event_ref, events_named, line_counts
from engram_store.queries.query import About, InProject, Limit, Query
from engram_store.queries.rendering import Line, Remark, Row, Styled, headline, line
from engram_store.queries.scoped import ScopedMemory
from engram_store.queries.shapes import session_json
from engram_store.text.checksum import checksum
from engram_store.text.error_lines import LONGEST_LINE, error_lines, is_consequence, outer_lines, signature
from engram_store.text.plain import one_line, strip_controls

_Seen = list[tuple[Document, ErrorSeen]]

_LONGEST_ERROR = 200_000  # characters, from the end of what was pasted
_LONGEST_PREFIX = 6  # words that a log can put before an error, such as a container's name
_SESSIONS_SEARCHED = 50
_DIFF_LINES = 6
_FEW_STEPS = 4
_STEPS_SHOWN = 8


class Occurrence(Struct, frozen=True):
    """One time that the error was met. With no `success`, the session never got the command to pass."""

    session: Document
    lines: list[str]  # of the output, those that match
    failure: Event
    steps: list[Event]
    success: Event | None


class Fixes(Struct, frozen=True):
    hits: list[Occurrence]
    total: int


class FindFix(Query[Fixes], frozen=True):
    """Find the times that an error was met before, and the edits and commands that got past it."""

    command = "fix"
    tool = "find_past_fix"
    when_to_call = "Call this with the output of a command that failed, before you start to debug."
    browses = True

    text: Annotated[
        str,
        About("The error, as it was printed.", "ERROR", free_text=True, piped=True, longest=_LONGEST_ERROR),
    ]
    project: InProject = None
    diff: Annotated[bool, About("Show every step, and each edit whole.")] = False
    limit: Limit = 3

    def run(self, memory: ScopedMemory) -> Fixes:
        memory = memory.narrowed(self.project, "session")
        text = strip_controls(self.text[-_LONGEST_ERROR:])
        if not text.strip():
            raise EngramError("Nothing to look for. Give an error, or pipe in a command's output.")
        failures: dict[str, _Seen] = defaultdict(list)
        for session, error in _same_errors(memory, text) or _errors_holding(memory, text):
            failures[error.event].append((session, error))
        fixes = {fix.key: fix for _, fix in memory.fact_rows(Fix, list(failures))}
        ranked = sorted(failures, key=lambda key: _worth(failures[key], fixes.get(key)), reverse=True)
        hits = (_occurrence(memory, failures[key], fixes.get(key)) for key in ranked[: self.limit or None])
        return Fixes(list(hits), len(failures))

    def as_json(self, result: Fixes) -> dict[str, Any]:
        hits = [
            session_json(hit.session)
            | {
                "errors": hit.lines,
                "fixed": hit.success is not None,
                "failure": _step_json(hit.session, hit.failure),
                "steps": [_step_json(hit.session, step) for step in filter(None, [*hit.steps, hit.success])],
            }
            for hit in result.hits
        ]
        return {"total": result.total, "hits": hits}

    def as_text(self, result: Fixes, width: int) -> Iterator[Row]:
        for number, hit in enumerate(result.hits):
            if number:
                yield Line()
            yield from self._hit_lines(hit, width)
        if not result.total:
            yield Remark("No stored command failed with this error. `engram search` also looks in prose.")
        elif len(result.hits) < result.total:
            yield Remark(f"{len(result.hits)} of the {result.total} times it was met; --limit 0 lists all.")

    def _hit_lines(self, hit: Occurrence, width: int) -> Iterator[Row]:
        yield headline(hit.session, hit.failure.at)
        yield from self._step_lines(hit.session, hit.failure, width)
        for text in hit.lines[:3]:
            yield line("   ", Styled(one_line(text, 2 * width), "red"))
        shown = hit.steps if self.diff else hit.steps[:_STEPS_SHOWN]
        for step in shown:
            yield from self._step_lines(hit.session, step, width)
            if other := _other_error(step, hit.lines):
                yield line("   ", Styled(f"now: {one_line(other, width - 10)}", "dim"))
        if len(shown) < len(hit.steps):
            yield line(" ", Styled(f"… {len(shown)} of {len(hit.steps)} steps; --diff shows all", "dim"))
        if hit.success:
            yield from self._step_lines(hit.session, hit.success, width)
        else:
            yield line(" ", Styled("No run of it that passed is stored.", "dim"))

    def _step_lines(self, session: Document, step: Event, width: int) -> Iterator[Row]:
        action, ref = step.action or Action(), event_ref(session, step)
        if action.kind == "edit":
            path = session.path_in_project(action.target)
            yield line(" ", Styled("✎", "yellow"), path, *line_counts(action.added, action.removed), ref=ref)
            yield from diff_lines(step.text, 6, None if self.diff else _DIFF_LINES)
        else:
            mark = Styled("✓", "green") if true_outcome(action) == "ok" else Styled("✗", "red")
            command = command_text(session, action)
            yield line(" ", mark, command if self.diff else one_line(command, 2 * width), ref=ref)


def command_text(session: Document, action: Action) -> str:
    """Without a leading `cd`, or an ending that only trims the output."""
    _, command = folder_and_rest(action.target, session.cwd)
    return without_output_trimming(command)


def _same_errors(memory: ScopedMemory, text: str) -> _Seen:
    stated = error_lines(text) or outer_lines(text)
    signatures = [words for words, printed in stated.items() if not is_consequence(printed)] or list(stated)
    endings = [
        " ".join(words[start:])
        for words in map(str.split, signatures)
        for start in range(1, min(_LONGEST_PREFIX, len(words) - 3) + 1)
    ]
    return memory.fact_rows(ErrorSeen, list(map(checksum, signatures + endings)))


def _errors_holding(memory: ScopedMemory, text: str) -> _Seen:
    """For a part of a line, such as an error code: the text index finds the sessions to look in."""
    text = text.strip()
    if len(text) > LONGEST_LINE or "\n" in text:
        return []
    part = signature(text)
    verbatim = re.compile(rf"(?i)(?<!\w){re.escape(text)}(?!\w)")
    words = re.findall(r"\w+", re.sub(r"\bhttp(?=\d)", "", part) or text.lower())
    if not words or (found := memory.search(" ".join(words), _SESSIONS_SEARCHED)).match != "exact":
        return []
    rows = memory.fact_rows(ErrorSeen, documents=[hit.document for hit in found.hits])
    return [
        (session, error)
        for session, error in rows
        if verbatim.search(error.line) or (part and f" {part} " in f" {signature(error.line)} ")
    ]


def _worth(seen: _Seen, fix: Fix | None) -> tuple[bool, int, bool, float]:
    """Sort key: fixed, matching more lines, fixed in few steps, recent."""
    return fix is not None, len(seen), fix is not None and len(fix.steps) <= _FEW_STEPS, seen[0][1].at


def _occurrence(memory: ScopedMemory, seen: _Seen, fix: Fix | None) -> Occurrence:
    session, error = seen[0]
    failure, *steps = events_named(memory.library, session, [error.event, *(fix.steps if fix else ())])
    success = next(events_named(memory.library, session, [fix.success] if fix else []), None)
    return Occurrence(session, [each.line for _, each in seen], failure, steps, success)


def _other_error(step: Event, lines: list[str]) -> str:
    """What a later command failed with, if it no longer printed these lines."""
    if step.action is None or true_outcome(step.action) != "failed":
        return ""
    printed = error_lines(step.action.output)
    if not printed.keys().isdisjoint(map(signature, lines)):
        return ""
    return min(printed.values(), key=is_consequence, default="")


def _step_json(session: Document, step: Event) -> dict[str, Any]:
    action = step.action or Action()
    if action.kind == "edit":
        details = {"kind": "edit", "path": session.path_in_project(action.target), "diff": step.text}
    else:
        details = {"kind": "command", "command": action.target, "outcome": true_outcome(action)}
    return details | {"at": iso(step.at), "ref": event_ref(session, step)}
