"""What the assistant recommends. It becomes a decision when the person agrees, or when it is carried out."""

import re
from collections.abc import Iterator

from engram_store.decisions.findings import Statement
from engram_store.decisions.rules.cues import Cue
from engram_store.decisions.rules.statements import is_procedure
from engram_store.decisions.rules.wording import is_unclear, sentence_at, taken_apart
from engram_store.decisions.stems import stems

_RECOMMENDS = (
    r"\b(?:[Mm]y (?:recommendation|suggestion)(?: is(?: to)?)?"
    r"|I(?:['’]d| would)? (?:recommend|suggest))\b[:* ]+"
)
_WOULD = (
    r"\bI(?:['’]d| would) (?=(?:go with|use|keep|leave|skip|not|make|add|define|switch|drop|move|split"
    r"|treat|put|replace|remove|rename) )"
)
_WAY = r"(?:fix|solution|approach|option|call|pattern)(?: here)?(?: is(?: to)?|:)[* ]+"
_OFFERED = (
    r"(?:I can|[Ww]ant me to|next step\b[^.\n]{0,40}? is to) "
    r"(?=(?:switch|replace|stop|drop|remove|move|migrate|use|keep) |[^.\n]{0,90} instead of )"
)
_WAYS = (" fix is", " fix:", " solution", " approach", " call is", " call:", " pattern is")

_ADVICE = Cue(
    rf"{_RECOMMENDS}|{_WOULD}|{_OFFERED}|\b[Tt]he (?:\w+ )?{_WAY}",
    *("ecommend", "I'd ", "I’d ", "I would"),
    *_WAYS,
    "suggest",
    "I can",
    "ant me",
    "next step",
)
_REMEDY = Cue(
    rf"(?i:\w+est|clean(?:er)?|safer?|simpler|right|proper|real|better|robust"
    rf"|minimal),? (?:[\w-]+ )?(?:{_WAY}|fix — )"
    r"|[Tt]he fix(?: is to|\**:) |\b(?:Better|Fix): ",
    *(
        " fix is",
        " fix:",
        " fix*",
        " fix —",
        "solution is",
        "pproach is",
        "pproach:",
        "option is",
        "pattern is",
        "Better:",
        "Fix: ",
    ),
)


def advised(reply: str) -> Statement | None:
    """A reply's recommendation, or else its last piece of advice: what a yes agrees to."""
    statement = next(_pieces(reply, _ADVICE.find(reply)), None)
    if statement:
        statement.signal = "agreement"
    return statement


def remedy(reply: str) -> Statement | None:
    """Such as "the clean fix is to", for when the assistant goes straight on to carry it out."""
    return next(_pieces(reply, _REMEDY.find(reply)), None)


def _pieces(reply: str, leads: list[re.Match[str]]) -> Iterator[Statement]:
    """Recommendations first, then the last piece of advice."""
    for lead in sorted(leads, key=lambda each: ("ecommend" not in each[0], -each.start())):
        start, end = sentence_at(reply, lead.start())[0], sentence_at(reply, lead.end())[1]
        order = reply[lead.end() : end].rstrip("*").removeprefix("just ")
        draft = taken_apart(order.removesuffix("?"))
        draft.stated_by = "assistant"
        clear = (
            len(stems(draft.chosen)) + bool(draft.rejected) >= 3
            and not is_unclear(draft.chosen)
            and not is_procedure(draft.chosen)
        )
        if clear and not order.endswith(":"):
            yield Statement(draft, (start, end), "explanation", reply[end : end + 400])
