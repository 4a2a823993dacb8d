"""Picks the entities that read like a project's vocabulary."""

import math
from collections.abc import Iterable

from msgspec import Struct

from engram_store.records import Shape


class Candidate(Struct, frozen=True, gc=False):
    """An entity with its use within the scope. `projects` counts over the whole memory."""

    key: str
    name: str
    shape: Shape
    mentions: int
    documents: int
    days: int
    projects: int


def rank_cloud(candidates: Iterable[Candidate], limit: int) -> list[Candidate]:
    """The most telling first. A limit of 0 means all."""
    return sorted(candidates, key=lambda entity: (-_weight(entity), entity.key))[: limit or None]


def _weight(entity: Candidate) -> float:
    spread = math.sqrt(max(entity.days, 1) * max(entity.documents, 1))
    return spread * math.log1p(entity.mentions) / math.sqrt(max(entity.projects, 1))
