"""Forks and branches, for agents whose records do not have ids that are unique everywhere."""

from collections.abc import Callable, Mapping
from typing import Any, NamedTuple

from engram_store.model.records import SESSION_START, Event

_MAX_ANCESTORS = 50
_MAX_REWIND = 200  # turns


class ForkPoint(NamedTuple):
    parent_id: str
    at: float


def fork_points(session_id: str, fork_point_of: Callable[[str], ForkPoint | None]) -> list[ForkPoint]:
    """Where a session left its parent, where that left its own parent, and so on."""
    points: list[ForkPoint] = []
    while len(points) < _MAX_ANCESTORS and (point := fork_point_of(session_id)):
        points.append(point)
        session_id = point.parent_id
    return points


def author_id(session_id: str, points: list[ForkPoint], at: float) -> str:
    """The session in which a record of this time was first written. Its keys go under that session's id."""
    for point in points:
        if not 0 < at < point.at:
            break
        session_id = point.parent_id
    return session_id


class TreeNode(NamedTuple):
    parent_id: str
    prompt_key: str  # empty unless the record is a prompt


def prompt_above(tree: Mapping[str, TreeNode], record_id: str) -> str:
    """The key of the prompt whose turn holds a record. Empty if the chain of parents is broken."""
    for _ in range(len(tree) + 1):
        if not record_id:
            return SESSION_START
        if (node := tree.get(record_id)) is None:
            break
        if node.prompt_key:
            return node.prompt_key
        record_id = node.parent_id
    return ""


class TurnStack:
    """The keys of the latest prompts that still stand, for a log in which a rewind is a record of its own."""

    def __init__(self, state: dict[str, Any]) -> None:
        self.keys: list[str] = state.setdefault("standing", [])

    def push(self, key: str) -> None:
        if key not in self.keys:
            self.keys.append(key)
            del self.keys[:-_MAX_REWIND]

    def rewind(self, turns: int, key: str, at: float) -> Event:
        """Take back the last turns. Returns the notice that says so."""
        del self.keys[max(len(self.keys) - turns, 0) :]
        follows = self.keys[-1] if self.keys else SESSION_START
        return Event(key, "notice", at, "Rewound to an earlier turn", "rewind", follows=follows)
