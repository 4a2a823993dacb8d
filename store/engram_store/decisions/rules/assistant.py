"""What the assistant says that it has chosen, is about to do, recommends, or leaves undone on purpose."""

import re
from collections.abc import Iterator

from engram_store.decisions.findings import Statement
from engram_store.decisions.rules.wording import (
    is_procedure,
    is_unclear,
    message_sentences,
    parse_order,
    shortened,
    split_reason,
    without_asides,
)
from engram_store.decisions.stems import stems
from engram_store.model.decisions import Counterfactual, Draft, Signal
from engram_store.patterns import regex
from engram_store.text.markdown import plain_text

_LOOKED_AT = 8000  # characters of a reply
_MOST_SKIPPED = 3

# A lead's group is named for the verb that takes its place, so that the sentence is an order.
_VERBS = {"do_not": "do not ", "skip": "skip ", "use": "use ", "switch": "switch ", "own_verb": ""}
_CHOSEN = regex(
    r"I(?:['’](?:ve|m))? (?:deliberately |intentionally )?(?:"
    r"(?P<do_not>(?<=ly )(?:did|do) ?n[o'’]t|did ?n[o'’]t(?= (?:add|use|introduce|extend))"
    r"|(?:decided|chose) not to)"
    r"|(?P<skip>avoided|skipped|decided against|not adding)"
    r"|(?P<switch>switched)"
    r"|(?P<own_verb>(?:opted|decided|chose) to)"
    r"|(?P<use>used|chose|went with|opted for|picked|(?:going|sticking) with)) "
)
_COURSE_VERBS = (
    "avoid change define drop extend keep make move put reject remove replace return send store support "
    "switch treat use"
)
_BY_GERUND = {
    f"{stem}ing": verb for verb in _COURSE_VERBS.split() for stem in (verb.removesuffix("e"), verb + verb[-1])
}
_ANNOUNCED = regex(
    rf"(?:I['’](?:m going to|ll)|I will|Let me) (?:(?:now|also|just) )?"
    rf"(?=(?:{_COURSE_VERBS.replace(' ', '|')}) )"
    rf"|I['’]m (?:now |also )?(?P<gerund>{'|'.join(_BY_GERUND)}) |(?<=, )I['’]ll "
)
_WAY = r"(?:fix|solution|approach|option|pattern)(?: here)?(?: is(?: to)?|:| —) +"
_REMEDY = regex(
    rf"(?i:\b(?:[a-z]++(?<=est)|clean(?:er)?|safer?|simpler|right|proper|real|better|robust|minimal)),? "
    rf"(?:[\w-]+ )?{_WAY}"
    r"|[Tt]he fix(?: is to|:) |\b(?:Better|Fix): "
)
_REMEDY_HINT = regex(rf"{_WAY}|Better: |Fix: ")  # in every match of _REMEDY, and much quicker to find
_ADVICE = regex(
    r"\b(?:[Mm]y (?:recommendation|suggestion)(?: is(?: to)?)?"
    r"|I(?:['’]d| would)? (?:recommend|suggest))\b[: ]+"
    r"|\bI can (?=(?:switch|replace|stop|drop|remove|migrate) )"
    r"|\bI(?:['’]d| would) (?=(?:go with|use|keep|skip|make|switch|drop|move|split|treat|replace|remove) )"
)
_NEXT_STEP = regex(r",? (?:and )?then .*| now\b(?=[,.:]| and\b)")
_CONTRAST = regex(r"(?i)instead of|rather than|, not ")
_OTHER_WAY_FIRST = regex(r"(?:Instead of|Rather than) (.+), \Z")
# The scaffolding of the work rather than the product.
_INCIDENTAL = regex(
    r"(?i)\b(?:tests?|fixtures?|assertions?|commits?|docs?|readme|comments?|imports?|lint\w*|PR|unused|unrelated)\b"
)
_SKIPPED_HEADING = regex(r"(?:[Ss]kipp(?:ed|ing)|Not (?:done|doing|changed|applied))\b[^\n.]{0,50}\n+")
_ITEM = regex(r"(?:[-*]|\d+\.) +(.+)\n*")
_LABEL_END = regex(r"(?<=[*)]): |[:.]\*\* | \((?=[^()]{12,}\)\.?\Z)")
_COSTLY = regex(r"(?i)\b(?:would|needs?|requires?|scope|refactor|worth|risk|speculative|premature|churn)")
_NO_ISSUE = regex(r"(?i)false positive|already (?:done|fixed|handled)|nothing to change|was wrong|unrelated")


def choices_made(reply: str) -> list[Statement]:
    """Such as "I went with X" or "I deliberately did not X", with a reason or the other option."""
    made = _statements(reply, _CHOSEN, "explanation")
    return [each for each in made if each.draft.reason or (each.draft.rejected and each.signal != "omission")]


