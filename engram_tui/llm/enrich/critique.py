"""Find the decisions in a few passages: triage, extraction, then critique and revision."""

import re

from msgspec import Struct
from msgspec.structs import replace
from pydantic import Field

from engram_store.model.decisions import LONGEST_QUOTE, Category, Counterfactual, Draft
from engram_store.model.records import Document, Passage
from engram_store.model.refs import Ref
from engram_store.model.speakers import SPEAKERS
from engram_store.recall.packing import Quote, quoted
from engram_store.text.plain import one_line
from engram_tui.llm.enrich.cached_model import CachedModel, Form

PASS_MARK = 7
REVISIONS = 2

_WHAT_COUNTS = """\
A decision is a choice between alternatives that was really made and would matter later: of a design,
a dependency, a convention or what to leave out. Proposals, findings and routine steps are not."""

_TRIAGE = f"{_WHAT_COUNTS}\nList the numbers of the sources that may state a decision, if any."

_EXTRACTION = f"""{_WHAT_COUNTS}
List the decisions in the sources, one choice each, none twice. Prefer few and right.
quote: the words that make the decision, copied exactly from one source, at most {LONGEST_QUOTE} characters.
subject: what it is about, in a few words. chosen: what was chosen, clear by itself. reason: why, or "".
rejected: each option turned down, with the concern that turned it down. Invent nothing."""

_CRITIQUE = f"""{_WHAT_COUNTS}
Score each numbered candidate from 1 to 10. It earns {PASS_MARK} or more only if it is one real decision,
clear by itself, and its choice, reason and rejected options all stand in the sources. Say what to mend."""

_REVISION = (
    f"{_EXTRACTION}\nReturn only the criticised candidates, mended. Leave out any that is no decision."
)

_FIELD_LENGTH = 400
_SHORTEST_QUOTE = 2  # "b." can pick an option


class Triage(Form):
    sources: list[int] = Field(max_length=60)


class Rejected(Form):
    option: str
    concern: str


class Candidate(Form):
    quote: str
    subject: str
    chosen: str
    reason: str
    rejected: list[Rejected] = Field(max_length=6)
    category: Category


class Extraction(Form):
    decisions: list[Candidate] = Field(max_length=10)


class Score(Form):
    candidate: int
    criticism: str
    score: int


class Critique(Form):
    scores: list[Score] = Field(max_length=10)


class DecisionExtractor(Struct):
    model: CachedModel
    document: Document
    passages: list[Passage]

    async def decisions(self) -> list[Draft]:
        self.passages = await self._triaged()
        accepted: list[Draft] = []
        instructions, criticised = _EXTRACTION, ""
        for attempt in range(1 + REVISIONS if self.passages else 0):
            drafts = await self._extracted(instructions, criticised)
            scores = await self._scored(list(drafts))
            failed = []
            for number, (candidate, draft) in enumerate(drafts.items(), 1):
                score = scores.get(number, Score(candidate=number, criticism="Not scored.", score=0))
                if score.score >= PASS_MARK:
                    accepted.append(draft)
                else:
                    failed.append(f"{candidate}\nCriticism: {score.criticism}")
            if not failed:
                break
            instructions = _REVISION
            criticised = "\n".join((f"\n\nRevision {attempt + 1} of:", *failed))
        return accepted

    async def _triaged(self) -> list[Passage]:
        """Each that may hold a decision, with the one before it, which often lists the options."""
        triage = await self.model.ask(self.model.cheap, Triage, _TRIAGE, self._text(), (self.document.id,))
        chosen = {number for number in triage.sources if number <= len(self.passages)}
        return [each for number, each in enumerate(self.passages, 1) if {number, number + 1} & chosen]

    async def _extracted(self, instructions: str, criticised: str) -> dict[str, Draft]:
        """By the JSON of each candidate whose quote is really there."""
        text = self._text() + criticised
        found = await self.model.ask(self.model.strong, Extraction, instructions, text, (self.document.id,))
        return {each.model_dump_json(): draft for each in found.decisions if (draft := self._draft(each))}

    async def _scored(self, candidates: list[str]) -> dict[int, Score]:
        if not candidates:
            return {}
        listed = "\n".join(f"Candidate {number}: {each}" for number, each in enumerate(candidates, 1))
        text = f"{self._text()}\n\n{listed}"
        critique = await self.model.ask(self.model.strong, Critique, _CRITIQUE, text, (self.document.id,))
        return {score.candidate: score for score in critique.scores}

    def _text(self) -> str:
        return quoted(
            Quote(each.heading or SPEAKERS[each.origin].to_model, each.text) for each in self.passages
        )

    def _draft(self, candidate: Candidate) -> Draft | None:
        located = _locate(candidate.quote, self.passages)
        if not located or not candidate.chosen:
            return None
        passage, ref = located
        return Draft(
            chosen=_brief(candidate.chosen),
            rejected=tuple(
                Counterfactual(_brief(each.option), _brief(each.concern)) for each in candidate.rejected
            ),
            reason=_brief(candidate.reason),
            subject=_brief(candidate.subject),
            category=candidate.category,
            stated_by="assistant" if passage.origin == "tool" else passage.origin,
            by_model=True,
            ref=str(ref),
        )


def _locate(quote: str, passages: list[Passage]) -> tuple[Passage, Ref] | None:
    """Word for word; only the spaces between them may differ."""
    if len(quote) < _SHORTEST_QUOTE:
        return None
    pattern = re.compile(r"\s+".join(map(re.escape, quote.split())))
    for passage in passages:
        if (match := pattern.search(passage.text)) and (ref := Ref.parse(passage.ref)):
            return passage, replace(ref, start=ref.start + match.start(), end=ref.start + match.end())
    return None


def _brief(text: str) -> str:
    return one_line(text, _FIELD_LENGTH)
