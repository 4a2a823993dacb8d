"""How strongly one sentence proposes one rejected option."""

import math
import re
from collections import Counter
from collections.abc import Iterable
from functools import cached_property

from msgspec import Struct

from engram_store.decisions.findings import is_refusal
from engram_store.decisions.proposals import ADDITION, REMOVAL, SECOND_HAND, Proposal
from engram_store.decisions.stems import IDENTIFIER, specificity, stems
from engram_store.model.decisions import OLD_WAY, Decision

LIKELY = 0.8
DESCRIBED = 3  # so many words of its description name an option
_SURE = 1.15
_SURE_COVER = 0.75
_REFUSAL_COVER = 0.5  # "do not push tags" has no choice that would tell a friend from a foe
_LONG_OPTION = 3
_SIDING = 0.6  # of the choice: a sentence that repeats so much of it may agree
_LEAST_ACCOUNTED = 0.3  # of the sentence
_SAMPLE = 300  # the newest decisions, which tell how common a word is
_USUAL = 3  # so many decisions may share a word before it counts for less
_RARITY = 0.3

_RESTRICTED = re.compile(r"(?i)\A(?:no, )?(?:only|just) | only\Z")
_PROPER_NAME = re.compile(r" [A-Z][a-z]+\b")


class Match(Struct):
    decision: Decision
    index: int  # of the rejected option
    score: float
    sure: bool


class Scale:
    """How much stems say in this memory: in a project about Git, "push" tells no option from another."""

    def __init__(self, decisions: list[Decision]) -> None:
        self._decisions = decisions
        self._weights: dict[str, float] = {}

    def __call__(self, some: Iterable[str]) -> float:
        return sum([self._weights.get(stem) or self._weigh(stem) for stem in some])

    def _weigh(self, stem: str) -> float:
        """Kinder than `specificity` to everyday words, of which most options are made."""
        rarity = _USUAL / max(self._uses[stem], _USUAL)
        return self._weights.setdefault(stem, math.sqrt(specificity([stem])) * rarity**_RARITY)

    @cached_property
    def _uses(self) -> Counter[str]:
        return Counter(" ".join([each.nearby for each in self._decisions[:_SAMPLE]]).split())


def match(proposal: Proposal, decision: Decision, index: int, scale: Scale) -> Match | None:
    """Three things count: how much of the option the sentence names, how much of the sentence the
    decision accounts for, and how much the two share in all.
    """
    option, own = decision.rejected[index].option, _distinctive(decision, index)
    wanted = _wanted(proposal, option)
    hit, described = own & wanted, wanted.intersection(decision.against).difference(decision.pro, own)
    is_named = hit or (len(described) >= DESCRIBED and len(decision.contra) == 1)  # several share one text
    if not is_named or (len(hit | described) < 2 and len(own) > _LONG_OPTION + 1):
        return None
    cover = min((scale(hit) + scale(described) / 2) / _needed(scale(own)), 1)
    cover = _by_identifier(proposal, option, hit, cover)
    if (
        not cover
        or cover < _least_cover(decision, own)
        or _siding(proposal, decision, index, scale) >= max(cover, _SIDING)
    ):
        return None
    near = proposal.words.intersection(decision.pro + decision.topic + decision.contra[index]) - hit
    around = proposal.words.intersection((*decision.grounds, *decision.against, *decision.nearby.split()))
    around -= hit | near
    if len(hit) == 1 and not near and len(around) < 3:
        return _bare_name(proposal, decision, index, hit) if hit == own else None
    shared = scale(hit | near | around)
    if (accounted := shared / scale(proposal.words)) < _LEAST_ACCOUNTED:
        return None
    score = accounted + 0.5 * cover + 0.12 * shared
    score -= 0.3 * (proposal.is_addition and cover < 0.6) + 0.15 * option.startswith(OLD_WAY)
    return Match(decision, index, score, score >= _SURE and cover >= _SURE_COVER)


def _distinctive(decision: Decision, index: int) -> frozenset[str]:
    """What sets an option apart from the choice. A choice such as "skip Windows" names the option itself."""
    option = frozenset(decision.contra[index])
    if is_refusal(decision) and not decision.rejected[index].option.startswith(OLD_WAY):
        named = option.intersection(decision.pro) or option
        return named if decision.signal == "question" else named.difference(decision.topic) or named
    return option.difference(decision.pro, decision.topic) or option.difference(decision.pro) or option


def _wanted(proposal: Proposal, option: str) -> frozenset[str]:
    """The words with which a sentence could be proposing an option of this form."""
    if proposal.is_second_hand and not (SECOND_HAND.match(option) and len(option.split()) > 2):
        return frozenset()
    if not proposal.is_restricted and _RESTRICTED.search(option):
        return frozenset()
    wanted = proposal.words if REMOVAL.search(option) else proposal.wanted - proposal.removed
    return wanted & proposal.added if proposal.is_addition and not ADDITION.match(option) else wanted


def _needed(whole: float) -> float:
    """Nobody repeats a long option word for word."""
    return min(whole, _LONG_OPTION + (whole - _LONG_OPTION) / 2)


def _by_identifier(proposal: Proposal, option: str, hit: frozenset[str], cover: float) -> float:
    """A name from code says much when it is given whole. "Send a pack" does not name sendReceivePack."""
    names = [each for each in IDENTIFIER.findall(option) if not hit.isdisjoint(stems(each))]
    if any(each.lower() in proposal.text for each in names):
        return max(cover, _SURE_COVER)
    return 0 if names and cover < 1 and hit.issubset(stems(" ".join(names))) else cover


def _least_cover(decision: Decision, own: frozenset[str]) -> float:
    if is_refusal(decision):
        return _REFUSAL_COVER
    return _SURE_COVER if own.issubset(decision.pro) else 0


def _siding(proposal: Proposal, decision: Decision, index: int, scale: Scale) -> float:
    """How much the sentence repeats of what sets the choice apart from the option."""
    choice = frozenset(decision.pro).difference(decision.contra[index], decision.topic)
    if not choice or is_refusal(decision):
        return 0
    said = choice & (proposal.wanted - proposal.removed)
    names = choice.intersection(stems(" ".join(_PROPER_NAME.findall(decision.chosen))))
    return 0 if names and names.isdisjoint(said) else scale(said) / scale(choice)


def _bare_name(proposal: Proposal, decision: Decision, index: int, name: frozenset[str]) -> Match | None:
    """Redis for a cache is not the Redis that was refused for a queue, but "use Redis" may be."""
    if specificity(name) < 1 or not name <= proposal.adopted:
        return None
    if name == proposal.words:
        return Match(decision, index, _SURE, not decision.topic)
    is_banned = decision.chosen.startswith(("Avoid ", "Do not use ", "Never use "))
    is_general = not decision.topic and (is_banned or decision.rejected[index].option[0].isupper())
    return Match(decision, index, LIKELY, False) if is_general else None
