"""Warn where a text proposes an option that was turned down. A false warning costs more than a missed one."""

import math
from collections import Counter
from collections.abc import Iterable, Iterator
from functools import cached_property

from msgspec import Struct

from engram_store.decisions.proposals import ABOUT_IT, ADDITION, REMOVAL, Proposal, proposals
from engram_store.decisions.stems import COMPOUND, names_in, specificity, stems
from engram_store.model.decisions import Counterfactual, Decision, RejectionWarning
from engram_store.patterns import regex

MOST_WARNINGS = 3

# Scores.
_LIKELY = 0.8
_SURE = 1.15
_RUNNER_UP = 0.7  # of the best
# Shares of a rejected option that a sentence must name.
_SURE_COVER = 0.75
_REFUSAL_COVER = 0.5  # "do not push tags" has no chosen option to tell agreement by
_AGREEING = 0.7  # a sentence agrees if it names the choice this fully, relative to the option
_LEAST_AGREEMENT = 0.3  # share of the choice
_LEAST_EXPLAINED = 0.3  # share of the sentence that the decision must account for
# Numbers of words.
_DESCRIBED = 3  # so many from its description name an option
_LONG_OPTION = 3

_RESTRICTED = regex(r"(?i)\A(?:no, )?(?:only|just) | only\Z")
_PROPER_NAME = regex(r" [A-Z]\w*[a-z]\b")
_CODE_NAME = regex(r"[a-z][A-Z]|\w_\w")


class OptionMatch(Struct):
    decision: Decision
    rejected: Counterfactual
    score: float
    sure: bool


class StemWeights:
    """How much stems say in this memory: in a project about Git, "push" tells no option from another."""

    _SAMPLE = 300  # the newest decisions tell how common a word is
    _USUAL = 3  # so many may share a word before it counts for less
    _DAMPING = 0.3

    def __init__(self, decisions: list[Decision]) -> None:
        self._decisions = decisions
        self._weights: dict[str, float] = {}

    def total(self, words: Iterable[str]) -> float:
        return sum(self._weights.get(stem) or self._weigh(stem) for stem in words)

    def _weigh(self, stem: str) -> float:
        """The square root favours everyday words, of which most options are made."""
        rarity = self._USUAL / max(self._uses[stem], self._USUAL)
        return self._weights.setdefault(stem, math.sqrt(specificity([stem])) * rarity**self._DAMPING)

    @cached_property
    def _uses(self) -> Counter[str]:
        return Counter(" ".join(each.nearby for each in self._decisions[: self._SAMPLE]).split())


def rejection_warnings(text: str, decisions: list[Decision]) -> list[RejectionWarning]:
    """One for each decision, the likeliest first. `decisions` has the newest first."""
    matches = sorted(_matches(text, decisions), key=lambda each: -each.score)
    best: dict[str, OptionMatch] = {}
    for each in matches:
        if each.score >= max(_LIKELY, _RUNNER_UP * matches[0].score):
            best.setdefault(each.decision.id, each)
    return [_warning(each) for each in best.values()][:MOST_WARNINGS]


def _warning(found: OptionMatch) -> RejectionWarning:
    decision, rejected = found.decision, found.rejected
    concern = "" if rejected.concern == decision.reason else rejected.concern
    return RejectionWarning(decision, rejected.option, concern, found.sure and decision.status == "active")


def _matches(text: str, decisions: list[Decision]) -> Iterator[OptionMatch]:
    weights = StemWeights(decisions)
    for proposal in proposals(text):
        for decision in decisions:
            for index, option in enumerate(decision.contra):
                is_near = not proposal.words.isdisjoint(option) or _is_described(decision, proposal.words)
                if (
                    is_near
                    and index not in decision.lifted
                    and (found := _match(proposal, decision, index, weights))
                ):
                    yield found


def _match(proposal: Proposal, decision: Decision, index: int, weights: StemWeights) -> OptionMatch | None:
    """Score how much of the option the sentence names, how much of the sentence the decision
    accounts for, and how much the two share in all.
    """
    rejected = decision.rejected[index]
    distinctive = _distinctive(decision, index)
    given, missing = _names_given(proposal, rejected.option)
    wanted = _wanted(proposal, rejected.option) - missing
    hit = distinctive & wanted
    described = wanted.intersection(decision.against).difference(decision.pro, distinctive)
    if not (hit or _is_described(decision, described)):
        return None
    if len(hit | described) < 2 and len(distinctive) > _LONG_OPTION + 1:
        return None
    cover = min((weights.total(hit) + weights.total(described) / 2) / weights.total(distinctive), 1)
    if hit & given:
        cover = max(cover, _SURE_COVER)
    if cover < _least_cover(decision, rejected, distinctive):
        return None
    if _agreement(proposal, decision, index, weights) >= max(_AGREEING * cover, _LEAST_AGREEMENT):
        return None
    near = proposal.words.intersection(decision.pro + decision.topic + decision.contra[index]) - hit
    around = proposal.words.intersection((*decision.grounds, *decision.against, *decision.nearby.split()))
    around -= hit | near
    if len(hit) == 1 and not near and len(around) < 3:
        return _bare_name(proposal, decision, rejected, hit) if hit == distinctive else None
    shared = weights.total(hit | near | around)
    if (explained := shared / weights.total(proposal.words)) < _LEAST_EXPLAINED:
        return None
    score = explained + 0.5 * cover + 0.12 * shared
    if proposal.is_addition and cover < 0.6:
        score -= 0.3
    if rejected.is_old_behaviour:
        score -= 0.15
    return OptionMatch(decision, rejected, score, score >= _SURE and cover >= _SURE_COVER)


