"""Text as the index takes it: letters in one form, and words for identifiers, C++, CJK and emoji."""

import re
import unicodedata
from functools import cache, lru_cache

from msgspec import Struct

from engram_store.patterns import regex
from engram_store.text.memo import memo
from engram_store.text.plain import fold

EMOJI = "[\u231a-\u23ff\u2600-\u27bf\u2b00-\u2bff\U0001f000-\U0001f3fa\U0001f400-\U0001faff]"  # no skin tones

_ASCII = bytes(range(128))
_NOT_ASCII = regex(r"[^\x00-\x7f][^\x00-\x7f]*")  # found twice as fast as with a plus
_MOST_REPLACED = 12  # kinds of sign; each takes a pass over the text
_SIGN = regex(r"[^\w\s]")
_PRIVATE_USE = 0xF0000  # SQLite's tokenizer takes these characters for letters

_CAPITAL, _SMALL, _OTHER = b"Aa "
# Maps each byte to one of those three. Patterns are found much faster in such a map of a text.
_CLASSES = bytes(
    _CAPITAL if each.isupper() else _SMALL if each.isalnum() else _OTHER
    for each in map(int.to_bytes, range(256))
)
_HUMP = re.compile(rb"A(?:(?<=aA)|(?<=AAA)aa)[aA]*")
_PARTS = regex(r"[A-Z]+[0-9]*(?![a-z])|[A-Z]?[a-z0-9]+")
# Each starts with its sign, which the regex engine finds much faster than a letter.
_SIGNED = (
    ("++", "plusplus", re.compile(r"\+\+(?<=\b([A-Za-z])..)(?![\w+#])")),
    ("#", "sharp", re.compile(r"#(?<=\b([A-Za-z]).)(?![\w+#])")),
)
_LONGEST_IDENTIFIER = 64

_BROKEN_WORD = regex(r"[-\u2010\xad](?<=[^\W\d_].) ?\n[ \t]*+(?=[^\W\d_])")
_HYPHEN_AT_END = regex(r"- ?\n")
_CONTEXT = 60  # characters on each side of a broken word
_CONTEXT_WORDS = 3


class Phrase(Struct, frozen=True):
    """Words in a row. With `prefix`, the last may be only the start of one."""

    text: str
    prefix: bool = False


@cache
def unspaced_script() -> re.Pattern[str]:
    """Chinese, Japanese, Korean and Thai. Compiling these ranges is slow, so it waits until needed."""
    return re.compile("[\u0e00-\u0e7f\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af\uf900-\ufaff]+")


def indexable(text: str) -> str:
    """A text or a query for the index: no accents, and each emoji or CJK character a word of its own."""
    if text.isascii():
        return text
    # Most other texts have only a few dashes, quotes and arrows, which need no pattern to be found.
    unusual = set(
        text.encode("utf-8", "surrogatepass").translate(None, _ASCII).decode("utf-8", "surrogatepass")
    )
    if len(unusual) > _MOST_REPLACED or not all(map(_is_sign, unusual)):
        return _NOT_ASCII.sub(lambda run: _indexable_run(run[0]), text)
    for sign in unusual:
        text = text.replace(sign, _indexable_run(sign))
    return text


def _is_sign(character: str) -> bool:
    return unicodedata.category(character)[0] in "PS"


@memo
def identifier_parts(word: str) -> str:
    return " ".join(_PARTS.findall(word))


def spelt_signs(text: str) -> list[str]:
    """C++ and C# as words that the index can tell from C."""
    if "+" not in text and "#" not in text:
        return []
    return [
        letter + name for sign, name, pattern in _SIGNED if sign in text for letter in pattern.findall(text)
    ]


def index_terms(heading: str, text: str) -> tuple[str, str]:
    """The text as the index takes it, and the further words that lead to it."""
    extra = [*map(identifier_parts, _camel_case_words(text)), *spelt_signs(text), *_rejoined(text)]
    return indexable(text), " ".join([*(index_terms("", heading) if heading else ()), *extra])


@lru_cache(maxsize=1 << 12)
def _indexable_run(run: str) -> str:
    letters = fold(_SIGN.sub(_sign_as_word, run))
    return unspaced_script().sub(lambda found: f" {' '.join(found[0])} ", letters)


def _sign_as_word(match: re.Match[str]) -> str:
    """Other symbols become spaces, or ™ would be folded into two letters of the word before it."""
    sign = match[0]
    if re.fullmatch(EMOJI, sign):
        return f" {chr(_PRIVATE_USE + (ord(sign) & 0xFFFF))} "
    return " " if unicodedata.category(sign)[0] == "S" else sign


def _camel_case_words(text: str) -> dict[str, None]:
    """Each once."""
    data = text.encode("utf-8", "replace")
    classes = data.translate(_CLASSES)
    words: dict[str, None] = {}
    for hump, end in map(re.Match.span, _HUMP.finditer(classes)):
        start = classes.rfind(_OTHER, 0, hump) + 1
        if end - start <= _LONGEST_IDENTIFIER:
            words[data[start:end].decode()] = None
    return words


def _rejoined(text: str) -> list[str]:
    """Each word that is hyphenated at the end of a line, whole and between its neighbours.

    The halves stay in the index too: nothing tells "recali-bration" from "well-known".
    """
    if not ("\u2010" in text or "\xad" in text or _HYPHEN_AT_END.search(text)):
        return []
    phrases = []
    for gap in _BROKEN_WORD.finditer(text):
        before = text[max(gap.start() - _CONTEXT, 0) : gap.start()].split()[-_CONTEXT_WORDS:]
        after = text[gap.end() : gap.end() + _CONTEXT].split()[:_CONTEXT_WORDS]
        phrases.append(indexable(" ".join(before) + " ".join(after)))
    return phrases
