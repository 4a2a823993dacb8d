"""Decisions in plain words, for commands, chat and agents."""

import re
from collections.abc import Iterator

from engram_store.library.documents import Library
from engram_store.model.decisions import (
    Counterfactual,
    Decision,
    Episode,
    Outcome,
    RejectionWarning,
    Related,
)
from engram_store.model.labels import day
from engram_store.model.speakers import SPEAKERS
from engram_store.patterns import regex

_ORDINARY_START = regex(r"\A(?:An?|The|[A-Z][a-z]+(?= (?:an?|the|with|to|on|in|it) ))\b")


def speaker(decision: Decision) -> str:
    return SPEAKERS[decision.stated_by].to_person


def status(decision: Decision) -> str:
    return "confirmed" if decision.confirmed and decision.status == "active" else decision.status


def project_name(decision: Decision, library: Library) -> str:
    if document := library.get(decision.document):
        return document.project
    return next((each.name for each in library.projects() if each.id == decision.project_id), "")


def relatives(episode: Episode) -> dict[str, list[Related]]:
    return {
        "caused by": episode.causes,
        "led to": episode.effects,
        "supersedes": episode.predecessors,
        "superseded by": episode.successors,
        "contradicts": episode.contradictions,
    }


def option_text(rejected: Counterfactual) -> str:
    return f"the old way: {rejected.option}" if rejected.is_old_behaviour else rejected.option


def title(decision: Decision) -> str:
    """What was chosen, in words that can be read alone: an answer comes with its question."""
    return f"{decision.subject} → {decision.chosen}" if decision.signal == "question" else decision.chosen


def other_options(decision: Decision) -> list[str]:
    """The rejected options that can follow a "not", and that the choice does not name itself."""
    options = (each.option for each in decision.rejected if not each.is_old_behaviour)
    return [
        each for each in options if not re.search(rf"(?i)(?<!\w){re.escape(each)}(?!\w)", decision.chosen)
    ]


def decision_line(decision: Decision) -> str:
    options = [_ORDINARY_START.sub(lambda word: word[0].lower(), each) for each in other_options(decision)]
    line = f"{title(decision)}, not {' or '.join(options)}" if options else title(decision)
    return f"{line}: {decision.reason}" if decision.reason else line


def warning_line(warning: RejectionWarning, library: Library) -> str:
    decision = warning.decision
    project = project_name(warning.decision, library)
    where = f"{day(decision.at)} in {project}" if project else day(decision.at)
    chosen = ": ".join(filter(None, (title(decision), decision.reason)))
    return (
        f"“{warning.rejected}” was turned down on {': '.join(filter(None, (where, warning.concern)))}. "
        f"Chosen: {chosen} [{decision.ref or decision.id}]"
    )


def outcome_line(outcome: Outcome) -> str:
    by = f" by {SPEAKERS[outcome.by].to_person}" if outcome.by else ""
    return f"{outcome.kind}{by}: {outcome.text}"


def episode_details(episode: Episode) -> Iterator[tuple[str, str]]:
    """Everything in an episode besides what was chosen, each with a label."""
    decision = episode.decision
    if decision.subject.lower() not in decision.chosen.lower():
        yield "subject", decision.subject
    if decision.reason:
        yield "reason", decision.reason
    for index, each in enumerate(decision.rejected):
        later = " (taken up later)" if index in decision.lifted else ""
        yield "rejected", ": ".join(filter(None, (option_text(each) + later, each.concern)))
    yield from (("outcome", outcome_line(each)) for each in decision.outcomes)
    for name, group in relatives(episode).items():
        for other in group:
            yield name, f"{'← ' * (other.depth - 1)}{other.decision.chosen} ({other.decision.id})"
    if episode.restatements:
        yield "restated", ", ".join(dict.fromkeys(day(each.at) for each in episode.restatements))
    if decision.ref:
        yield "quote", f"“{' '.join(decision.quote.split())}”"
        yield "source", decision.ref
    for excerpt in decision.excerpts:
        yield "also", f"“{' '.join(excerpt.text.split())}” [{excerpt.ref}]"
