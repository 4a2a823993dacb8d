"""Resolve the start of an id to the one record that it names."""

from collections.abc import Mapping
from typing import TypeVar

from engram_store.errors import EngramError, NotFoundError

Record = TypeVar("Record")

_EXAMPLES = 3


def by_id_prefix(prefix: str, records: Mapping[str, Record], noun: str, how_to_list: str) -> Record:
    """`records` are keyed by id, and a whole id always wins. `how_to_list` is the command that shows ids."""
    ids = [prefix] if prefix in records else [each for each in records if prefix and each.startswith(prefix)]
    if len(ids) > 1:
        examples = ", ".join(ids[:_EXAMPLES])
        raise EngramError(f"{prefix!r} fits {len(ids)} {noun}s, such as {examples}. Give more of the id.")
    if not ids:
        raise NotFoundError(f"No {noun} matches {prefix!r}. `{how_to_list}` lists them.")
    return records[ids[0]]
