"""What the text index holds beyond plain words: parts of identifiers, C++ and its kin, CJK characters."""

import re
import unicodedata
from functools import cache

from msgspec import Struct

from engram_store.text.memo import memoized

# In UTF-8, every byte that begins no combining accent, ligature or character of a script without spaces.
_ORDINARY = bytes(set(range(256)) - {0xCC, 0xCD, 0xE0, 0xE1, *range(0xE3, 0xF0)})
_CAPITAL, _SMALL, _UNUSUAL, _OTHER = b"Aa! "
# Maps each byte to one of those four. Patterns are found much faster in such a map of a text.
_CLASSES = bytes(
    _CAPITAL if each.isupper() else _SMALL if each.isalnum() else _OTHER if each in _ORDINARY else _UNUSUAL
    for each in map(int.to_bytes, range(256))
)
_HUMP = re.compile(rb"A(?:(?<=aA)|(?<=AAA)aa)[aA]*")
_PARTS = re.compile(r"[A-Z]+[0-9]*(?![a-z])|[A-Z]?[a-z0-9]+")
# Each starts with its sign, which the regex engine finds much faster than a letter.
_SIGNED = (
    ("++", "plusplus", re.compile(r"\+\+(?<=\b([A-Za-z])..)(?![\w+#])")),
    ("#", "sharp", re.compile(r"#(?<=\b([A-Za-z]).)(?![\w+#])")),
)
_LONGEST_IDENTIFIER = 64


class Phrase(Struct, frozen=True):
    """Words in a row. With `prefix`, the last may be only the start of one."""

    text: str
    prefix: bool = False


@cache
def unspaced_script() -> re.Pattern[str]:
    """Chinese, Japanese, Korean and Thai. Compiling these ranges is slow, so it waits until needed."""
    return re.compile("[\u0e00-\u0e7f\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af\uf900-\ufaff]+")


def spaced(text: str) -> str:
    """Give each letter one form, and make it a word in such a script, so a phrase finds any word in a run."""
    if text.isascii():
        return text
    text = text.replace("ß", "ss")
    if not text.encode("utf-8", "replace").translate(None, _ORDINARY):
        return text
    return unspaced_script().sub(lambda run: f" {' '.join(run[0])} ", unicodedata.normalize("NFKC", text))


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
    data = text.encode("utf-8", "replace")
    classes = data.translate(_CLASSES)
    extra = " ".join([*map(_parts_of, _humped_words(data, classes)), *spelt_signs(text)])
    if _UNUSUAL in classes or "ß" in text:
        text = spaced(text)
    return text, " ".join((*index_terms("", heading), extra)) if heading else extra


def _humped_words(data: bytes, classes: bytes) -> dict[bytes, None]:
    """camelCase words, each once."""
    words: dict[bytes, None] = {}
    for hump, end in map(re.Match.span, _HUMP.finditer(classes)):
        start = classes.rfind(_OTHER, 0, hump) + 1
        if end - start <= _LONGEST_IDENTIFIER:
            words[data[start:end]] = None
    return words


@memoized
def _parts_of(word: bytes) -> str:
    return identifier_parts(word.decode())
