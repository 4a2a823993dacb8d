"""All facts. Each ingest imports this, so a fact should import heavy modules only where it uses them."""

from typing import Any

from engram_store.archive import Archive
from engram_store.derive.fact import Fact
from engram_store.derive.facts import (
    activity,
    commands,
    commits,
    decisions,
    digest,
    edited_lines,
    fixes,
    mentions,
    open_items,
    passages,
    tokens,
)
from engram_store.errors import EngramError

FACTS: list[type[Fact[Any]]] = [
    passages.PassagesFact,
    digest.DigestFact,
    mentions.MentionsFact,
    decisions.DecisionsFact,
    commits.CommitsFact,
    edited_lines.EditedLinesFact,
    commands.CommandsFact,
    fixes.FixesFact,
    activity.ActivityFact,
    open_items.OpenItemsFact,
    tokens.TokensFact,
]


def versions() -> dict[str, int]:
    return {fact.name: fact.version for fact in FACTS}


def is_current(archive: Archive) -> bool:
    """Whether no document holds a fact in another version than this program's, or lacks one."""
    return archive.facts.versions() == versions() and not archive.facts.has_queue()


def queue_changed_facts(archive: Archive) -> None:
    """Their old rows are served until each document's new ones replace them."""
    stored = archive.facts.versions()
    if stored == versions():
        return
    if any(stored.get(fact.name, 0) > fact.version for fact in FACTS):
        raise EngramError(
            f"{archive.home.archive} was indexed by a newer version of engram. Upgrade engram to write to it."
        )
    with archive.writing():
        for fact in FACTS:
            if stored.get(fact.name) != fact.version:
                fact.prepare_version(archive)
                archive.facts.set_version(fact.name, fact.version, fact.kinds)
        archive.facts.keep_only(versions())
