"""Warn where a text proposes an option that was turned down. A false warning costs more than a missed one."""

from collections.abc import Iterable

from engram_store.decision_records import Caution, Decision
from engram_store.decisions.findings import is_refusal
from engram_store.decisions.proposals import ADDITION, REMOVAL, SECOND_HAND, Proposal, proposals
from engram_store.decisions.stems import mass

MOST_WARNINGS = 3
_LIKELY = 0.8
_RUNNER_UP = 0.7  # of the best score
_SURE = 1.15
_SURE_COVER = 0.75
_LONG_OPTION = 3
_SIDING = 0.6  # of the choice: a sentence that repeats so much of it is taken to agree


def cautions(text: str, decisions: list[Decision]) -> list[Caution]:
    """One for each decision, the likeliest first."""
    asked = list(proposals(text))
    words = frozenset[str]().union(*(each.wanted for each in asked))
    scored = []
    for decision in decisions:
        matches = [
            (*_match(proposal, decision, index), index)
            for index, option in enumerate(decision.contra)
            if not words.isdisjoint(option) and index not in decision.lifted
            for proposal in asked
        ]
        score, sure, index = max(matches, default=(0, False, 0))
        if score >= _LIKELY:
            scored.append((score, _caution(decision, index, sure)))
    scored.sort(key=lambda pair: -pair[0])
    return [caution for score, caution in scored[:MOST_WARNINGS] if score >= _RUNNER_UP * scored[0][0]]


def _caution(decision: Decision, index: int, sure: bool) -> Caution:
    rejected = decision.rejected[index]
    reason = "; ".join(dict.fromkeys(filter(None, (rejected.concern, decision.reason))))
    return Caution(decision, rejected.option, reason, sure and decision.status == "active")


def _match(proposal: Proposal, decision: Decision, index: int) -> tuple[float, bool]:
    """How strongly a sentence proposes a rejected option, and whether that is sure.

    Three things count: how much of the option it names, how much of the sentence the decision
    accounts for, and how much the two share in all.
    """
    option, text = decision.contra[index], decision.rejected[index].option
    own = _distinctive(decision, index)
    wanted = _wanted(proposal, text)
    hit = own & wanted
    if not hit or (len(hit) < 2 and len(own) > _LONG_OPTION + 1):
        return 0, False
    described = wanted.intersection(decision.against).difference(decision.pro, hit)
    cover = min((_strength(hit) + _strength(described) / 2) / _needed(own), 1)
    if _sides_with_choice(proposal, decision, index, cover):
        return 0, False
    near = proposal.words.intersection(decision.pro + decision.topic + option) - hit
    around = proposal.words.intersection((*decision.grounds, *decision.against, *decision.nearby.split()))
    around -= hit | near
    if len(hit | near | around) < 2 or (len(own) == 1 and not near):
        return _bare_name(proposal, decision, hit, text) if cover == 1 else (0, False)
    shared = _strength(hit | near) + 0.65 * _strength(around)
    score = shared / _strength(proposal.words) + 0.5 * cover + 0.12 * shared
    score -= 0.3 * (proposal.is_addition and cover < 0.6)
    return score, score >= _SURE and cover >= _SURE_COVER


def _needed(own: frozenset[str]) -> float:
    """Nobody repeats a long option word for word."""
    whole = _strength(own)
    return min(whole, _LONG_OPTION + (whole - _LONG_OPTION) / 2)


def _wanted(proposal: Proposal, option: str) -> frozenset[str]:
    """The words with which a sentence could be proposing an option of this form."""
    if proposal.is_second_hand and not (SECOND_HAND.match(option) and len(option.split()) > 2):
        return frozenset()
    wanted = proposal.words if REMOVAL.search(option) else proposal.wanted - proposal.removed
    return wanted & proposal.added if proposal.is_addition and not ADDITION.match(option) else wanted


def _bare_name(
    proposal: Proposal, decision: Decision, hit: frozenset[str], option: str
) -> tuple[float, bool]:
    """Redis for a cache is not the Redis that was refused for a queue, but "use Redis" may be."""
    if mass(hit) < 1 or not hit <= proposal.adopted:
        return 0, False
    if hit == proposal.words:
        return _SURE, not decision.topic
    return (_LIKELY if not decision.topic and option[0].isupper() else 0), False


def _distinctive(decision: Decision, index: int) -> frozenset[str]:
    """What sets an option apart from the choice. A choice such as "skip Windows" names the option itself."""
    option = frozenset(decision.contra[index])
    if is_refusal(decision):
        named = option.intersection(decision.pro) or option
        return named if decision.signal == "question" else named.difference(decision.topic) or named
    return option.difference(decision.pro, decision.topic) or option.difference(decision.pro)


def _sides_with_choice(proposal: Proposal, decision: Decision, index: int, cover: float) -> bool:
    choice = frozenset(decision.pro).difference(decision.contra[index], decision.topic)
    if not choice or is_refusal(decision):
        return False
    repeated = _strength(choice & (proposal.wanted - proposal.removed)) / _strength(choice)
    return repeated >= _SIDING and repeated >= cover


def _strength(stems: Iterable[str]) -> float:
    """Like `mass`, but kinder to everyday words, of which most options are made."""
    return sum(float(mass([stem]) ** 0.5) for stem in stems)
