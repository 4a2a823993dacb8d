"""The rules that compare what pages say: `unlinked-similar` and `weakly-connected`."""

from collections import defaultdict
from collections.abc import Iterator
from functools import cached_property

from msgspec import Struct

from engram_store.audit.claims import Claim, Claims, comparable_pairs
from engram_store.audit.folder import Folder
from engram_store.audit.page import Page
from engram_store.audit.report import AuditFinding, fingerprint
from engram_store.audit.wording import sameness

_TEMPLATE_REPEATS = 3  # a sentence that this many other pages repeat comes from a template


class Repeat(Struct, frozen=True):
    first: Claim
    second: Claim
    confidence: float


class Comparison:
    def __init__(self, folder: Folder) -> None:
        self._folder = folder
        self._claims = Claims(folder)

    @cached_property
    def repeats(self) -> dict[tuple[Page, Page], Repeat]:
        """For each two pages that say the same thing, the claims that are most alike."""
        repeats = list(self._all_repeats())
        repeated_in = defaultdict(set)
        for repeat in repeats:
            repeated_in[repeat.first].add(repeat.second.page)
            repeated_in[repeat.second].add(repeat.first.page)
        return {
            (repeat.first.page, repeat.second.page): repeat
            for repeat in sorted(repeats, key=_confidence_order)
            if max(len(repeated_in[repeat.first]), len(repeated_in[repeat.second])) < _TEMPLATE_REPEATS
        }

    def unlinked_similar(self) -> Iterator[AuditFinding]:
        links = self._folder.links
        for (first, second), repeat in self.repeats.items():
            if second not in links[first] and first not in links[second]:
                yield _similar_finding(repeat)

    def weakly_connected(self) -> Iterator[AuditFinding]:
        connected = {claim.page for group in self._claims.groups() for claim in group}
        for page, targets in self._folder.links.items():
            if self._folder.is_index(page):
                connected.add(page)
            elif themed := [target for target in targets if not self._folder.is_index(target)]:
                connected.update((page, *themed))
        for page, claims in self._claims.by_page.items():
            if claims and page not in connected and len(self._claims.by_page) > 1:
                message = "No other note links here or touches on these facts"
                fix = "Link it to a neighbour, if it has one."
                yield page.finding("weakly-connected", claims[0].line, message, fix)

    def _all_repeats(self) -> Iterator[Repeat]:
        pairs = {pair for group in self._claims.groups() for pair in comparable_pairs(group)}
        for first, second in pairs:
            confidence = round(sameness(first.wording, second.wording, self._claims.weight), 2)
            if confidence and confidence >= self._folder.settings.min_confidence:
                yield Repeat(first, second, confidence)


def _confidence_order(repeat: Repeat) -> tuple[float, ...]:
    first, second = repeat.first, repeat.second
    return repeat.confidence, -first.start, -second.start, -first.end, -second.end


def _similar_finding(repeat: Repeat) -> AuditFinding:
    first, second = repeat.first, repeat.second
    paths = str(first.page.path), str(second.page.path)
    return AuditFinding(
        rule="unlinked-similar",
        path=paths[0],
        line=first.line,
        other=paths[1],
        other_line=second.line,
        message=f"Says the same as {second.page.name}, and neither links to the other",
        evidence=first.quote,
        other_evidence=second.quote,
        confidence=repeat.confidence,
        fix="Keep the fact in one file and link to it from the other.",
        fingerprint=fingerprint("unlinked-similar", *paths, first.quote, second.quote),
    )
