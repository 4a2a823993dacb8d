"""What names, identifiers and phrases look like in prose."""

import re
from functools import lru_cache

from engram_store.common_words import BOILERPLATE, is_common, is_filler
from engram_store.text import STOP_WORDS, word_set

LONGEST_NAME = 80

_NOT_PROSE = re.compile(r"```(?:[^`]++|`(?!``))*+```|```\w(?s:.*)|\[redacted:[\w-]{1,30}\]")

_CAPITALS = "A-Z" + "".join(filter(str.isupper, map(chr, [*range(0xC0, 0x590), *range(0x1E00, 0x2000)])))
_LETTER = r"[^\W_\u3040-\u9fff\uac00-\ud7af]"
_REST_OF_WORD = (
    rf"{_LETTER}{{0,40}}+(?:[-'’](?=[{_CAPITALS}]){_LETTER}{{1,40}}+|-\d{{1,3}}(?:\.\d)?\b){{0,3}}+"
    r"(?:\+\+|#(?!\w)|\.(?:js|JS|NET|io|ai)\b)?+(?!_|\.\w|/\S{0,80}?[./_]\w|@)"
)
_PARTICLE = (
    r"of the|of|the|de la|de|del|della|di|da|du|des|la|le|von der|von|van der|van|der|den|bin|ibn|y|zu"
)
_BRIDGE = rf"(?:(?<=\b[{_CAPITALS}])\. ?|(?<=\bSt)\. | (?:(?:{_PARTICLE}) |d['’]|al-)?)"
# Starting on the capital lets the engine skip all other text at its fastest.
_RUN = re.compile(
    rf"([{_CAPITALS}](?<![0-9A-Za-zß-ɏа-я_.\\/$%@#=-].)"
    rf"((?<=[a-zß-ɏа-я,] .)|(?<=[a-z] [(\"“'`].)|(?<=[a-z] \*\*.)|(?<=[\u3040-\u9fff].))?+"
    rf"{_REST_OF_WORD}(?:{_BRIDGE}[{_CAPITALS}]{_REST_OF_WORD}){{0,7}}(?!{_LETTER}))"
    r"(?=(['’]s\b| (?:is|was|has|does|can|will|now|uses)\b)?)"
)
_NO_EDGE = STOP_WORDS | BOILERPLATE | word_set(_PARTICLE.replace("|", " ")) | word_set("apis prs ids urls")

_DETERMINER = (
    "the|an?|The|An?|each|every|per|no|any|this|that|these|our|your|its|their|of|for|on|in|with|from"
)
_PHRASE = re.compile(rf" (?:{_DETERMINER}) ([a-z]{{3,20}}+ [a-z]{{3,20}}+)(?![\w/'’(-]|\.\w)")

_EXTENSIONS = (
    "c cc cfg conf cpp cs css csv db env erb ex exs gif go gz h heex hpp html ini java jpe?g jsonl? jsx? kt lock "
    "log lua mdx? mjs mod pdf php png proto py rb rs scss sh sql sum svg swift toml tsx? txt vue xml ya?ml zip "
    "com org net io dev"
)
_LOCATION = re.compile(rf"[/\\@]|\w\.(?:{_EXTENSIONS.replace(' ', '|')})\b|^\W*\.\w+-|</?\w|\w>")
_ALTERNATIVES = re.compile(r"\W*[A-Z]\w+\W*/\W*[A-Z]\w+\W*|`[\w-]+`(?:/`[\w-]+`)+\W*")
_TOKEN = re.compile(r"(?<![\w-])[A-Za-z_]\w*(?:-\w+)*", re.ASCII)
_IDENTIFIER = re.compile(
    r"[a-z\d][A-Z]|[A-Z]{2}[a-z]{2}|[A-Za-z\d]_+[A-Za-z\d]|^[a-z]{3,}\d{1,3}$|^[a-z]\d+[a-z]$"
)
_GENERATED = re.compile(
    r"\d{4}|(?:\d+[A-Za-z]+){2}\d|\b(?=[a-f]*\d)[0-9a-f]{6,}\b|^(?:toolu|msg|call|req)_\w*\d"
)


def without_code(text: str) -> str:
    return _NOT_PROSE.sub("\n", text) if "```" in text or "[redacted:" in text else text


def capitalised_runs(text: str) -> list[tuple[str, bool]]:
    """Each run of capitalised words, and whether grammar alone fails to explain its first capital."""
    return [
        (run[1], run[2] is not None or (bool(run[3]) and not _opens_plainly(run[1])))
        for run in _RUN.finditer(text)
    ]


def _opens_plainly(run: str) -> bool:
    first = run.partition(" ")[0]
    return is_common(first) or first.endswith(("ing", "ed"))


@lru_cache(maxsize=1 << 15)
def name_in(run: str, deliberate: bool) -> str:
    """The name within a run, if any. A run that opens a sentence or a heading sheds its ordinary words."""
    words = run.split(" ")
    is_edge = _is_never_edge if deliberate else _is_ordinary
    while words and is_edge(words[0]):
        del words[0]
    while words and is_edge(words[-1]):
        del words[-1]
    name = " ".join(words)
    if len(name) < 2 or len(name) > LONGEST_NAME or _GENERATED.search(name):
        return ""
    return "" if len(words) == 1 and (_is_ordinary(name) or re.fullmatch(r"[A-Z]-?[\d.]+", name)) else name


def _is_never_edge(word: str) -> bool:
    return word.lower() in _NO_EDGE and word != "I."


def _is_ordinary(word: str) -> bool:
    return _is_never_edge(word) or all(part.isdigit() or is_common(part) for part in word.split("-"))


@lru_cache(maxsize=1 << 16)
def identifiers_in(chunk: str) -> tuple[tuple[str, bool], ...]:
    """The identifiers between two spaces, and whether each is sure to be one: "go-git" may be English."""
    if len(chunk) > 200 or (_LOCATION.search(chunk) and not _ALTERNATIVES.fullmatch(chunk)):
        return ()
    found = []
    for token in _TOKEN.findall(chunk):
        if (
            len(token) < 3
            or len(token) > LONGEST_NAME
            or _GENERATED.search(token)
            or _is_ordinary_token(token)
        ):
            continue
        quoted = f"`{token}`" in chunk or f"`{token}()`" in chunk
        if "-" in token and not quoted:
            parts = token.split("-")
            found += [(part, True) for part in parts if _IDENTIFIER.search(part)]
            found += [(token, False)] if token.islower() and not any(map(_is_modifier, parts)) else []
        elif quoted or _IDENTIFIER.search(token):
            found.append((token.strip("_"), True))
    return tuple(found)


def _is_ordinary_token(token: str) -> bool:
    word = token.strip("_")
    return not word or word.isdigit() or (is_common(word) and (word[1:].islower() or word[:-1].isupper()))


def _is_modifier(part: str) -> bool:
    return part != "go" and (is_filler(part) or part.endswith("ed") or part in ("non", "re", "co", "un"))


def phrases(text: str) -> list[str]:
    """Pairs of words that stand where a noun would."""
    return list(filter(_is_concept, _PHRASE.findall(text)))


@lru_cache(maxsize=1 << 15)
def _is_concept(phrase: str) -> bool:
    first, second = phrase.split()
    return not (
        is_filler(first) or is_filler(second) or first.endswith("ly") or second.endswith(("ed", "ly"))
    )
