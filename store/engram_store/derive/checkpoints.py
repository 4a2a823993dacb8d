"""Where in a session a fact's state is saved, and how.

The newest events often still change: a call gets its result, a subagent's file catches up. So the state
is saved a little before the end, and an append derives those last events again. A change before that
point drops the checkpoint (see `archive/events.py`), and the session is derived from its start.
"""

import io
import pickle
from collections.abc import Sequence
from typing import Any

from msgspec.structs import replace

from engram_store.archive.documents import Entry
from engram_store.derive.fact import Fact, SessionEvent

_MARGIN = 32  # events
_LONGEST_WAIT = 2000  # events, for a call's result
# Unpickling calls whatever the bytes name, so a state may name only the classes of these modules.
_STATE_MODULES = (
    "collections.",
    *(f"engram_store.{package}." for package in ("model", "text", "decisions", "derive")),
)
_STATE_CLASSES = (Entry, bool, int, float, str, list, dict, set, frozenset)


def settled_count(events: Sequence[SessionEvent]) -> int:
    """How many of these, the newest events of a session, are unlikely to change."""
    count = max(len(events) - _MARGIN, 0)
    for index in reversed(range(max(len(events) - _LONGEST_WAIT, 0), len(events))):
        event = events[index].event
        if event.kind in ("prompt", "reply") and not event.thread:
            break  # the conversation has moved on, so earlier calls have all the result they will get
        if event.action and event.action.outcome == "unknown":
            count = min(count, index)
    while count and events[count - 1].event.position == events[count].event.position:
        count -= 1
    return count


def freeze(fact: Fact[Any], entry: Entry) -> bytes:
    return pickle.dumps((fact, replace(entry, revision=0)), 5)


def thaw(fact_type: type[Fact[Any]], state: bytes, entry: Entry) -> Fact[Any] | None:
    """None if the state is unreadable, or was made when the session had another folder, branch or parent."""
    try:
        fact, made_for = _StateUnpickler(state, fact_type).load()
    except Exception:  # damaged bytes can raise anything
        return None
    return fact if made_for == replace(entry, revision=0) else None


class _StateUnpickler(pickle.Unpickler):
    def __init__(self, state: bytes, fact_type: type[Fact[Any]]) -> None:
        super().__init__(io.BytesIO(state))
        self._modules = (*_STATE_MODULES, f"{fact_type.__module__}.")

    def find_class(self, module: str, name: str) -> Any:
        for allowed in _STATE_CLASSES:
            if (module, name) == (allowed.__module__, allowed.__name__):
                return allowed
        if module.startswith("msgspec.") and name == "rebuild":  # makes a Struct with keyword-only fields
            return super().find_class(module, name)
        if f"{module}.".startswith(self._modules):
            found = super().find_class(module, name)
            if isinstance(found, type) and found.__module__ == module:
                return found
        raise pickle.UnpicklingError(f"a fact's state may not hold {module}.{name}")
