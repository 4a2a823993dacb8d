"""The claims that pages make, and which of them are worth comparing."""

import math
import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from functools import cached_property
from itertools import combinations, pairwise

from msgspec import Struct

from engram_store.audit.folder import Folder
from engram_store.audit.page import NOTE_LINK, Page
from engram_store.audit.wording import MIN_SHARED, Wording, wording
from engram_store.text.markdown import plain_note_text
from engram_store.text.plain import Span, sentences
from engram_store.text.prose import HIDDEN

MAX_LENGTH = 400

_KEY_TERMS = 6
_LARGEST_GROUP = 24  # two terms that meet in more claims than this are just a common phrase
_ORDINARY_SPREAD = 3
_WORD = re.compile(r"[\u3040-\u9fff]|[^\W\d_][^\W_]++")
_LEANS_ON_CONTEXT = re.compile(
    r"(?:He|Her|His|Its?|She|Their|They|(?:That|These|This) (?:is|are|was|were))\b"
)
_NO_STATEMENT = re.compile(r"^[|<]|[:?]\**$|\{\{")
_LINK = re.compile(rf"{NOTE_LINK.pattern}|https?://\S++")


class Claim(Struct, frozen=True, eq=False, gc=False):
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


class Claims:
    def __init__(self, folder: Folder) -> None:
        pages = (page for page in folder.pages.values() if not page.is_record)
        self.by_page = {page: list(_claims_of(page, folder.related_lines(page))) for page in pages}
        self._page_counts = Counter(
            term
            for claims in self.by_page.values()
            for term in {term for claim in claims for term in claim.wording.terms}
        )
        self._ordinary = max(_ORDINARY_SPREAD, len(self.by_page) / 50)

    def weight(self, term: str) -> float:
        """1, and less for a term that is all over the folder."""
        return 1 / (1 + math.log(max(1, self._page_counts[term] / self._ordinary)) / 2)

    def groups(self) -> Iterator[list[Claim]]:
        """Groups of claims, from more than one page, that share two of their rarest terms."""
        for keyed in self._by_key_term.values():
            groups = defaultdict(list)
            for claim, later_keys in keyed:
                for key in later_keys:
                    groups[key].append(claim)
            yield from (group for group in groups.values() if group[0].page is not group[-1].page)

    @cached_property
    def _by_key_term(self) -> dict[str, list[tuple[Claim, list[str]]]]:
        shared = sorted((pages, term) for term, pages in self._page_counts.items() if pages > 1)
        rank = {term: number for number, (_, term) in enumerate(shared)}
        keyed = defaultdict(list)
        for claims in self.by_page.values():
            for claim in claims:
                keys = sorted(rank.keys() & claim.wording.terms, key=rank.__getitem__)[:_KEY_TERMS]
                for number, key in enumerate(keys[:-1], 1):
                    keyed[key].append((claim, keys[number:]))
        return keyed


def comparable_pairs(group: list[Claim]) -> Iterator[tuple[Claim, Claim]]:
    """The pairs of a group that have nearly half their terms in common."""
    for first, second in combinations(group, 2) if len(group) <= _LARGEST_GROUP else ():
        one, two = first.wording.terms, second.wording.terms
        if 5 * len(one & two) > len(one) + len(two) and first.page is not second.page:
            yield first, second


def _claims_of(page: Page, related: range) -> Iterator[Claim]:
    skipped = {*related, *(page.line_at(heading.start) for heading in page.headings)}
    spans = [span for span in statements(page) if page.line_at(span[0]) not in skipped]
    singles = [
        Claim(page, start, end, wording(plain_note_text(page.text[start:end]))) for start, end in spans
    ]
    for claim in (*singles, *_adjacent_pairs(singles)):
        if len(claim.wording.terms) >= MIN_SHARED and not _LEANS_ON_CONTEXT.match(claim.wording.text):
            yield claim


def _adjacent_pairs(singles: list[Claim]) -> Iterator[Claim]:
    for first, second in pairwise(singles):
        gap = first.page.text[first.end : second.start]
        if gap in (" ", "  ", "\n") and second.end - first.start <= MAX_LENGTH:
            one, two = first.wording, second.wording
            yield Claim(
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
