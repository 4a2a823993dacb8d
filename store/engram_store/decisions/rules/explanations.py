"""What the assistant says that it did one way and not another, or left undone on purpose."""

import re
from collections.abc import Iterator
from itertools import islice

from engram_store.decisions.findings import Statement, as_one
from engram_store.decisions.rules.cues import Cue
from engram_store.decisions.rules.wording import (
    brief,
    gist,
    is_unclear,
    plain,
    sentence_at,
    split_reason,
    taken_apart,
)
from engram_store.decisions.stems import specificity, stems
from engram_store.model.decisions import Counterfactual, Draft

_LOOKED_AT = 8000  # characters
_MOST = 6  # choices in one reply
_ON_PURPOSE = r"(?:deliberately|intentionally|purposely|explicitly) "
# How the assistant puts it, and the order that it amounts to.
_PHRASES = {
    rf"{_ON_PURPOSE}\*?(?:did|do) ?\*?n[o'’]t\*?|did ?n[o'’]t(?= (?:add|use|introduce|extend|adopt))|"
    r"(?:decided|chose|opted) not to|not going to|won['’]t": "do not ",
    rf"(?:{_ON_PURPOSE})?(?:avoided|decided against)|{_ON_PURPOSE}(?:skipped|left out)": "avoid ",
    rf"(?:{_ON_PURPOSE})?(?:opted|decided|chose) to": "",
    rf"(?:{_ON_PURPOSE})?(?:chose|went with|opted for|picked|used)|go(?:ing)? with": "use ",
    rf"(?:{_ON_PURPOSE})?kept": "keep ",
    rf"(?:{_ON_PURPOSE})?left": "leave ",
    r"made": "make ",
    r"switched": "switch ",
    r"(?:\w+ly )?replaced": "replace ",
}
_OWN_CHOICE = re.compile(rf"I(?:['’](?:ve|m|ll))? (?:{'|'.join(f'({each})' for each in _PHRASES)}) ")
_TERSE = Cue(
    r"(?<!I['’]m )(?:([Gg]oing with)|(?<!\w )Skipping) (?!th[ia][st]\b|#|\()", "oing with", "Skipping "
)
_ASIDE_REASON = re.compile(r" (?:\(([^()]{12,})\)|as (\w+ing|out of scope)\)?)\.?\)?\Z")
_ORDERS = list(_PHRASES.values())
_CASUAL = re.compile(r"I(?:['’]ve)? (?:used|kept|left|made)")
_HOUSEKEEPING = re.compile(
    r"(?i)\b(?:untracked|unrelated|uncommitted|commits?|branch|push\w*|PR|tests?|you|anything)\b"
)
_LIST = r"\n+(?=[-*] |\d\. )"
_SKIPPED = Cue(
    r"(?:[Ss]kipp(?:ed|ing)|Not (?:done|doing|changed|applied)|Declined)"
    rf"\b[^\n.]{{0,50}}{_LIST}",
    *("kipp", "Not ", "Declined"),
)
_ITEM = re.compile(r"(?:[-*]|\d+\.) +(.+)\n*")
_LABEL_END = re.compile(r"(?<=[*)]): |[:.]\*\* ")
_COSTLY = re.compile(
    r"(?i)\b(?:would|needs|requires?|means|scope creep|refactor|not worth|risk|speculative"
    r"|premature|churn|cross-|marginal)"
)
_NO_ISSUE = re.compile(
    r"(?i)false positive|already (?:done|fixed|handled)|nothing to change|was wrong|unrelated|\btests?\b"
)


def explained(reply: str) -> Iterator[Statement]:
    """Only what comes with a reason, or names the other way, counts."""
    for lead in islice(_OWN_CHOICE.finditer(reply, 0, _LOOKED_AT), _MOST):
        start, end = sentence_at(reply, lead.start())
        if draft := _choice(lead, reply[start : lead.start()], reply[lead.end() : end]):
            yield Statement(draft, (start, end), "explanation")
    for lead in _TERSE.find(reply)[:_MOST]:
        start, end = sentence_at(reply, lead.start())
        if draft := _terse("go with " if lead[1] else "skip ", reply[lead.end() : end]):
            yield Statement(draft, (start, end), "explanation")


def summarised(reply: str) -> Iterator[Statement]:
    """From a "Skipped:" list in the reply that ends a turn."""
    if "\n- " not in reply and "\n* " not in reply and "\n1. " not in reply:
        return
    for heading in _SKIPPED.find(reply)[:1]:
        if skipped := [each for each in map(_skipped, _items(reply, heading.end())) if each]:
            yield as_one(skipped)


def _choice(lead: re.Match[str], before: str, after: str) -> Draft | None:
    order = _ORDERS[(lead.lastindex or 1) - 1]
    draft = taken_apart(order + after.replace(" on purpose", "").replace(" deliberately", ""))
    draft.stated_by = "assistant"
    if not draft.reason and before.endswith((" so ", "; ")):
        draft.reason = gist(before.removesuffix(" so "))
    if is_unclear(draft.chosen) or after.endswith(":"):
        return None
    if order in ("switch ", "replace "):
        return draft if (draft.rejected or draft.reason) and " and " not in draft.chosen else None
    if _CASUAL.match(lead[0]):
        left_be = order in ("keep ", "leave ") and (" because " in after or " since " in after)
        weighed = draft.rejected or (left_be and not _HOUSEKEEPING.search(after))
        return draft if weighed and draft.reason else None
    if " not going to " in lead[0] or " won" in lead[0]:
        return draft if draft.reason and not _HOUSEKEEPING.search(after) else None
    return draft if draft.reason or (draft.rejected and order == "use ") else None


def _terse(order: str, after: str) -> Draft | None:
    """Such as "Going with X since Y" and "Skipping X (Y)", which do without an "I"."""
    draft = taken_apart(order + _spelled_out(after))
    draft.stated_by = "assistant"
    fit = draft.reason and not is_unclear(draft.chosen) and not _NO_ISSUE.search(after)
    return draft if fit and len(stems(draft.chosen)) > 1 else None


def _spelled_out(sentence: str) -> str:
    """A reason may be given in brackets at the end."""
    return _ASIDE_REASON.sub(lambda why: f" because {why[1] or why[2]}", sentence)


def _items(reply: str, at: int) -> Iterator[re.Match[str]]:
    while item := _ITEM.match(reply, at, _LOOKED_AT):
        at = item.end()
        yield item


def _skipped(item: re.Match[str]) -> Statement | None:
    """A suggestion that is turned down for what it would cost."""
    what, why = split_reason(_spelled_out(_LABEL_END.sub(" — ", item[1], count=1)))
    option = _suggestion(what)
    if not why or not _COSTLY.search(item[1]) or _NO_ISSUE.search(item[1]) or specificity(stems(option)) <= 1:
        return None
    draft = Draft(
        chosen=f"Skip {option}", rejected=(Counterfactual(option),), reason=why, stated_by="assistant"
    )
    return Statement(draft, item.span(1), "explanation", item[1])


def _suggestion(text: str) -> str:
    """Its kind may stand before it or after: "Reuse (a shared helper)", "a shared helper (reuse)"."""
    filed = re.fullmatch(r"[\w/ ]{1,14} \((.{15,})\)", plain(text, 400))
    option = brief(filed[1] if filed else re.sub(r"\A(?:Agent|Reviewer) \w+'s | \([\w #]+\)\Z", "", text))
    return option[0].lower() + option[1:] if re.match(r"(?:[A-Z][a-z]+ing|The|An?)\b", option) else option
