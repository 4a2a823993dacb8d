"""Complete a finding with what follows from its words: its class, and the stems that it is compared by."""

import re
from typing import TypeVar

from msgspec import Struct
from msgspec.structs import replace

from engram_store.decisions.stems import stems
from engram_store.model.decisions import LONGEST_QUOTE, Category, Draft, Finding, Signal
from engram_store.model.refs import Ref
from engram_store.text.checksum import checksum
from engram_store.text.plain import Span

_Found = TypeVar("_Found", bound=Finding)

_SIGNS: dict[Category, frozenset[str]] = {
    "architecture": frozenset(
        stems("""architecture database storage schema queue service monolith protocol transport api backend
        layer interface daemon server monorepo submodule cache framework""")
    ),
    "dependency": frozenset(stems("library dependency upgrade bump vendor migrate sdk toolchain homebrew")),
    "convention": frozenset(stems("name rename style convention lint changelog readme wording indentation")),
    "fix": frozenset(stems("bug crash workaround regression flaky typo hotfix")),
}
_OPENINGS: dict[str, Category] = {"Fix": "fix", "Revert": "fix", "Skip": "scope", "Postpone": "scope"}
_REFUSALS = ("Do not ", "Don't ", "Never ", "Skip ", "Drop ", "Remove ", "Avoid ", "Stop ", "Disable ", "No ")
_MOST_SETTING = 90
_MOST_REFUSED = 3
_A_NAME = re.compile(r"(?:Use|Adopt|Switch to|Keep) [A-Z]\w*[a-z]")


class Statement(Struct):
    """A decision as a rule read it in some text. `setting` is any further text on the same matter."""

    draft: Draft
    span: Span
    signal: Signal
    setting: str = ""
    against: str = ""  # describes the rejected options
    day: str = ""  # where a note dates the decision itself


def found(statement: Statement, text: str, document: str, anchor: str, at: float) -> Finding:
    draft, (start, end) = statement.draft, _quoted(text, *_in_context(text, statement))
    finding = Finding(
        id=decision_id(anchor, statement.span[0]),
        chosen=draft.chosen,
        rejected=draft.rejected,
        reason=draft.reason,
        subject=draft.subject,
        category=draft.category or classify(draft.chosen, draft.subject),
        stated_by=draft.stated_by,
        signal=statement.signal,
        quote=text[start:end],
        ref=str(Ref(document, anchor, start, end)),
        at=at,
    )
    finding.against = stems(statement.against)[:_MOST_SETTING]
    widen(finding, f"{finding.quote} {statement.setting}")
    return stemmed(finding)


def as_one(refusals: list[Statement]) -> Statement:
    """Several things turned down in one breath are one decision, and each keeps its own reason."""
    first, *others = refusals = refusals[:_MOST_REFUSED]
    if not others:
        return first
    drafts = [each.draft for each in refusals]
    draft = replace(
        first.draft,
        chosen="; ".join(
            [first.draft.chosen, *(each.chosen[0].lower() + each.chosen[1:] for each in drafts[1:])]
        ),
        rejected=tuple(replace(option, concern=each.reason) for each in drafts for option in each.rejected),
        reason="",
    )
    setting = " ".join(each.setting for each in refusals)
    return Statement(draft, (first.span[0], others[-1].span[1]), first.signal, setting)


def widen(finding: Finding, text: str) -> None:
    """Note further words on the same matter."""
    known = finding.nearby.split()
    if len(known) < _MOST_SETTING:
        finding.nearby = " ".join([*dict.fromkeys((*known, *stems(text[:700])))][:_MOST_SETTING])


def _in_context(text: str, statement: Statement) -> Span:
    """A sentence is quoted with the rest of its paragraph, as far as there is room."""
    start, end = statement.span
    if statement.signal not in ("commitment", "agreement", "explanation"):
        return start, end
    if len(text) <= LONGEST_QUOTE:
        return 0, len(text)
    opening, closing = text.rfind("\n", 0, start) + 1, text.find("\n", end)
    return opening if end - opening <= LONGEST_QUOTE else start, closing if closing > 0 else len(text)


def _quoted(text: str, start: int, end: int) -> Span:
    """Cut to length at the end of a sentence, or else of a word."""
    if end - start <= LONGEST_QUOTE:
        return start, start + len(text[start:end].rstrip())
    last = start + LONGEST_QUOTE
    stop = max(text.rfind(mark, last - LONGEST_QUOTE // 3, last) for mark in (". ", ".\n", "? ")) + 1
    space = text.rfind(" ", start + 1, last)
    return start, stop or (space if space > 0 else last)


def decision_id(*evidence: object) -> str:
    """Made from where the decision was said, so that it is the same after every reindex."""
    return checksum(" ".join(map(str, evidence)))[:10]


def classify(chosen: str, subject: str) -> Category:
    if opening := _OPENINGS.get(chosen.partition(" ")[0].rstrip(":")):
        return opening
    words = frozenset(stems(f"{chosen} {subject}"))
    usual: Category = "dependency" if _A_NAME.match(chosen) else "design"
    return next((category for category, signs in _SIGNS.items() if signs & words), usual)


def is_refusal(finding: Finding) -> bool:
    """A choice such as "do not use Redis" names what it rejects, and chooses nothing."""
    return finding.chosen.startswith(_REFUSALS)


def stemmed(finding: _Found) -> _Found:
    chosen = finding.chosen
    for each in () if is_refusal(finding) else finding.rejected:
        chosen = f" {chosen} ".replace(f" {each.option} ", " ", 1)  # "replace X with Y" is not for X
    finding.pro, finding.topic = stems(chosen), stems(finding.subject)
    finding.contra = tuple(stems(each.option) for each in finding.rejected)
    finding.grounds = stems(finding.reason)
    return finding
