"""Match words loosely against what the index holds: other inflections, and typos mended."""

import re
from collections.abc import Iterator

from rapidfuzz import process
from rapidfuzz.distance import OSA
from Stemmer import Stemmer

from engram_store.archive import Archive
from engram_store.common_words import is_common
from engram_store.recall.query import Word
from engram_store.terms import Phrase, unspaced_script
from engram_store.text import STOP_WORDS, fold

_WORDS = re.compile(r"[^\W_]+")
_SHORTEST_MENDED = 4
_LONG_ENOUGH_FOR_TWO_SLIPS = 9


def loosened(archive: Archive, words: list[Word]) -> Iterator[list[Phrase]]:
    """For each word that means something, the indexed words that may stand for it."""
    pieces = dict.fromkeys(piece for word in words for piece in _WORDS.findall(fold(word.text)))
    meaningful = [
        piece for piece in pieces if piece not in STOP_WORDS and (len(piece) > 1 or not piece.isascii())
    ]
    for piece in meaningful:
        if not piece.isascii() and unspaced_script().search(piece):
            yield from ([Phrase(piece[at : at + 2])] for at in range(max(len(piece) - 1, 1)))
        elif forms := list(inflections(archive, piece)) or mended(archive, piece):
            yield [Phrase(form) for form in forms]


def inflections(archive: Archive, word: str) -> dict[str, int]:
    """The indexed words with this word's stem, each with the number of passages that hold it."""
    stem = Stemmer("english", 0).stemWord
    root = stem(word)
    start = root[:-1] if len(root) > 3 and root[-1] in "eiy" else root  # "copi" has to find "copy"
    return {form: count for form, count in archive.passages.words(start).items() if stem(form) == root}


def mended(archive: Archive, word: str) -> list[str]:
    """The indexed words near enough to be what was meant. Numbers and plain words are no typos."""
    if len(word) < _SHORTEST_MENDED or not word.isalpha() or is_common(word):
        return []
    known = (
        archive.passages.words(word[0])
        | archive.passages.words(word[1] + word[0])
        | archive.passages.words(word[1:])
    )
    slips = 1 + (len(word) >= _LONG_ENOUGH_FOR_TWO_SLIPS)
    near = process.extract(
        word, [each for each in known if each.isalpha()], scorer=OSA.distance, score_cutoff=slips, limit=None
    )
    nearest = [form for form, distance, _ in near if distance == near[0][1]]
    return sorted(nearest, key=lambda form: (-known[form], form))[:2]
