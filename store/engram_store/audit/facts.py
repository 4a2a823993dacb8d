"""The statements that pages make, and which of them are worth comparing."""

import math
import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from functools import cached_property
from itertools import combinations, pairwise

from msgspec import Struct

from engram_store.audit.folder import Folder
from engram_store.audit.page import Page
from engram_store.audit.wording import MIN_SHARED, Wording, wording
from engram_store.text.markdown import plain_note_text
from engram_store.text.plain import Span, sentences
from engram_store.text.prose import HIDDEN

MAX_LENGTH = 400

_KEY_TERMS = 6
_CROWD = 24  # two terms that meet in more statements than this are a phrase of the folder, not a fact
_ORDINARY_SPREAD = 3
_WORD = re.compile(r"[\u3040-\u9fff]|[^\W\d_][^\W_]++")
_LEANS_ON_CONTEXT = re.compile(
    r"(?:He|Her|His|Its?|She|Their|They|(?:That|These|This) (?:is|are|was|were))\b"
)
_NO_STATEMENT = re.compile(r"^[|<]|[:?]\**$|\{\{")
_LINK = re.compile(r"\[\[[^\[\]]*+\]\]|\[[^\[\]]*+\]\([^()]*+\)|https?://\S++")


class Fact(Struct, frozen=True, eq=False, gc=False):
    """One sentence, or two in a row: a rewording often joins or splits them."""

    page: Page
    start: int
    end: int
    wording: Wording

    @property
    def line(self) -> int:
        return self.page.line_at(self.start)

    @property
    def quote(self) -> str:
        return " ".join(self.page.text[self.start : self.end].split())


class Facts:
    def __init__(self, folder: Folder) -> None:
        pages = (page for page in folder.pages.values() if not page.is_record)
        self.by_page = {page: list(_facts_of(page, folder.related_lines(page))) for page in pages}
        self._spread = Counter(
            term for facts in self.by_page.values() for term in {t for f in facts for t in f.wording.terms}
        )
        self._ordinary = max(_ORDINARY_SPREAD, len(self.by_page) / 50)

    def weight(self, term: str) -> float:
        """1, and less for a term that is all over the folder."""
        return 1 / (1 + math.log(max(1, self._spread[term] / self._ordinary)) / 2)

    def neighbourhoods(self) -> Iterator[list[Fact]]:
        """Groups of facts, from more than one page, that share two of their rarest terms."""
        for keyed in self._by_key_term.values():
            groups = defaultdict(list)
            for fact, later_keys in keyed:
                for key in later_keys:
                    groups[key].append(fact)
            yield from (group for group in groups.values() if group[0].page is not group[-1].page)

    @cached_property
    def _by_key_term(self) -> dict[str, list[tuple[Fact, list[str]]]]:
        shared = sorted((pages, term) for term, pages in self._spread.items() if pages > 1)
        rank = {term: number for number, (_, term) in enumerate(shared)}
        keyed = defaultdict(list)
        for facts in self.by_page.values():
            for fact in facts:
                keys = sorted(rank.keys() & fact.wording.terms, key=rank.__getitem__)[:_KEY_TERMS]
                for number, key in enumerate(keys[:-1], 1):
                    keyed[key].append((fact, keys[number:]))
        return keyed


def comparable_pairs(group: list[Fact]) -> Iterator[tuple[Fact, Fact]]:
    """Those of a neighbourhood that have nearly half their terms in common."""
    for first, second in combinations(group, 2) if len(group) <= _CROWD else ():
        one, two = first.wording.terms, second.wording.terms
        if 5 * len(one & two) > len(one) + len(two) and first.page is not second.page:
            yield first, second


def _facts_of(page: Page, related: range) -> Iterator[Fact]:
    skipped = {*related, *(page.line_at(heading.start) for heading in page.headings)}
    spans = [span for span in statements(page) if page.line_at(span[0]) not in skipped]
    singles = [Fact(page, start, end, wording(plain_note_text(page.text[start:end]))) for start, end in spans]
    for fact in (*singles, *_joined(singles)):
        if len(fact.wording.terms) >= MIN_SHARED and not _LEANS_ON_CONTEXT.match(fact.wording.text):
            yield fact


def _joined(singles: list[Fact]) -> Iterator[Fact]:
    for first, second in pairwise(singles):
        gap = first.page.text[first.end : second.start]
        if gap in (" ", "  ", "\n") and second.end - first.start <= MAX_LENGTH:
            one, two = first.wording, second.wording
            yield Fact(
                first.page, first.start, second.end, Wording(f"{one.text} {two.text}", one.terms | two.terms)
            )


def statements(page: Page, fewest_words: int = MIN_SHARED) -> Iterator[Span]:
    """Sentences that assert something, unlike questions, lead-ins, table rows and lists of links."""
    for start, end in sentences(page.prose.replace(HIDDEN, "0")):
        shown = page.prose[start:end]
        if end - start > MAX_LENGTH or _NO_STATEMENT.search(shown):
            continue
        if len(_WORD.findall(_LINK.sub("", shown))) >= fewest_words:
            yield start, end
