"""Forks and branches, for agents whose records do not have ids that are unique everywhere."""

from collections.abc import Callable, Mapping
from typing import NamedTuple

from engram_store.model.records import SESSION_START

_MAX_ANCESTORS = 50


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
