"""Tool calls as actions, whichever agent made them."""

import ntpath
import posixpath
import re
from collections.abc import Iterable
from itertools import filterfalse
from typing import Any, Literal

from engram_store.model.paths import WINDOWS_PATH
from engram_store.model.records import Action, Outcome, Question, TaskItem, TaskStatus
from engram_store.patterns import regex
from engram_store.sources.common import safe_id, without_injections
from engram_store.sources.shell import git_operations, runs_engram

Call = tuple[Action, str]  # the action, and the text of its event
# What the result of a call is good for. A quiet one matters only if the call went wrong.
Expect = Literal["output", "quiet", "own", "commit", "answers", "report", "task"]

_MAX_PENDING = 100
_SHELL_DRIVE = regex(r"/([A-Za-z])/")  # as Git Bash writes a drive
_COMMIT_LINE = regex(r"^\[[^\]\n]{1,200} ([0-9a-f]{7,40})\] ", re.MULTILINE)
_OWN_TOOL = regex(r"(?:mcp_+)?(?:plugin_engram_)?engram(?:[-_]tui)?[_.]")
# An argument is stored without its name, so redaction could not recognise one that is a secret.
_SECRET_ARGUMENT = regex(r"(?i)pass(?:w|phrase|$)|pwd|secret|token|key$|auth(?!or$)|credential|cookie")
# These hold the secret when the tool or another argument names one: {"value": …, "name": "DB_PASSWORD"}.
_VALUE_ARGUMENTS = ("value", "text", "data", "body", "content", "input")
_PATCHED_FILE = regex(r"^\*\*\* (?:Add|Update|Delete) File: (.+)\n?(?:\*\*\* Move to: (.+))?", re.MULTILINE)
_TASK_LINE = regex(r"^[ \t]*(?:(?:[-*]|\d+[.)])[ \t]*)?\[([\w ~-]{0,20})\][ \t]*(.+)", re.MULTILINE)
_TASK_STATUSES: dict[str, TaskStatus] = {
    **dict.fromkeys(("in_progress", "_", "~"), "in_progress"),
    **dict.fromkeys(("completed", "done", "x"), "completed"),
    **dict.fromkeys(("cancelled", "canceled", "deleted"), "cancelled"),
}
_LONGEST_LABEL = 100
_TELLING_ARGUMENTS = ("query", "pattern", "url", "skill", "subject", "description", "title", "path", "prompt")


def absolute(path: str, cwd: str) -> str:
    """A path as seen from a working directory, by the rules of the system that the two come from."""
    if cwd[1:2] == ":" and (drive := _SHELL_DRIVE.match(path)):
        path = f"{drive[1].upper()}:/{path[drive.end() :]}"
    if not path or path[0] == "~" or (path[0] == "/" and "/." not in path):
        return path
    rules = ntpath if WINDOWS_PATH.match(path) or (WINDOWS_PATH.match(cwd) and path[0] != "/") else posixpath
    return str(rules.normpath(rules.join(cwd, path)))


def command_action(tool: str, command: str, folder: str = "") -> Action:
    verbs, subject = git_operations(command)
    return Action(tool, "git" if verbs else "command", command, verbs, subject, folder=folder)


def expectation(call: Action) -> Expect:
    match call.kind:
        case "command" | "git":
            return "own" if runs_engram(call.target) else "commit" if "commit" in call.git else "output"
        case "edit" | "read" | "plan":
            return "quiet"
        case "other" if call.tasks:
            return "quiet"
        case "question":
            return "answers"
        case "delegate":
            return "report"
    return "own" if "engram" in call.tool and _OWN_TOOL.match(call.tool) else "output"


def result_action(expect: Expect, outcome: Outcome, output: str) -> Action:
    """The result half. A commit counts whatever the outcome: the push after it may be what failed."""
    if expect == "own" or outcome == "refused" or (expect == "quiet" and outcome != "failed"):
        return Action(outcome=outcome)
    commit = _COMMIT_LINE.search(output) if expect == "commit" else None
    return Action(outcome=outcome, output=without_injections(output), commit=commit[1] if commit else "")


def edit_call(tool: str, path: str, replacements: Iterable[tuple[str, str]]) -> Call:
    """An edit that is given as pairs of old and new text."""
    changed: list[str] = []
    unabridged: list[str] = []
    for old, new in replacements:
        before, after = _lines(old), _lines(new)
        changed += [f"-{line}" for line in _missing(before, after)]
        changed += [f"+{line}" for line in _missing(after, before)]
        unabridged += filter(None, (old, new))
    return _edit(tool, path, changed, unabridged)


