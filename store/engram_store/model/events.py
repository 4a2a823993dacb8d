"""Merge the parts of an event, and get its text, whatever agent it came from."""

from collections import defaultdict
from collections.abc import Iterable
from typing import TypeVar

from msgspec import Struct
from msgspec.structs import astuple, fields, replace

from engram_store.model.records import SESSION_START, Action, Event, Usage

_NEVER_UNDONE = ("title", "usage", "unknown")
_Record = TypeVar("_Record", bound=Struct)
_DEFAULTS: dict[type, list[object]] = {
    record: [field.default for field in fields(record)] for record in (Event, Action)
}


def merge(earlier: Event, later: Event) -> Event:
    """Join two parts or revisions of one event. An empty field never replaces a filled one."""
    if earlier.kind != later.kind:  # a better reader has classified the record anew
        earlier = replace(earlier, label="", text="" if earlier.kind == "unknown" else earlier.text)
    merged = _overlay(earlier, later)
    if earlier.action and later.action:
        merged.action = _overlay(earlier.action, later.action)
    if earlier.usage and later.usage:
        merged.usage = _largest(earlier.usage, later.usage)
    merged.follows = earlier.follows or later.follows  # a compaction that drops turns is no rewind
    timed = _timed_part(earlier, later)
    merged.at, merged.position = timed.at, timed.position
    return merged


def _overlay(earlier: _Record, later: _Record) -> _Record:
    values = zip(astuple(earlier), astuple(later), _DEFAULTS[type(earlier)], strict=True)
    return type(earlier)(*[old if new == default else new for old, new, default in values])


def _largest(one: Usage, other: Usage) -> Usage:
    return Usage(other.model or one.model, *map(max, astuple(one)[1:], astuple(other)[1:]))


def _timed_part(earlier: Event, later: Event) -> Event:
    """The part that says when it happened: an action's call, a title's last use, else the first."""
    if earlier.action and later.action and bool(earlier.action.tool) != bool(later.action.tool):
        return earlier if earlier.action.tool else later
    return later if (later.position > earlier.position) == (later.kind == "title") else earlier


def undone_keys(events: list[Event]) -> set[str]:
    """The keys of the events, given in order, whose turn is not on the branch that the session ends on."""
    parents: dict[str, str] = {}  # a turn is named by the key of its prompt
    turn_of = {SESSION_START: SESSION_START}
    turn = SESSION_START
    for event in events:
        if event.follows and not event.thread:
            # The key may be of an event that was forgotten, or that a fork inherited.
            turn = turn_of.setdefault(event.follows, turn)
        if event.kind == "prompt" and not event.thread:
            parents[event.key] = turn
            turn = event.key
        turn_of[event.key] = turn
    while turn in parents:
        turn = parents.pop(turn)
    return {each.key for each in events if turn_of[each.key] in parents and each.kind not in _NEVER_UNDONE}


def goes_straight_on(events: Iterable[Event]) -> bool:
    """Whether none of these events, which start at a prompt or at the session's start, takes a turn back."""
    turn = {SESSION_START}
    for event in events:
        if event.undone or (event.follows and event.follows not in turn):
            return False
        if event.kind == "prompt":
            turn.clear()
        turn.add(event.key)
    return True


def by_model(usages: Iterable[Usage]) -> list[Usage]:
    """A total for each model, in the order of their names."""
    counts = defaultdict(list)
    for usage in usages:
        counts[usage.model].append(astuple(usage)[1:])
    return [Usage(model, *map(sum, zip(*counts[model], strict=True))) for model in sorted(counts)]


def event_text(event: Event) -> str:
    """The text that a ref's span points into. A result only adds to the end, so spans stay true."""
    action = event.action
    if action is None:
        return event.text
    parts = [action.target, event.text]
    if action.questions or action.answers:
        parts += ["\n- ".join((question.text, *question.options)) for question in action.questions]
        parts += [each for question in action.questions for each in question.descriptions]
        parts += [f"{question} → {answer}" for question, answer in action.answers]
    if action.tasks:
        parts += [task.text for task in action.tasks]
    return "\n".join(filter(None, (*parts, action.output, action.feedback)))
