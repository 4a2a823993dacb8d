"""What the text index holds beyond plain words: parts of identifiers, C++ and its kin, CJK characters."""

import re
import unicodedata
from functools import cache, lru_cache

from msgspec import Struct

# Maps a byte to "A" if it is a capital, "a" if it is another letter or a digit, else a space.
_CASES = (
    "".join("A" if c.isupper() else "a" if c.isalnum() else " " for c in map(chr, range(128)))
    .encode()
    .ljust(256)
)
_HUMP = re.compile(rb"A(?:(?<=aA)|(?<=AAA)aa)[aA]*")
_PARTS = re.compile(r"[A-Z]+[0-9]*(?![a-z])|[A-Z]?[a-z0-9]+")
# Each starts with its sign, which the regex engine finds much faster than a letter.
_SIGNED = {
    "plusplus": re.compile(r"\+\+(?<=\b([A-Za-z])..)(?![\w+#])"),
    "sharp": re.compile(r"#(?<=\b([A-Za-z]).)(?![\w+#])"),
}
# In UTF-8, every byte that begins no combining accent, ligature or character of a script without spaces.
_ORDINARY = bytes(set(range(256)) - {0xCC, 0xCD, 0xE0, 0xE1, *range(0xE3, 0xF0)})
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


@lru_cache(1 << 14)
def identifier_parts(word: str) -> str:
    return " ".join(_PARTS.findall(word))


def spelt_signs(text: str) -> list[str]:
    """C++ and C# as words that the index can tell from C."""
    if "+" not in text and "#" not in text:
        return []
    return [letter + name for name, sign in _SIGNED.items() for letter in sign.findall(text)]


def index_terms(heading: str, text: str) -> tuple[str, str]:
    """The text as the index takes it, and the further words that lead to it."""
    extra = " ".join([*map(identifier_parts, _humped_words(text)), *spelt_signs(text)])
    return spaced(text), " ".join((*index_terms("", heading), extra)) if heading else extra


def _humped_words(text: str) -> dict[str, None]:
    """camelCase words, each once. They are found much faster in a map of the text's cases."""
    cases = text.encode("ascii", "replace").translate(_CASES)
    words: dict[str, None] = {}
    for hump in _HUMP.finditer(cases):
        start, end = cases.rfind(b" ", 0, hump.start()) + 1, hump.end()
        if end - start <= _LONGEST_IDENTIFIER:
            words[text[start:end]] = None
    return words
