"""Put a decision among its causes, effects and successors."""

from collections.abc import Iterator

from engram_store.model.decisions import Decision, Episode, Related

Ancestry = dict[str, list[tuple[str, str]]]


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
    return episode


def _causes(
    effect: str, by_id: dict[str, Decision], ancestry: Ancestry, seen: set[str], depth: int
) -> Iterator[Related]:
    for cause, evidence in ancestry.get(effect, ()):
        if cause in by_id and cause not in seen:
            seen.add(cause)
            yield Related(by_id[cause], evidence, depth)
            yield from _causes(cause, by_id, ancestry, seen, depth + 1)
