"""A short prompt that changes the course of the work, told by the turn around it more than by its words."""

import re

from engram_store.decisions.findings import Statement
from engram_store.decisions.rules.leads import SETTLING
from engram_store.decisions.rules.statements import INTERJECTION, is_procedure
from engram_store.decisions.rules.wording import taken_apart
from engram_store.decisions.stems import specificity, stems
from engram_store.text.plain import sentences

_LONGEST = 300  # characters
_ENOUGH = 2
_SETTLES = re.compile(rf"\b(?:{SETTLING}|(?:same|still|remove|instead|rather)\b)")
_INSISTS = re.compile(r"\b(?:should|need|must|but|don't|like|love|want|think)\b")
_FAULT = re.compile(r"\b(?:fail|error)|n't work")
_ONLY_TELLS = re.compile(
    r"(?:it|this|there|the|i mean|i'm|not sure|what|why|do \w)\b(?!.*\b(?:should|need|must)\b)"
)
_ASSENT = re.compile(
    r"\b(?:you['’]re (?:\w+ )?right|good (?:call|point|idea)|agreed|makes sense|understood|got it)"
)


def concedes(reply: str) -> bool:
    """In talk about a design nothing is edited, and assent is all that follows a decision."""
    return _ASSENT.search(reply[:50].lower()) is not None


def steer(prompt: str, before: str, conceded: bool) -> Statement | None:
    """`before` is the reply that the prompt answers. `conceded` is whether the next one assents."""
    if len(prompt) > _LONGEST or "```" in prompt or "\n>" in f"\n{prompt}":
        return None
    asked, text = "?" in before[-200:], prompt.lower()
    if 2 * conceded + asked + _force(text) - bool(_FAULT.search(text)) < _ENOUGH:
        return None
    said = [INTERJECTION.sub("", prompt[start:end]) for start, end in sentences(prompt)]
    if not (orders := list(filter(_directs, said))):
        return None
    order = max(orders, key=lambda each: (_force(each.lower()), len(each)))
    return Statement(taken_apart(order), (0, len(prompt)), "commitment", prompt)


def _force(text: str) -> int:
    return bool(_SETTLES.search(text)) + bool(_INSISTS.search(text)) - ("?" in text)


def _directs(sentence: str) -> bool:
    return (
        not (_ONLY_TELLS.match(sentence.lower()) or is_procedure(sentence))
        and specificity(stems(sentence)) >= 1.5
    )
