"""Every passage of the sessions in scope that mentions a subject. Needs only the archive."""

from collections.abc import Sequence

from msgspec import Struct

from engram_store.archive import Archive
from engram_store.library.documents import Library
from engram_store.model.records import Document, Scope
from engram_store.model.refs import Lane, lane_of
from engram_store.recall.hidden_passages import hidden_passages
from engram_store.recall.posting_list import PostingList
from engram_store.recall.search_syntax import SearchWord
from engram_store.recall.spelling import inflections
from engram_store.text.plain import fold
from engram_store.text.stems import american
from engram_store.text.terms import Phrase


class Mentioning(Struct, frozen=True):
    """One session's mentions of a subject."""

    session: Document
    passages: list[int]  # ids, ascending within each lane
    weight: float  # a message counts 1, the title more, and a command or its output less

    def in_lane(self, lane: Lane) -> list[int]:
        return [each for each in self.passages if lane_of(each) == lane]


class Mentions:
    def __init__(self, archive: Archive, library: Library, scope: Scope) -> None:
        self._archive = archive
        self._library = library
        self._scope = scope

    def of(self, words: Sequence[str]) -> list[Mentioning]:
        """The newest session first. A message may hold the words in any order and form.

        Tool output is long enough to hold any few words by chance, so there they must stand side by side.
        """
        first, *others = (self._holding(word) for word in words)
        together = first.intersection(*others)
        if others:
            together = {each for each in together if lane_of(each) != Lane.TOOL}
            together.update(
                self._archive.passages.matching([Phrase(" ".join(words)), Phrase("".join(words))])
            )
        postings = PostingList(sorted(together))
        found = []
        for session in self._library.documents("session"):
            if session.number in postings.weights:
                hidden = set(hidden_passages(self._archive, session, self._scope.hidden))
                if shown := [each for each in postings.within(session.number) if each not in hidden]:
                    found.append(Mentioning(session, shown, PostingList(shown).weights[session.number]))
        return found

    def side_by_side(self, words: Sequence[str]) -> bool:
        """Whether any session in scope holds the words as a phrase."""
        postings = PostingList(self._archive.passages.matching([Phrase(" ".join(words))]))
        return not postings.weights.keys().isdisjoint(self._library.listings())

    def _holding(self, word: str) -> set[int]:
        phrases = SearchWord(word).phrases()
        if word.isalpha() and word.islower():
            spellings = {fold(word), american(fold(word))}
            phrases += [Phrase(form) for each in spellings for form in inflections(self._archive, each)]
        return set(self._archive.passages.matching(phrases))
