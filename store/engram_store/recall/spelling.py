"""Match words loosely against what the index holds: other inflections, and typos mended."""

import re
from collections.abc import Iterator
from string import ascii_lowercase

from msgspec import Struct

from engram_store.archive import Archive
from engram_store.archive.postings import Postings
from engram_store.recall.search_syntax import SearchWord
from engram_store.text.common_words import is_common
from engram_store.text.plain import STOP_WORDS, fold, word_set
from engram_store.text.stems import stem, stem_all
from engram_store.text.terms import Phrase, unspaced_script

_WORDS = re.compile(r"[^\W_]+")
_SHORTEST_MENDED = 4
_LONG_ENOUGH_FOR_TWO_SLIPS = 9
_LONGEST_MENDED = 30
_RIGHT_BEFORE_TWO_SLIPS = 4  # letters
_USES_COMPARED = 1000
# What the stemmer takes off, short of a plural's s.
_ENDINGS = word_set("""
    ability able ably al alism ality alization alize alized alizing ally ance ancy ant antly ate ated ately
    ating ation ational ative atively ator e eable ed edly eful ely ement ence ency eness ent ently er ered
    ering es ful fully fulness ibility ible ibly ic ical ically icate icated icating ication icity ied ility
    ily iness ing ingly ion ional ionally ioned ism ity ive ively iveness ivity ization ize ized izer izing ly
    ment ness or ous ously y ying
""")


class LooseWord(Struct, frozen=True):
    """The indexed words that may stand for a word of a search."""

    phrases: list[Phrase]
    typo: str = ""  # the word as typed, if it had to be mended


def meaningful_words(words: list[SearchWord]) -> list[str]:
    pieces = dict.fromkeys(piece for word in words for piece in _WORDS.findall(fold(word.text)))
    return [piece for piece in pieces if piece not in STOP_WORDS and (len(piece) > 1 or not piece.isascii())]


def loosened(archive: Archive, words: list[SearchWord]) -> Iterator[LooseWord]:
    """One for each word that means something."""
    for piece in meaningful_words(words):
        if not piece.isascii() and unspaced_script().search(piece):
            yield from (LooseWord([Phrase(piece[at : at + 2])]) for at in range(max(len(piece) - 1, 1)))
        elif forms := inflections(archive, piece):
            yield LooseWord([Phrase(form) for form in forms])
        elif forms := mended(archive, piece):
            yield LooseWord([Phrase(form) for form in forms], typo=piece)


def inflections(archive: Archive, word: str) -> list[str]:
    """The indexed words with this word's stem."""
    root = stem(word)
    bases = {root, root + root[-1], root[:-1] if root[-1] in "eil" else root}  # stop-ped, cop-y, flexib-ility
    forms = [root, *(base + ending for base in bases for ending in _ENDINGS)]
    kin = [word, *(form for form, each in zip(forms, stem_all(forms), strict=True) if each == root)]
    kin += [f"{form}s" for form in kin] + [f"{form[:-1]}ies" for form in kin if form[-1] == "y"]
    return [form for form in Postings(archive.database).indexed(kin) if stem(form) == root]


def mended(archive: Archive, word: str) -> list[str]:
    """The indexed words near enough to be what was meant. Numbers and plain words are no typos."""
    if len(word) < _SHORTEST_MENDED or not word.isalpha() or is_common(word):
        return []
    near = one_slip_from(archive, word)
    if not near and len(word) >= _LONG_ENOUGH_FOR_TWO_SLIPS:
        near = _words_near(archive, word, word[:_RIGHT_BEFORE_TWO_SLIPS], slips=2)
    return sorted(near, key=lambda form: -archive.passages.count([Phrase(form)], _USES_COMPARED))[:2]


def one_slip_from(archive: Archive, word: str) -> list[str]:
    """The indexed words with a letter more, less, changed or swapped. The first is seldom the wrong one."""
    if len(word) > _LONGEST_MENDED:
        return []
    if not word.isascii():
        return _words_near(archive, word, word[0], slips=1)
    cuts = [(word[:at], word[at:]) for at in range(len(word) + 1)]
    slips = {head + tail[1:] for head, tail in cuts} | {head + tail[1::-1] + tail[2:] for head, tail in cuts}
    slips |= {
        head + letter + rest
        for head, tail in cuts[1:]
        for rest in (tail, tail[1:])
        for letter in ascii_lowercase
    }
    return Postings(archive.database).indexed(slips - {word})


def _words_near(archive: Archive, word: str, start: str, slips: int) -> list[str]:
    """The other indexed words that begin with `start` and are at most this many slips away."""
    from rapidfuzz.distance import OSA

    known = (each for each in archive.passages.words(start) if each.isalpha() and each != word)
    return [each for each in known if OSA.distance(word, each, score_cutoff=slips) <= slips]
