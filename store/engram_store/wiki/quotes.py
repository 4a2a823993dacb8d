"""Pick the sentences that tell most about a name."""

import re
from collections.abc import Iterable, Iterator
from functools import lru_cache

from msgspec import Struct

from engram_store.model.records import Passage
from engram_store.text.blocks import in_code_block
from engram_store.text.statements import statements

_LONGEST = 320
_LINES_A_PASSAGE = 3
_SEPARATORS = re.compile(r"[-_ ]+")
_AT_START = r"(?<![A-Za-z0-9_/-].)"
_ABOUT_THE_TALK = re.compile(
    r"^now\b|\b(?:let me|i['’]ll|the user|you are an?|your (?:job|task))\b", re.IGNORECASE
)
_CHANGE = re.compile(
    r"\b(?:added|adds|changed|chose|decided|dropped|extracted|fixed|implemented|instead of|introduced"
    r"|migrated|moved|no longer|now|removed|renamed|replaced|replaces|rewrote|split|switched)\b",
    re.IGNORECASE,
)
_REASON = re.compile(r"\b(?:because|so that|root cause|which means)\b", re.IGNORECASE)
_CLUTTER = re.compile(r"\w/[\w.-]+/|\.\w+:\d|\b[0-9a-f]{7,}\b|://|[{}=]|\blines? \d|[✅❌✓]")
_LEANS_ON_CONTEXT = re.compile(
    r"(?:It|Its|This|That|These|Those|They|Both|But|And|So|Also|Same|Then|If|Or)\b"
)
_KIND_WORTH = {"recap": 1.0, "section": 1.0, "reply": 1.0, "prompt": 1.0, "plan": 0.5}
_ARTICLE = re.compile(r"(?:(?:The|An?) )?`?")
_DEFINES = re.compile(
    r"[`*]*(?:\(\))?[`*]*(?: (?:mode|package|command|strategy|tool|library))? "
    r"(?:(?P<is>is (?:(?P<kind>an?)|the) "
    r"(?!right|wrong|only|same|one|best|most|first|last|real|main|bit|good|clean|problem|different))"
    r"|(?:provides|lets you|manages|handles|implements|represents|holds|stores|mirrors|defines|controls) )"
)


class ConceptQuote(Struct, frozen=True):
    passage: Passage
    text: str


class Quoter:
    def __init__(self, spellings: Iterable[str]) -> None:
        self.pattern = name_pattern(spellings)

    def best_quote(
        self,
        passages: Iterable[Passage],
        used: Iterable[ConceptQuote] = (),
        beside: re.Pattern[str] | None = None,
    ) -> ConceptQuote | None:
        """The sentence that best shows what happened to the thing; with `beside`, one that names both."""
        said = {each.text for each in used}
        fresh = (each for each in self._quotes(passages, beside) if each.text not in said)
        return max(fresh, key=self._worth, default=None)

    def best_definition(self, passages: Iterable[Passage]) -> ConceptQuote | None:
        """A sentence that opens with the name and says what it is or does."""
        likely = (each for each in passages if self._is_defined_in(each.text))
        defining = (each for each in self._quotes(likely) if self._defines(each))
        return max(defining, key=self._definition_worth, default=None)

    def _defines(self, quote: ConceptQuote) -> bool:
        """In talk, "X is the…" and "X lets you…" make a point; only "X is a…" says what X is."""
        match = self._definition(quote.text)
        return bool(match and (quote.passage.origin == "note" or match["kind"]))

    def _is_defined_in(self, text: str) -> bool:
        return any(_DEFINES.match(text, name.end()) for name in self.pattern.finditer(text))

    def _definition(self, sentence: str) -> re.Match[str] | None:
        name = self.pattern.search(sentence)
        return (
            _DEFINES.match(sentence, name.end())
            if name and _ARTICLE.fullmatch(sentence, 0, name.start())
            else None
        )

    def _quotes(
        self, passages: Iterable[Passage], beside: re.Pattern[str] | None = None
    ) -> Iterator[ConceptQuote]:
        def fits(text: str) -> bool:
            return bool(self.pattern.search(text) and (not beside or beside.search(text)))

        for passage in passages:
            for paragraph in filter(fits, self._paragraphs(passage)):
                yield from (ConceptQuote(passage, text) for text in filter(fits, _statements(paragraph)))

    def _paragraphs(self, passage: Passage) -> Iterator[str]:
        """Those outside code that hold the name. Only notes wrap their lines."""
        text = passage.text
        end = 0
        gap = "\n\n" if passage.origin == "note" else "\n"
        for _ in range(_LINES_A_PASSAGE):
            if not (match := self.pattern.search(text, end)):
                return
            start = text.rfind(gap, 0, match.start()) + 1
            end = stop if (stop := text.find(gap, match.end())) >= 0 else len(text)
            if not in_code_block(text, start) and not text.startswith(("#", "    ", "\t"), start):
                yield text[start:end]

    def _worth(self, quote: ConceptQuote) -> float:
        text = quote.text
        named = self.pattern.search(text)
        weighted_signs = (
            (1.5, _CHANGE.search(text)),
            (0.7, _REASON.search(text)),
            (1.0, named and named.start() < 40),
            (1.0, text[-1] in ".!。" and not text[0].islower()),
            (-1.0, _LEANS_ON_CONTEXT.match(text) or text[-1] == "?"),
            (-1.0, len(text) < 45),
        )
        return (
            _KIND_WORTH.get(quote.passage.kind, -1)
            + sum(weight for weight, is_present in weighted_signs if is_present)
            - 0.8 * len(_CLUTTER.findall(text))
            - 0.15 * text.count("`")
            - abs(len(text) - 140) / 70
        )

    def _definition_worth(self, quote: ConceptQuote) -> float:
        match = self._definition(quote.text)
        says_what_it_is, is_from_note = match and match["is"], quote.passage.origin == "note"
        return self._worth(quote) + (2 if says_what_it_is else 0) + (2 if is_from_note else 0)


def likeliest(passages: list[Passage], limit: int) -> list[Passage]:
    """Those most likely to report something: short replies only announce the next step."""

    def unlikeliness(passage: Passage) -> tuple[bool, bool, float]:
        return passage.kind not in _KIND_WORTH, len(passage.text) < 250, -passage.at

    return sorted(passages, key=unlikeliness)[:limit]


def name_pattern(spellings: Iterable[str]) -> re.Pattern[str]:
    """Finds a name, or its plural, but not within a path or a longer name. Short ones keep their case."""
    forms = {form for each in spellings for form in _forms(each)}
    alternatives = "|".join(sorted(forms, key=lambda each: (-len(each), each)))
    return re.compile(rf"(?:{alternatives})s?(?![A-Za-z0-9_]|[/-]\w|\.[a-z]{{1,4}}\b)")


def _forms(spelling: str) -> set[str]:
    """Each pattern starts with a literal letter, which `re` searches for fastest."""
    first, rest = spelling[0], spelling[1:]
    if len(spelling) < 4:
        return {f"{re.escape(first)}{_AT_START}{re.escape(rest)}"}
    rest = "[-_ ]".join(map(re.escape, _SEPARATORS.split(rest.lower())))
    return {f"{re.escape(each)}{_AT_START}(?i:{rest})" for each in (first.lower(), first.upper())}


@lru_cache(maxsize=1 << 12)
def _statements(paragraph: str) -> list[str]:
    found = statements(paragraph, typed=True)
    return [each for each in found if len(each) <= _LONGEST and not _ABOUT_THE_TALK.search(each)]
