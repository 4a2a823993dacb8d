"""Complete a finding with what follows from its words: its class, and the stems that it is compared by."""

from typing import TypeVar

from msgspec import Struct

from engram_store.decisions.stems import split_humps, stems
from engram_store.model.decisions import LONGEST_QUOTE, Category, Draft, Excerpt, Finding, Signal
from engram_store.model.refs import Ref
from engram_store.patterns import regex
from engram_store.text.checksum import checksum
from engram_store.text.plain import Span, sentences

_Found = TypeVar("_Found", bound=Finding)

_CATEGORY_WORDS: dict[Category, frozenset[str]] = {
    "architecture": frozenset(
        stems("""architecture database storage schema queue service monolith protocol transport api backend
        layer interface daemon server monorepo submodule cache framework""")
    ),
    "dependency": frozenset(stems("library dependency upgrade bump vendor migrate sdk toolchain homebrew")),
    "convention": frozenset(stems("name rename style convention lint changelog readme wording indentation")),
    "fix": frozenset(stems("bug crash workaround regression flaky typo hotfix")),
}
_CATEGORY_VERBS: dict[str, Category] = {"Fix": "fix", "Revert": "fix", "Skip": "scope", "Postpone": "scope"}
_REFUSAL = regex(
    r"(?i)(?:do not|don['’]t|never|no|skip|drop|remove|avoid|stop|disable|reject|refuse|ditch|get rid of) "
)
_MOST_SETTING = 90
_NEAR = 3000  # characters before a quote in which excerpts are looked for; twice that after it
_COVERED = 0.7  # of a part's stems, for a quote to count as giving it
_ADOPTS_A_NAME = regex(r"(?:Use|Adopt|Switch to|Keep) [A-Z]\w*[a-z]")


class Statement(Struct):
    """A decision as a rule read it in some text. `setting` is any further text on the same matter."""

    draft: Draft
    span: Span
    signal: Signal
    setting: str = ""
    against: str = ""  # describes the rejected options
    day: str = ""  # where a note dates the decision itself


def to_finding(statement: Statement, text: str, document: str, anchor: str, at: float) -> Finding:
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
    add_nearby(finding, f"{finding.quote} {statement.setting}")
    add_excerpts(finding, text, document, anchor, max(start - _NEAR, 0))
    return stemmed(finding)


def add_excerpts(finding: Finding, text: str, document: str, anchor: str, offset: int = 0) -> None:
    """Quote the sentences of `text` that give a part of the finding which its quotes so far do not."""
    shown = set(stems(" ".join([finding.quote, *(each.text for each in finding.excerpts)])))
    parts = (finding.chosen, finding.reason, *(each.option for each in finding.rejected))
    missing = [words for part in parts if not _is_covered(words := set(stems(part)), shown)]
    near = sentences(text[offset : offset + 3 * _NEAR]) if missing else []
    candidates = {(offset + a, offset + b): set(stems(text[offset + a : offset + b])) for a, b in near}
    spans: list[Span] = []
    for words in missing:
        if span := next((span for span, said in candidates.items() if _is_covered(words, said)), None):
            spans.append(span)
    for start, end in _joined(sorted(spans)):
        start, end = _quoted(text, start, end)
        finding.excerpts += (Excerpt(text[start:end], str(Ref(document, anchor, start, end))),)


def _is_covered(part: set[str], said: set[str]) -> bool:
    return len(part & said) >= _COVERED * len(part)


def _joined(spans: list[Span]) -> list[Span]:
    """Neighbours become one span, as long as that fits in a quote."""
    joined: list[Span] = []
    for start, end in spans:
        if joined and end - joined[-1][0] <= LONGEST_QUOTE:
            joined[-1] = joined[-1][0], end
        elif (start, end) not in joined:
            joined.append((start, end))
    return joined


def add_nearby(finding: Finding, text: str) -> None:
    """Remember further words on the same matter, which help to match the finding later."""
    known = finding.nearby.split()
    if len(known) < _MOST_SETTING:
        finding.nearby = " ".join(
            [*dict.fromkeys((*known, *stems(text[:700]), *stems(split_humps(text[:700]))))][:_MOST_SETTING]
        )


def _in_context(text: str, statement: Statement) -> Span:
    """A sentence is quoted with the rest of its paragraph, as far as there is room."""
    start, end = statement.span
    if statement.signal not in ("commitment", "agreement", "explanation", "omission"):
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
    if opening := _CATEGORY_VERBS.get(chosen.partition(" ")[0].rstrip(":")):
        return opening
    words = frozenset(stems(f"{chosen} {subject}"))
    usual: Category = "dependency" if _ADOPTS_A_NAME.match(chosen) else "design"
    return next((category for category, signs in _CATEGORY_WORDS.items() if signs & words), usual)


def is_refusal(order: str) -> bool:
    """An order such as "do not use Redis" names what it rejects, and chooses nothing."""
    return _REFUSAL.match(order) is not None


def stemmed(finding: _Found) -> _Found:
    """Fill in the fields by which findings are compared."""
    chosen = finding.chosen
    finding.is_refusal = is_refusal(chosen)
    for each in () if finding.is_refusal else finding.rejected:
        chosen = f" {chosen} ".replace(f" {each.option} ", " ", 1)  # "replace X with Y" is not for X
    finding.pro, finding.topic = stems(chosen), stems(finding.subject)
    finding.contra = tuple(stems(each.option) for each in finding.rejected)
    finding.grounds = stems(finding.reason)
    return finding