def diff_call(tool: str, path: str, hunks: str) -> Call:
    """An edit that is given as the hunks of a diff, without the header that names the file."""
    lines = hunks.split("\n")
    before = "\n".join(line[1:] for line in lines if not line.startswith("+"))
    after = "\n".join(line[1:] for line in lines if not line.startswith("-"))
    return _edit(tool, path, [line for line in lines if line.startswith(("+", "-"))], [before, after])


def patch_calls(tool: str, patch: str, cwd: str) -> list[Call]:
    """An edit for each file of a patch in the `*** Begin Patch` form, in the order of their paths."""
    _, *parts = _PATCHED_FILE.split(patch.partition("\n*** End Patch")[0])
    calls = [
        diff_call(tool, absolute((moved or path).strip(), cwd), hunks)
        for path, moved, hunks in zip(parts[::3], parts[1::3], parts[2::3], strict=True)
    ]
    return sorted(calls, key=lambda call: call[0].target)


def _edit(tool: str, path: str, changed: list[str], unabridged: list[str]) -> Call:
    added = [line[0] for line in changed].count("+")
    action = Action(
        tool, "edit", path, added=added, removed=len(changed) - added, unabridged=tuple(unabridged)
    )
    return action, "\n".join(changed)


def question_action(tool: str, asked: object) -> Action:
    """From a list of `{question, options: [{label, description}]}`, which is how every agent asks."""
    questions = tuple(map(_question, objects(asked)))
    return Action(tool, "question", questions[0].text if questions else "", questions=questions)


def _question(asked: dict[str, Any]) -> Question:
    options = objects(asked.get("options"))
    labels = tuple(text_at(each, "label") for each in options)
    descriptions = tuple(text_at(each, "description") for each in options)
    return Question(text_at(asked, "question"), labels, descriptions if any(descriptions) else ())


def task_list_action(tool: str, listed: object, merges: bool = False) -> Action:
    """From a list of `{content, status}`, or from lines such as `1. [pending] text` and `- [x] text`."""
    if isinstance(listed, str):
        tasks = [TaskItem(text.strip(), task_status(mark)) for mark, text in _TASK_LINE.findall(listed)]
    else:
        tasks = [
            TaskItem(
                text_at(each, "content", "title", "step", "description"),
                task_status(text_at(each, "status")),
                safe_id(text_at(each, "id")),
            )
            for each in objects(listed)
        ]
    return Action(tool, tasks=tuple(tasks), merges_tasks=merges)


def task_status(written: str) -> TaskStatus:
    return _TASK_STATUSES.get(written.lower().replace("-", "_").removeprefix("todo_status_"), "pending")


def other_action(tool: str, arguments: dict[str, Any]) -> Action:
    """A call to a tool that has no rule, described by its most telling argument."""
    names = list(filterfalse(_SECRET_ARGUMENT.search, arguments))
    labels = [
        value for value in arguments.values() if isinstance(value, str) and len(value) <= _LONGEST_LABEL
    ]
    if _SECRET_ARGUMENT.search(tool) or any(map(_SECRET_ARGUMENT.search, labels)):
        names = [name for name in names if name not in _VALUE_ARGUMENTS]
    return Action(tool, "other", text_at(arguments, *_TELLING_ARGUMENTS, *names))


def text_at(fields: dict[str, Any], *names: str) -> str:
    """The first of the named fields that holds some text."""
    for name in names:
        if isinstance(value := fields.get(name), str) and value:
            return value
    return ""


def objects(value: object) -> list[dict[str, Any]]:
    return [item for item in value if isinstance(item, dict)] if isinstance(value, list) else []


def remember(pending: dict[str, Any], key: str, value: object) -> None:
    """Keep a call's state until its result comes. Some never get one, so the oldest are evicted."""
    pending[key] = value
    if len(pending) > _MAX_PENDING:
        del pending[next(iter(pending))]


def _lines(text: str) -> list[str]:
    return text.removesuffix("\n").split("\n") if text else []


def _missing(lines: list[str], others: list[str]) -> list[str]:
    """The multiset difference `lines - others`, in the order of `lines`."""
    if not (lines and others):
        return lines
    spare = dict.fromkeys(others, 0)  # a Counter takes three times as long
    for line in others:
        spare[line] += 1
    missing = []
    for line in lines:
        if spare.get(line):
            spare[line] -= 1
        else:
            missing.append(line)
    return missing
