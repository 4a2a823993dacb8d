"""What a prompt decides, read against what the assistant has just said."""

import re
from collections.abc import Sequence

from msgspec import Struct

from engram_store.decisions.findings import Statement
from engram_store.decisions.rules.advice import advised
from engram_store.decisions.rules.answers import described, objection, option_label
from engram_store.decisions.rules.leads import FILLER
from engram_store.decisions.rules.offers import Offer, Option, label_in, offers
from engram_store.decisions.rules.statements import INTERJECTION, OWN_WORDS, commitments
from engram_store.decisions.rules.wording import gist, split_reason
from engram_store.decisions.stems import stems
from engram_store.model.records import Action

_SHORT = 400
_CLAUSE_END = re.compile(r"[,;\n]|\. | because ")
_YES = re.compile(
    rf"(?i)(?:yes|yeah|yep|sure|agreed|sounds good)\b(?! ?,? but)|{FILLER}"
    r"(?:(?:let'?s )?(?:do|try|implement|apply|fix|add|go with) (?:it|this|that|both|the fix)\b"
    r"|go ahead|go for it"
    r"|let'?s go\b|ship it|proceed|lgtm|makes sense|start implementing|(?<=ok)\W*\Z|(?<=okay)\W*\Z)"
)
_OBJECTS = re.compile(
    r"(?i)\A(?:no|nope|wait|stop)\b|\b(?:instead|rather|don'?t|do not|never|should(?:n't)?|need to|without)\b"
)
_PICKING = re.compile(rf"(?i)(?:yes|yeah|yep|ok|okay)\b|{FILLER}(?:let'?s|i like|i prefer|go with|use|do) ")


class Reading(Struct):
    """`agreed` lies in the assistant's reply and the others in the prompt."""

    firm: list[Statement] = []
    tentative: list[Statement] = []  # decisions only if the assistant then acts on them
    agreed: Statement | None = None


def read_prompt(prompt: str, replies: Sequence[str], stopped: Action | None) -> Reading:
    """`replies` ended the last few turns, the latest last. `stopped` is a call just broken off."""
    reading = Reading()
    for statement, firm in commitments(prompt):
        (reading.firm if firm or stopped else reading.tentative).append(statement)
    if stopped and not reading.firm and _OBJECTS.search(prompt, 0, 120):
        reading.tentative = objection(prompt)
    if pick := _late_answer(prompt, stopped, reading) or _pick(prompt, replies, reading):
        reading.firm, reading.tentative = [pick, *reading.firm[1:]], []
    elif replies and not reading.firm and len(prompt) < _SHORT and _YES.match(prompt):
        reading.agreed = advised(replies[-1])
    return reading


def _late_answer(prompt: str, stopped: Action | None, reading: Reading) -> Statement | None:
    """The person closed a question, and answers it in their own words."""
    for question in stopped.questions if stopped and len(prompt) < _SHORT and _PICKING.match(prompt) else ():
        offer = Offer(
            [Option("", option_label(label), more) for label, more in described(question).items()], ""
        )
        if len(offer.options) > 1 and (option := offer.named(prompt)):
            return _picked(prompt, offer, option, reading)
    return None


def _pick(prompt: str, replies: Sequence[str], reading: Reading) -> Statement | None:
    if not replies:
        return None
    label = label_in(prompt) if len(prompt) < _SHORT else ""
    if not (label or reading.firm or _may_pick(prompt, replies[-1])):
        return None
    for reply in reversed(replies if len(label) == 1 else replies[-1:]):
        for offer in offers(reply):
            if option := offer.labelled(label) if label else _meant(prompt, offer, reading):
                return _picked(prompt, offer, option, reading)
    return None


def _may_pick(prompt: str, reply: str) -> bool:
    if len(prompt) >= _SHORT:
        return False
    is_answer = reply.endswith("?") and "?" not in prompt and len(_first_clause(prompt).split()) <= 3
    return is_answer or _PICKING.match(prompt) is not None


def _first_clause(prompt: str) -> str:
    return _CLAUSE_END.split(INTERJECTION.sub("", prompt), 1)[0]


def _meant(prompt: str, offer: Offer, reading: Reading) -> Option | None:
    if reading.firm:
        return offer.named(reading.firm[0].draft.chosen)
    first_line = prompt.partition("\n")[0]
    return (
        offer.named(_first_clause(prompt))
        or offer.named(first_line)
        or (offer.advised()[0] if _YES.match(prompt) else None)
    )


def _picked(prompt: str, offer: Offer, option: Option, reading: Reading) -> Statement:
    draft, span = offer.decided(option), (0, min(len(prompt), OWN_WORDS))
    first_line = prompt.partition("\n")[0]
    rest = first_line.partition(", ")[2]
    objects = rest and "?" not in rest and offer.named(rest) not in (None, option)
    draft.reason = split_reason(first_line)[1] or (gist(rest) if objects else draft.reason)
    if reading.firm and not label_in(prompt):
        own, span = reading.firm[0].draft, reading.firm[0].span
        draft.chosen, draft.subject, draft.reason = own.chosen, own.subject, own.reason or draft.reason
        named = {stem for each in own.rejected for stem in stems(each.option)}
        others = [each for each in draft.rejected if not named or not named.issubset(stems(each.option))]
        draft.rejected = (*own.rejected, *others)
    against = " ".join(each.body[:300] for each in offer.options if each is not option)
    return Statement(draft, span, "commitment", option.body, against)
