"""What was said around an edit or a commit: the request, the agent's reasoning, and its report."""

import re

from msgspec import Struct

from engram_store.model.records import Event
from engram_store.text.plain import word_set

_GO_AHEAD_WORDS = word_set("""
    a add address ahead all also and apply as both can change changes commit continue create d do fine fix
    for go good great implement is issues it let lets lgtm looks make makes now ok okay on one open option
    perfect plan please pls pr proceed push s sense so sounds suggested sure thanks that the them then these
    this those to us we with y yeah yep yes you your
""")
_FURTHEST_REQUEST = 3  # prompts before a go-ahead
_SHORTEST_REASONING = 80  # characters; "Now the tests:" explains nothing


class ActionTurn(Struct, frozen=True):
    action: Event | None = None
    prompt: Event | None = None
    go_ahead: Event | None = None  # a later prompt such as "yes, do it", which set the work off
    reasoning: Event | None = None  # said before the action
    result: Event | None = None  # the reply that ended the turn
    keys: frozenset[str] = frozenset()  # of all events from the prompt to the end of the turn


def turn_behind(events: list[Event], key: str) -> ActionTurn:
    """For the action with this key. For a commit, it is the turn of the last edit that went into it."""
    at = next((index for index, event in enumerate(events) if event.key == key), None)
    if at is None:
        return ActionTurn()
    action, at = events[at], _last_edit(events, at)
    prompts = [index for index, event in enumerate(events) if event.kind == "prompt" and not event.thread]
    before = [index for index in reversed(prompts) if index < at][: _FURTHEST_REQUEST + 1]
    latest = before[0] if before else 0
    start = next((index for index in before if not _is_go_ahead(events[index])), latest)
    end = next((index for index in prompts if index > at), len(events))
    said = [event for event in events[start:at] if _explains(event, events[at].thread)]
    replies = [event for event in events[at:end] if event.kind == "reply" and not event.thread]
    return ActionTurn(
        action,
        events[start] if before else None,
        events[latest] if latest != start else None,
        next((event for event in reversed(said) if len(event.text) >= _SHORTEST_REASONING), None)
        or next(reversed(said), None),
        replies[-1] if replies else None,
        frozenset(event.key for event in events[start:end]),
    )


def _last_edit(events: list[Event], at: int) -> int:
    """The index of the last edit since the commit before; `at` itself if that is no git command."""
    if not ((command := events[at].action) and command.kind == "git"):
        return at
    for index in reversed(range(at)):
        if action := events[index].action:
            if action.commit:
                break
            if action.kind == "edit" and action.outcome == "ok":
                return index
    return at


def _is_go_ahead(prompt: Event) -> bool:
    words = re.findall(r"[^\W\d]+", prompt.text[:200].lower())
    return _GO_AHEAD_WORDS.issuperset(words)


def _explains(event: Event, thread: str) -> bool:
    is_plan = event.action is not None and event.action.kind == "plan" and event.action.outcome != "refused"
    return bool(event.text) and event.thread in ("", thread) and (is_plan or event.kind == "reply")
