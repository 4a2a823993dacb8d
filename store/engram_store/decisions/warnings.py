"""Warn where a text proposes an option that was turned down. A false warning costs more than a missed one."""

from engram_store.decisions.matching import DESCRIBED, LIKELY, Match, Scale, match
from engram_store.decisions.proposals import Proposal, proposals
from engram_store.model.decisions import Decision, RejectionWarning

MOST_WARNINGS = 3
_RUNNER_UP = 0.7  # of the best score


def rejection_warnings(text: str, decisions: list[Decision]) -> list[RejectionWarning]:
    """One for each decision, the likeliest first. `decisions` has the newest first."""
    scale = Scale(decisions)
    matches = [each for proposal in proposals(text) for each in _matches(proposal, decisions, scale)]
    matches.sort(key=lambda each: -each.score)
    best: dict[str, Match] = {}
    for each in matches:
        if each.score >= _RUNNER_UP * matches[0].score:
            best.setdefault(each.decision.id, each)
    return [_warning(each) for each in best.values()][:MOST_WARNINGS]


def _matches(proposal: Proposal, decisions: list[Decision], scale: Scale) -> list[Match]:
    return [
        each
        for decision in decisions
        for index, option in enumerate(decision.contra)
        if index not in decision.lifted
        if not proposal.words.isdisjoint(option)
        or (len(decision.contra) == 1 and len(proposal.words.intersection(decision.against)) >= DESCRIBED)
        if (each := match(proposal, decision, index, scale)) and each.score >= LIKELY
    ]


def _warning(found: Match) -> RejectionWarning:
    decision, rejected = found.decision, found.decision.rejected[found.index]
    reason = "; ".join(dict.fromkeys(filter(None, (rejected.concern, decision.reason))))
    return RejectionWarning(decision, rejected.option, reason, found.sure and decision.status == "active")