def course_announced(reply: str) -> Statement | None:
    """Such as "the clean fix is to X" or "I'll X instead of Y". It is a decision once the edit follows."""
    announced = _statements(reply, _ANNOUNCED, "explanation")
    contrasted = (each for each in announced if _is_argued(each.draft, reply[slice(*each.span)]))
    return _remedy(reply, "explanation") or next(contrasted, None)


def _remedy(reply: str, signal: Signal) -> Statement | None:
    has_hint = _REMEDY_HINT.search(reply[:_LOOKED_AT].replace("*", ""))
    return next(_statements(reply, _REMEDY, signal), None) if has_hint else None


def _is_argued(draft: Draft, sentence: str) -> bool:
    """To remove or replace a thing is only work, unless a reason or a contrast comes with it."""
    return bool(draft.rejected and (draft.reason or _CONTRAST.search(sentence)))


def advice_given(reply: str) -> Statement | None:
    """What a yes to this reply agrees to."""
    return next(_statements(reply, _ADVICE, "agreement"), None) or _remedy(reply, "agreement")


def suggestions_skipped(reply: str) -> Statement | None:
    """A "Skipped:" list as one decision, in which each item keeps its own reason."""
    heading = ("kipp" in reply or "Not " in reply) and _SKIPPED_HEADING.search(reply, 0, _LOOKED_AT)
    if not heading:
        return None
    skipped = [(item, option) for item in _items(reply, heading.end()) if (option := _turned_down(item[1]))]
    if not skipped:
        return None
    items, options = zip(*skipped[:_MOST_SKIPPED], strict=True)
    start, end = items[0].start(1), items[-1].end(1)
    chosen = "Skip " + "; skip ".join(each.option for each in options)
    draft = Draft(chosen=chosen, rejected=options, stated_by="assistant")
    return Statement(draft, (start, end), "omission", reply[start:end])


def _items(reply: str, at: int) -> Iterator[re.Match[str]]:
    while item := _ITEM.match(reply, at, _LOOKED_AT):
        at = item.end()
        yield item


def _turned_down(item: str) -> Counterfactual | None:
    """A suggestion that is skipped for what it would cost, and not because it was mistaken."""
    what, why = split_reason(_LABEL_END.sub(" — ", item, count=1))
    is_decision = " " in what.strip() and _COSTLY.search(why) and not _NO_ISSUE.search(item)
    return Counterfactual(_suggestion(what), why) if is_decision else None


def _suggestion(text: str) -> str:
    """An item's title, without who suggested it."""
    option = without_asides(re.sub(r"\A(?:Agent|Reviewer) \w+'s | \([\w #]+\)\Z", "", text))
    return option[0].lower() + option[1:] if re.match(r"(?:[A-Z][a-z]+ing|The|An?)\b", option) else option


def _statements(reply: str, leads: re.Pattern[str], signal: Signal) -> Iterator[Statement]:
    """One for each sentence that has a lead and can be understood on its own."""
    text = reply[:_LOOKED_AT]
    for start, end in message_sentences(text) if leads.search(text.replace("*", "")) else ():
        sentence = plain_text(text[start:end], keep_ticks=True)
        if not (lead := leads.search(sentence)) or sentence.endswith((":", "?")):
            continue
        if draft := _draft(sentence[: lead.start()], _verb(lead) + sentence[lead.end() :]):
            own_signal = "omission" if lead.lastgroup in ("do_not", "skip") else signal
            yield Statement(draft, (start, end), own_signal, text[max(start - 300, 0) : end + 300])


def _verb(lead: re.Match[str]) -> str:
    """What takes the lead's place, so that the rest of the sentence is an order."""
    if lead.lastgroup == "gerund":
        return f"{_BY_GERUND[lead['gerund']]} "
    return _VERBS.get(lead.lastgroup or "", "")


def _draft(before: str, order: str) -> Draft | None:
    """`before` is what the sentence says ahead of its lead."""
    order = _NEXT_STEP.sub("", order.removeprefix("just "))
    if other := _OTHER_WAY_FIRST.match(before):
        order = f"{order.rstrip('.')} instead of {other[1]}"
    order, *purpose = order.split(" so ", 1)
    draft = parse_order(order.rstrip(","))
    if purpose and not draft.reason:
        draft.reason = shortened(f"so {purpose[0]}")
    draft.stated_by = "assistant"
    if not draft.reason and before.endswith(" so "):
        draft.reason = shortened(before.removesuffix(" so "))
    chosen = draft.chosen
    if before.startswith("If ") or is_unclear(chosen) or is_procedure(chosen) or _INCIDENTAL.search(chosen):
        return None
    return draft if len(stems(chosen)) >= (1 if draft.rejected else 3) else None