def _is_described(decision: Decision, words: frozenset[str]) -> bool:
    """Several options share one description, so it can name an option only if there is just one."""
    return len(decision.contra) == 1 and len(words.intersection(decision.against)) >= _DESCRIBED


def _distinctive(decision: Decision, index: int) -> frozenset[str]:
    """What sets an option apart from the choice. A choice such as "skip Windows" names the option itself."""
    option = frozenset(decision.contra[index])
    if decision.is_refusal and not decision.rejected[index].is_old_behaviour:
        named = option.intersection(decision.pro) or option
        return named if decision.signal == "question" else named.difference(decision.topic) or named
    return option.difference(decision.pro, decision.topic) or option.difference(decision.pro) or option


def _names_given(proposal: Proposal, option: str) -> tuple[frozenset[str], frozenset[str]]:
    """The stems of the option's code names that the sentence gives, and of any names that it does not.

    A name counts only whole: "expression" is not Express, and "send a pack" is not sendReceivePack.
    """
    words = COMPOUND.findall(option)
    given, missing, ordinary = set[str](), set[str](), set[str]()
    for number, word in enumerate(words):
        is_code = _CODE_NAME.search(word) is not None
        is_name = is_code or (word[0].isupper() and (number or len(words) == 1))
        if not is_name and not (len(words) == 1 and _in_compound(word, proposal)):
            ordinary.update(stems(word))
        elif proposal.names.isdisjoint(names_in(word)):
            missing.update(stems(word))
        elif is_code:
            given.update(stems(word))
        else:
            ordinary.update(stems(word))
    return frozenset(given), frozenset(missing - given - ordinary)


def _in_compound(word: str, proposal: Proposal) -> bool:
    return any(word in name.split("-") for name in proposal.names)


def _wanted(proposal: Proposal, option: str) -> frozenset[str]:
    """The words with which a sentence could be proposing an option of this form."""
    if proposal.is_about_it and not (ABOUT_IT.match(option) and len(option.split()) > 2):
        return frozenset()
    if not proposal.is_restricted and _RESTRICTED.search(option):
        return frozenset()
    wanted = proposal.words if REMOVAL.search(option) else proposal.wanted - proposal.removed
    return wanted & proposal.added if proposal.is_addition and not ADDITION.match(option) else wanted


def _least_cover(decision: Decision, rejected: Counterfactual, distinctive: frozenset[str]) -> float:
    if " " not in rejected.option:
        return _SURE_COVER  # a "dev server" is not http-server
    if decision.is_refusal:
        return _REFUSAL_COVER
    return _SURE_COVER if distinctive.issubset(decision.pro) else 0


def _agreement(proposal: Proposal, decision: Decision, index: int, weights: StemWeights) -> float:
    """How much the sentence repeats of what sets the choice apart from the option."""
    choice = frozenset(decision.pro).difference(decision.contra[index], decision.topic)
    if not choice or decision.is_refusal:
        return 0
    said = choice & (proposal.wanted - proposal.removed)
    names = choice.intersection(stems(" ".join(_PROPER_NAME.findall(decision.chosen))))
    if names and names.isdisjoint(said):
        return 0
    if names and names <= said and decision.rejected[index].option.islower():
        return 1  # it names the chosen product, and the option has no name
    return weights.total(said) / weights.total(choice)


def _bare_name(
    proposal: Proposal, decision: Decision, rejected: Counterfactual, name: frozenset[str]
) -> OptionMatch | None:
    """Redis for a cache is not the Redis that was refused for a queue, but "use Redis" may be."""
    if specificity(name) < 1 or not name <= proposal.adopted:
        return None
    if name == proposal.words:
        return OptionMatch(decision, rejected, _SURE, sure=not decision.topic)
    is_general = not decision.topic and (decision.is_refusal or rejected.option[0].isupper())
    return OptionMatch(decision, rejected, _LIKELY, sure=False) if is_general else None
