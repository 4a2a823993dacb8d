"""Choose the decisions that bear on a text, build their episodes, and fit those into a budget."""

import math
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import islice

from engram_store.decisions.comparing import DecisionTerms, conflict, taken_up
from engram_store.decisions.stems import specificity, split_humps, stems
from engram_store.decisions.weight import weight
from engram_store.model.decisions import Decision, Episode, RejectionWarning, Related, RelevantDecisions

Ancestry = dict[str, list[tuple[str, str]]]

_CHARACTERS_A_TOKEN = 4
_FRAME = 60  # characters of date, source and punctuation around each item
_FLOOR = 0.45  # of the best score
_LEAST_SHARE = 0.25  # of the text's words, unless many are matched
_LEAST_SIMILARITY = 0.3
_MOST_OPPOSED = 5
_ASKING = frozenset(stems("decide decision chose chosen pick reject reason turn"))


def words_of(text: str) -> frozenset[str]:
    """The stems by which a text can bear on a decision."""
    return frozenset(stems(f"{text} {split_humps(text)}"))


def nearest(text: str, decisions: list[Decision], similarity: Sequence[float] = ()) -> list[Decision]:
    """The nearest first; weight orders those about as near. `similarity` is by meaning, one a decision."""
    scores = _word_scores(words_of(text) - _ASKING, decisions)
    for index, alike in enumerate(similarity):
        scores[index] += alike if alike >= _LEAST_SIMILARITY else 0
    floor = _FLOOR * max(scores, default=0)
    near = [(score, each) for score, each in zip(scores, decisions, strict=True) if score and score >= floor]
    return [each for score, each in sorted(near, key=lambda pair: -pair[0] * (1 + weight(pair[1]) / 2))]


def _word_scores(wanted: frozenset[str], decisions: list[Decision]) -> list[float]:
    central = [wanted.intersection(each.pro + each.topic + sum(each.contra, ())) for each in decisions]
    uses = Counter(stem for matched in central for stem in matched)
    worth = {stem: specificity([stem]) * math.log(2 + len(decisions) / (1 + uses[stem])) for stem in wanted}
    enough = min(sum(worth.values()), 8 * max(worth.values(), default=0))
    scores = []
    for matched, decision in zip(central, decisions, strict=True):
        around = wanted.intersection((*decision.grounds, *decision.nearby.split())) - matched
        score = sum(worth[stem] for stem in matched) + sum(worth[stem] for stem in around) / 2
        scores.append(score / enough if score and score >= _LEAST_SHARE * enough else 0.0)
    return scores


def episode_of(decision: Decision, visible: list[Decision], ancestry: Ancestry) -> Episode:
    """Nothing that is not `visible` is named."""
    by_id = {each.id: each for each in visible}
    episode = Episode(decision, list(_causes(decision.id, by_id, ancestry, {decision.id}, 1)))
    outgoing = {"SUPERSEDES": episode.predecessors, "CONTRADICTS": episode.contradictions}
    incoming = outgoing | {"SUPERSEDES": episode.successors, "CAUSED_BY": episode.effects}
    for tie in decision.ties:
        if tie.other in by_id and tie.relation in outgoing:
            outgoing[tie.relation].append(Related(by_id[tie.other], tie.evidence))
    for other in reversed(visible):
        if other.restates == decision.id:
            episode.restatements.append(other)
        for tie in () if other.restates else other.ties:
            if tie.other == decision.id:
                incoming[tie.relation].append(Related(other, tie.evidence))
    episode.contradictions += islice(_opposed_elsewhere(decision, visible), _MOST_OPPOSED)
    return episode


def _opposed_elsewhere(decision: Decision, visible: list[Decision]) -> Iterator[Related]:
    """No project overrules another, so opposed decisions on one subject both stand."""
    if decision.status != "active" or decision.restates or not decision.topic:
        return
    for other in visible:
        is_rival = other.project_id != decision.project_id and other.status == "active" and not other.restates
        if is_rival and set(other.topic) == set(decision.topic):
            old, new = map(DecisionTerms, sorted((decision, other), key=lambda each: (each.at, each.id)))
            if taken_up(new, old) or taken_up(old, new):
                yield Related(other, conflict(new, old))


def _causes(
    effect: str, by_id: dict[str, Decision], ancestry: Ancestry, seen: set[str], depth: int
) -> Iterator[Related]:
    for cause, evidence in ancestry.get(effect, ()):
        if cause in by_id and cause not in seen:
            seen.add(cause)
            yield Related(by_id[cause], evidence, depth)
            yield from _causes(cause, by_id, ancestry, seen, depth + 1)


def within_budget(
    episodes: list[Episode], warnings: list[RejectionWarning], tokens: int
) -> RelevantDecisions:
    """Warnings come first. An episode too large for what is left is given without its relatives."""
    room = tokens * _CHARACTERS_A_TOKEN if tokens else math.inf
    warned: list[RejectionWarning] = []
    for warning in warnings:
        if (size := _FRAME + len(warning.rejected + warning.reason + warning.decision.chosen)) <= room:
            warned.append(warning)
            room -= size
    kept: list[Episode] = []
    for whole in episodes:
        episode = next((each for each in (whole, Episode(whole.decision)) if _size(each) <= room), None)
        if episode is None:
            break
        kept.append(episode)
        room -= _size(episode)
    return RelevantDecisions(kept, warned, len(episodes) - len(kept))


def _size(episode: Episode) -> int:
    decision = episode.decision
    items = [
        decision.chosen + decision.reason + decision.quote,
        *(each.option + each.concern for each in decision.rejected),
        *(each.text + each.ref for each in decision.excerpts),
        *(each.text for each in decision.outcomes),
        *(each.decision.chosen + each.evidence for each in _relatives(episode)),
    ]
    return sum(_FRAME + len(item) for item in items)


def _relatives(episode: Episode) -> Iterator[Related]:
    for group in (episode.causes, episode.effects, episode.predecessors, episode.successors):
        yield from group
    yield from episode.contradictions
