"""What the assistant recommends. It becomes a decision when the person agrees, or when it is carried out."""

import re

from engram_store.decisions.findings import Statement
from engram_store.decisions.rules.cues import Cue
from engram_store.decisions.rules.statements import is_procedure
from engram_store.decisions.rules.wording import is_unclear, sentence_at, taken_apart
from engram_store.decisions.stems import stems

_RECOMMENDS = r"\b(?:My recommendation(?: is(?: to)?)?|I(?:['’]d| would)? (?:recommend|suggest))\b[:* ]+"
_WOULD = (
    r"\bI(?:['’]d| would) (?=(?:go with|use|keep|leave|skip|not|make|add|define|switch|drop|move|split"
    r"|treat|put|replace|remove|rename) )"
)
_WAY = r"(?:fix|solution|approach|call|pattern)(?: here)?(?: is(?: to)?|:)[* ]+"
_WAYS = (" fix", " solution", " approach", " call", " pattern")
_OWN_VIEW = ("ecommend", "suggest", "I'd ", "I’d ", "I would")

_ADVICE = Cue(rf"{_RECOMMENDS}|{_WOULD}|\b[Tt]he (?:\w+ )?{_WAY}", *_OWN_VIEW, *_WAYS)
_RESTRAINT = Cue(rf"(?:{_RECOMMENDS}|\bI(?:['’]d| would) )(?=keep|leave|skip|not |don['’]t)", *_OWN_VIEW)
_REMEDY = Cue(
    rf"[Tt]he (?:(?:\w+est|clean|safe|right|proper|real|better),? (?:\w+ )?{_WAY}|fix is to |fix\**: )",
    *(" fix is", " fix:", " fix*", " solution is", " approach is", " pattern is"),
)


def advised(reply: str) -> Statement | None:
    """A reply's recommendation, or else its last piece of advice: what a yes agrees to."""
    statement = _best(reply, _ADVICE.find(reply))
    if statement:
        statement.signal = "agreement"
    return statement


def restraint(reply: str) -> Statement | None:
    """Advice to leave something be needs no yes: it holds unless the person objects."""
    statement = _best(reply, _RESTRAINT.find(reply))
    return statement if statement and statement.draft.reason else None


def remedy(reply: str) -> Statement | None:
    """Such as "the clean fix is to", for when the assistant goes straight on to carry it out."""
    return _best(reply, _REMEDY.find(reply))


def _best(reply: str, leads: list[re.Match[str]]) -> Statement | None:
    for lead in sorted(leads, key=lambda each: ("ecommend" not in each[0], -each.start())):
        start, end = sentence_at(reply, lead.start())[0], sentence_at(reply, lead.end())[1]
        order = reply[lead.end() : end].rstrip("*")
        draft = taken_apart(order)
        draft.stated_by = "assistant"
        clear = (
            len(stems(draft.chosen)) >= 3 and not is_unclear(draft.chosen) and not is_procedure(draft.chosen)
        )
        if clear and not order.endswith((":", "?")):
            return Statement(draft, (start, end), "explanation", reply[end : end + 400])
    return None
