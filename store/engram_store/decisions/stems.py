"""Reduce text to the word stems by which decisions are compared."""

from collections.abc import Iterable
from functools import cache
from itertools import chain

from engram_store.model.decisions import Stems
from engram_store.patterns import regex
from engram_store.text.common_words import FILLER, GENERIC
from engram_store.text.memo import memo
from engram_store.text.plain import STOP_WORDS, fold, word_set
from engram_store.text.stems import stem_all

_WORD = regex(r"\d+(?:\.\d+)+|[^\W_]+(?:\+\+|#)?")
_HUMP = regex(r"(?=[A-Z][a-z])(?:(?<=[a-z])|(?<=[A-Z]{2})(?=..[a-z]))")
COMPOUND = regex(r"\w+(?:-\w+)*(?:\+\+|#)?")
_ADJECTIVE_ENDING = regex(r"-(?:based|backed|powered|driven|style|only)\Z")
_INFLECTION = regex(r"(?<=...)(?:s|i[sz](?:e|ed|ing))\Z")
_GO = regex(r"Go(?:\b(?<=[a-z] Go)|(?<=\AGo)\Z)")  # the language, and not the verb
_VERSION_MARK = regex(r"\bv(?=\d)")
IDENTIFIER = regex(r"\b(?:[A-Za-z]+[a-z][A-Z]\w+|[A-Za-z]\w+(?:[_.]\w{3,})+)")
# Other spellings of one name. Names that only look alike, such as Java and JavaScript, stay apart.
_ALIASES = {
    "postgresql": "postgres",
    "pg": "postgres",
    "mongodb": "mongo",
    "dynamodb": "dynamo",
    "sqlite3": "sqlite",
    "k8s": "kubernetes",
    "js": "javascript",
    "ts": "typescript",
    "python3": "python",
    "nodejs": "node",
    "reactjs": "react",
    "vuejs": "vue",
    "tailwindcss": "tailwind",
    "rabbitmq": "rabbit",
    "repo": "repository",
    "dir": "directory",
    "env": "environment",
    "db": "database",
    "auth": "authentication",
    "config": "configuration",
    "param": "parameter",
    "temp": "temporary",
    "creds": "credentials",
}

# Words with which anything can be proposed, and which therefore tell no option from another.
_EMPTY = STOP_WORDS | word_set("""
    actually add added adding adds adopt already always another anything back better choose could current
    currently else every everything get gets go goes going good instead keep keeping keeps kept lets like
    make makes making maybe move need needs new nothing ok okay one option please prefer put rather
    really recommended something stay stays stick still switch switching take thing things think try use used
    uses using want way well yeah yes
""")


def stems(text: str) -> Stems:
    """Each once, in the order of the text."""
    tokens = _GO.sub("golang", text).replace("plan to ", "").replace("planning to ", "").split()
    return tuple(dict.fromkeys(chain.from_iterable(map(_token_stems, tokens))))


@memo
def _token_stems(token: str) -> Stems:
    return tuple(chain.from_iterable(map(_word_stems, _WORD.findall(_VERSION_MARK.sub("", token)))))


@memo
def _word_stems(word: str) -> Stems:
    """A name from code is split into its words, but JavaScript or GitHub is one name."""
    parts = _HUMP.split(word)
    if len(parts) == 2 and word[0].isupper():
        parts = [word]
    return tuple(stem_all(name for name in map(canonical, parts) if name not in _EMPTY and len(name) > 1))


def canonical(word: str) -> str:
    """In lower case, and in the one spelling that its aliases share."""
    folded = fold(word)
    return _ALIASES.get(folded, folded)


def names_in(text: str) -> frozenset[str]:
    """Every word and compound, whole and canonical: react-native names no React, but React-based does."""
    words = (canonical(_ADJECTIVE_ENDING.sub("", each)) for each in COMPOUND.findall(_GO.sub("golang", text)))
    return frozenset(form for word in words for form in (word, canonical(_INFLECTION.sub("", word))))


def split_humps(text: str) -> str:
    """For searching, where JobQueue should also find "job queue"."""
    return _HUMP.sub(" ", text)


def specificity(words: Iterable[str]) -> float:
    """How much these stems say: a name counts 1, an everyday word less."""
    ordinary = _ordinary()
    return sum([ordinary.get(stem, 1.0) for stem in words])


@cache
def _ordinary() -> dict[str, float]:
    return dict.fromkeys(stem_all(GENERIC), 0.6) | dict.fromkeys(stem_all(FILLER), 0.4)
