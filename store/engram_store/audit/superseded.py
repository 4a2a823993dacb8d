"""Statements in a note that a later decision has overturned."""

import re
from collections import defaultdict
from collections.abc import Iterator

from msgspec import Struct
from msgspec.structs import replace

from engram_store.audit.claims import statements
from engram_store.audit.page import Page
from engram_store.audit.report import AuditFinding
from engram_store.decisions.comparing import DecisionTerms
from engram_store.decisions.stems import specificity, stems
from engram_store.model.decisions import Decision
from engram_store.model.labels import day
from engram_store.text.markdown import plain_note_text

_NOT_ASSERTED = re.compile(
    r"n['’]t\b|\b(?:alternatives?|avoid|before|consider\w*|could|deprecated|dropped|earlier|formerly|history|if"
    r"|instead|legacy|may|might|migrat\w+|moved|never|no|not|old|once|options?|originally|previous\w*|rather"
    r"|rejected|removed|replaced|superseded|switched|tried|unlike|until|used to|versus|vs|was|were|without"
    r"|would)\b",
    re.IGNORECASE,
)
_IN_USE = re.compile(
    r"\b(?:(?:use|uses|using|(?:runs?|built|based|relies|rely|depends?) on|(?:stored|kept) in)"
    r"(?: an?| the)?) (\S+)",
    re.IGNORECASE,
)
_RETIRED = re.compile(
    r"^\W*status\W+(?:superseded|deprecated|rejected|archived)", re.IGNORECASE | re.MULTILINE
)
_CONFIDENCE = 0.8


class _Reversal(Struct, frozen=True):
    """A decision gave up `dropped` for `subject`. All are word stems."""

    terms: DecisionTerms
    dropped: frozenset[str]
    subject: frozenset[str]

    def overturns(self, sentence: str, heading: str, line: str) -> bool:
        said, choice = frozenset(stems(sentence)), self.terms.choice
        if not self.dropped <= said or self._names_the_choice(frozenset(stems(line)) | said):
            return False
        if self.subject:
            return 2 * specificity(self.subject & said.union(stems(heading))) > specificity(self.subject)
        in_use = {stem for word in _IN_USE.findall(sentence) for stem in stems(word)}
        return len(choice & said) >= 2 or self.dropped <= in_use

    def _names_the_choice(self, said: frozenset[str]) -> bool:
        choice = self.terms.choice
        return bool(choice) and (choice <= said or any(specificity([stem]) == 1 for stem in choice & said))


class Reversals:
    """What a project's decisions that still stand have replaced or turned down."""

    def __init__(self, decisions: list[Decision]) -> None:
        by_id = {each.id: each for each in decisions}
        self._by_stem: dict[str, list[_Reversal]] = defaultdict(list)
        for decision in decisions:
            for reversal in _reversals(decision, by_id) if decision.status == "active" else ():
                if specificity(reversal.dropped) >= 1:
                    self._by_stem[min(reversal.dropped)].append(reversal)

    def findings(self, page: Page) -> Iterator[AuditFinding]:
        for start, end in statements(page, 2) if self._by_stem and not _RETIRED.search(page.text) else ():
            sentence = plain_note_text(page.text[start:end])
            line = page.line_at(start)
            heading = next((each for each in reversed(page.headings) if each.start <= start), None)
            above = heading.text if heading else page.outline.title
            if (heading and start < heading.end) or _NOT_ASSERTED.search(f"{above}\n{sentence}"):
                continue
            near = (each for stem in stems(sentence) for each in self._by_stem.get(stem, ()))
            later = (each for each in near if each.terms.decision.at > page.outline.dated)
            if found := next(
                (each for each in later if each.overturns(sentence, above, page.quote(line))), None
            ):
                yield _finding(page, line, sentence, found.terms.decision)


def _reversals(decision: Decision, by_id: dict[str, Decision]) -> Iterator[_Reversal]:
    """Leaves out options that only the assistant rejected, since the project never used them."""
    if decision.kind == "note":
        return
    terms = DecisionTerms(decision)
    for earlier in map(DecisionTerms, _predecessors(decision, by_id)):
        yield _Reversal(terms, earlier.choice - terms.about, terms.topic or earlier.topic)
    if decision.is_the_persons or decision.signal in ("agreement", "added"):
        options = (option for number, option in enumerate(terms.against) if number not in decision.lifted)
        yield from (_Reversal(terms, option, terms.topic) for option in options)


def _predecessors(decision: Decision, by_id: dict[str, Decision]) -> list[Decision]:
    chain = [decision]
    for each in chain:  # it grows as it is walked
        replaced = (by_id.get(tie.other) for tie in each.ties if tie.relation == "SUPERSEDES")
        chain += [earlier for earlier in replaced if earlier and earlier not in chain]
    return chain[1:]


def _finding(page: Page, line: int, sentence: str, decision: Decision) -> AuditFinding:
    message = f"A decision of {day(decision.at)} says otherwise: {decision.chosen}"
    fix = f"Bring the note up to date, or dismiss decision {decision.id} if the note is right."
    return replace(
        page.finding("stale", line, message, fix, f"{decision.id} {sentence}"),
        other_evidence=" ".join((decision.quote or decision.chosen).split()),
        ref=decision.ref,
        confidence=_CONFIDENCE,
    )
