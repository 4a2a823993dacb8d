"""A course that the assistant announces in passing. It is a decision once the edit follows."""

import re

from engram_store.decisions.findings import Statement
from engram_store.decisions.rules.advice import remedy
from engram_store.decisions.rules.statements import is_procedure
from engram_store.decisions.rules.wording import gist, is_unclear, sentence_at, taken_apart
from engram_store.decisions.stems import specificity, stems
from engram_store.model.decisions import Draft

_LOOKED_AT = 2000  # characters
# These turn something down by themselves, so a reason is enough.
_TURNING = "avoid|drop|remove|replace|revert|standardize|standardise|stick|swap|switch"
# These say what is built, which is a choice only beside the way not taken.
_BUILDING = "change|define|extend|implement|keep|make|move|put|reject|return|send|store|support|treat|use"
_VERBS = {verb: verb for verb in f"{_TURNING}|{_BUILDING}".split("|")}
_VERBS |= {f"{stem}ing": verb for verb in _VERBS for stem in (verb.removesuffix("e"), verb + verb[-1])}
_ANNOUNCED = re.compile(r"(?:I['’](?:m going to|m|ll)|I will|Let me) (?:(?:now|also|just) )?(\w+) ")
_NEXT_STEP = re.compile(r",? (?:and )?then .*|,? and (?:re)?running .*| now\b(?=[,.:]| and\b)")
_OTHER_WAY_FIRST = re.compile(r"(?:Instead of|Rather than) (.+), \Z")
_PURPOSE = re.compile(r",? so (?:that )?")
# The scaffolding of the work, and the work itself, rather than the product.
_INCIDENTAL = re.compile(
    r"(?i)\b(?:tests?|fixtures?|assertions?|coverage|benchmarks?|fake|stub|commits?|docs?|readme|tracker"
    r"|comments?|notes?|imports?|lint\w*|steps?|pass|PR|first|stale|unused|redundant|approach)\b"
)


def announced(reply: str) -> Statement | None:
    if statement := remedy(reply):
        return statement
    for lead in _ANNOUNCED.finditer(reply, 0, _LOOKED_AT):
        opens = reply.endswith(", ", 0, lead.start())
        if verb := _VERBS.get(lead[1], lead[1] if opens and not lead[1].endswith("ing") else ""):
            start, end = sentence_at(reply, lead.start())
            if draft := _course(verb, reply[start : lead.start()], reply[lead.end() : end]):
                return Statement(draft, (start, end), "explanation", reply[max(start - 300, 0) : end + 300])
    return None


def _course(verb: str, before: str, after: str) -> Draft | None:
    order, *purpose = _PURPOSE.split(_NEXT_STEP.sub("", after), 1)
    if other := _OTHER_WAY_FIRST.match(before):
        order = f"{order.rstrip('.:')} instead of {other[1]}"
    turns = verb in _TURNING.split("|")
    if before.startswith("If "):
        return None
    if not (turns or " instead of " in order or " rather than " in order or ", not " in order):
        return None
    draft = taken_apart(f"{verb} {order}")
    if is_unclear(draft.chosen) or _INCIDENTAL.search(draft.chosen) or is_procedure(draft.chosen):
        return None
    if specificity(stems(draft.chosen)) < (1 if " instead" in order or " rather " in order else 2):
        return None
    given_first = before.removesuffix(" so ") if before.endswith(" so ") else ""
    draft.reason = draft.reason or gist(given_first or "".join(f"so {each}" for each in purpose))
    draft.stated_by = "assistant"
    argued = draft.reason or verb in ("avoid", "replace", "swap") or " instead" in order
    return draft if (draft.rejected and (argued or not turns)) or verb.startswith("standardi") else None
