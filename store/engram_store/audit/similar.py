"""The rules that compare what pages say: `unlinked-similar` and `weakly-connected`."""

from collections import defaultdict
from collections.abc import Iterator
from functools import cached_property

from msgspec import Struct

from engram_store.audit.facts import Fact, Facts, comparable_pairs
from engram_store.audit.folder import Folder
from engram_store.audit.page import Page
from engram_store.audit.report import Finding, fingerprint
from engram_store.audit.wording import sameness

_TEMPLATE_ECHOES = 3  # a sentence that this many other pages repeat comes from a template


class Echo(Struct, frozen=True):
    first: Fact
    second: Fact
    confidence: float


class Comparison:
    def __init__(self, folder: Folder) -> None:
        self._folder = folder
        self._facts = Facts(folder)

    @cached_property
    def echoes(self) -> dict[tuple[Page, Page], Echo]:
        """The best echo between each two pages."""
        echoes = list(self._all_echoes())
        repeated_in = defaultdict(set)
        for echo in echoes:
            repeated_in[echo.first].add(echo.second.page)
            repeated_in[echo.second].add(echo.first.page)
        return {
            (echo.first.page, echo.second.page): echo
            for echo in sorted(echoes, key=_merit)
            if max(len(repeated_in[echo.first]), len(repeated_in[echo.second])) < _TEMPLATE_ECHOES
        }

    def unlinked_similar(self) -> Iterator[Finding]:
        links = self._folder.links
        for (first, second), echo in self.echoes.items():
            if second not in links[first] and first not in links[second]:
                yield _similar_finding(echo)

    def weakly_connected(self) -> Iterator[Finding]:
        connected = {fact.page for group in self._facts.neighbourhoods() for fact in group}
        for page, targets in self._folder.links.items():
            if self._folder.is_index(page):
                connected.add(page)
            elif themed := [target for target in targets if not self._folder.is_index(target)]:
                connected.update((page, *themed))
        for page, facts in self._facts.by_page.items():
            if facts and page not in connected and len(self._facts.by_page) > 1:
                message = "No other note links here or touches on these facts"
                fix = "Link it to a neighbour, if it has one."
                yield page.finding("weakly-connected", facts[0].line, message, fix)

    def _all_echoes(self) -> Iterator[Echo]:
        pairs = {pair for group in self._facts.neighbourhoods() for pair in comparable_pairs(group)}
        for first, second in pairs:
            confidence = round(sameness(first.wording, second.wording, self._facts.weight), 2)
            if confidence and confidence >= self._folder.settings.min_confidence:
                yield Echo(first, second, confidence)


def _merit(echo: Echo) -> tuple[float, ...]:
    first, second = echo.first, echo.second
    return echo.confidence, -first.start, -second.start, -first.end, -second.end


def _similar_finding(echo: Echo) -> Finding:
    first, second = echo.first, echo.second
    paths = str(first.page.path), str(second.page.path)
    return Finding(
        rule="unlinked-similar",
        path=paths[0],
        line=first.line,
        other=paths[1],
        other_line=second.line,
        message=f"Says the same as {second.page.name}, and neither links to the other",
        evidence=first.quote,
        other_evidence=second.quote,
        confidence=echo.confidence,
        fix="Keep the fact in one file and link to it from the other.",
        fingerprint=fingerprint("unlinked-similar", *paths, first.quote, second.quote),
    )
