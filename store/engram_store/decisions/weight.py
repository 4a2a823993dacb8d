"""How much a decision counts today. Worked out when read, so nothing has to run in the background."""

import time

from engram_store.model.decisions import Category, Decision
from engram_store.model.periods import DAY_SECONDS

INITIAL = 0.7
HALF_LIFE_DAYS: dict[Category, int] = {
    "architecture": 270,
    "dependency": 180,
    "convention": 180,
    "design": 90,
    "scope": 30,
    "fix": 7,
}
_GAIN = 0.5  # of the way to 1.0
_SUPERSEDED = 0.25
_LABELS = ((0.75, "firm"), (0.5, "fresh"), (0.2, "ageing"), (0.0, "faded"))  # firm takes a reinforcement


def weight(decision: Decision, now: float | None = None) -> float:
    if decision.status == "dismissed":
        return 0.0
    half_life = HALF_LIFE_DAYS[decision.category] * DAY_SECONDS

    def decayed(value: float, seconds: float) -> float:
        return float(value * 0.5 ** (max(seconds, 0) / half_life))

    value, since = INITIAL, decision.at
    for at in sorted(decision.reinforced):
        renewed = max(decayed(value, at - since), INITIAL)
        value, since = renewed + (1 - renewed) * _GAIN, at
    value = decayed(value, (time.time() if now is None else now) - since)
    return value * _SUPERSEDED if decision.status == "superseded" else value


def weight_label(decision: Decision, now: float | None = None) -> str:
    """The weight in a word, for screens."""
    value = weight(decision, now)
    return next(label for least, label in _LABELS if value >= least)
