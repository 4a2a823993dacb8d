"""The rows that facts derive from documents."""

from msgspec import Struct

from engram_store.model.refs import anchor_of


class FactRow(Struct, kw_only=True, omit_defaults=True):
    """Base of what a fact stores. Rows are found by their class's name, their `key` and their time."""

    key: str = ""
    at: float = 0.0

    @property
    def event_key(self) -> str:
        """From a field `event` or `ref`, if the row has one. A scope that hides the event hides the row."""
        return getattr(self, "event", "") or anchor_of(getattr(self, "ref", ""))


class Node(FactRow, kw_only=True):
    """A row that becomes a `Fact` node of the graph, with an `ABOUT` edge to all that it names.

    Its `kind` and `key` identify it within its document, to which it is always joined. Whatever it names
    that the graph does not hold is left out.
    """

    kind: str
    label: str = ""
    passages: tuple[int, ...] = ()  # ids of this document's prose, edits and commands
    files: tuple[str, ...] = ()  # paths, as the agent wrote them
    entities: tuple[str, ...] = ()  # keys, from `text.names.entity_key`
    nodes: tuple[tuple[str, str], ...] = ()  # the kind and key of other nodes of this document
