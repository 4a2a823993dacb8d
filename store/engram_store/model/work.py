"""The rows behind the log, open items and usage, and the person's marks on them."""

from typing import Literal

from msgspec import field

from engram_store.model.facts import FactRow
from engram_store.model.records import Authored, Usage

ItemKind = Literal["task", "plan", "follow-up", "next step", "unpushed"]
MessageSize = tuple[int, int]  # the id of a message's first passage, and the message's length

PLAN_PREFIX = "Carry out the plan: "  # and its title, for a plan that was never begun


class WorkSlot(FactRow, kw_only=True):
    """What a session did in the quarter hour that holds `at`, so that a reader can use any time zone."""

    prompts: list[MessageSize] = field(default_factory=list)
    replies: list[MessageSize] = field(default_factory=list)
    edits: dict[str, int] = field(default_factory=dict)  # by path
    commands: int = 0


class TokenSlot(FactRow, kw_only=True):
    """The tokens of one model in a quarter hour, for requests that fall in one price tier."""

    tokens: Usage
    requests: int = 0


class LeftOpen(FactRow, kw_only=True):
    """Something that a session left to do. `key` is its id."""

    kind: ItemKind
    text: str
    ref: str


class FinishedWork(FactRow, kw_only=True):
    """A completed task, or a turn that changed something. Like a commit, it can close an open item."""

    ref: str
    stems: str  # separated by spaces


class ClosedItem(Authored, kw_only=True):
    """An open item that the person closed. `key` is the item's id."""

    at: float


class OwnTitle(Authored, kw_only=True):
    """The person's title for the session whose id is the key."""

    text: str


class Tags(Authored, kw_only=True):
    """The person's tags on the document whose id is the key."""

    names: tuple[str, ...] = ()
