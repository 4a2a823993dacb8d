"""What names, identifiers and phrases look like in prose."""

from collections.abc import Iterator
from functools import lru_cache
from typing import Literal

from engram_store.patterns import regex
from engram_store.text.blocks import without_code_blocks
from engram_store.text.common_words import BOILERPLATE, common_words, is_common, is_filler
from engram_store.text.memo import memo
from engram_store.text.plain import STOP_WORDS

# "run": capitalised words. "deliberate": a run whose first capital grammar does not explain.
# "word": lower case, like "packfile", "go-git" or "shadow branch", which may be mere English.
# "term": a note's title or a taught term.
Sign = Literal["run", "deliberate", "code", "word", "term"]
Form = tuple[str, Sign]

LONGEST_NAME = 80

_REDACTED = regex(r"\[redacted:[\w-]{1,30}\]")


_CAPITALS = "A-Z" + "".join(filter(str.isupper, map(chr, [*range(0xC0, 0x590), *range(0x1E00, 0x2000)])))
_SMALL = "a-zß-ɏά-ώа-џ"
# One letter stands in for all Chinese, Japanese and Korean: each use of their ranges takes 2 ms to compile.
_UNSPACED_LETTERS, _UNSPACED = regex("[\u3040-\u9fff\uac00-\ud7af]"), "一"
_LETTER = rf"[^\W_{_UNSPACED}]"
_REST_OF_WORD = (
    rf"{_LETTER}{{0,40}}+(?:[-'’][{_CAPITALS}]{_LETTER}{{0,40}}+|-\d{{1,3}}(?:\.\d)?\b){{0,3}}+"
    rf"(?:\+\+|#(?!\w)|\.(?:js|JS|NET|io|ai)\b)?+(?!{_LETTER}|_|\.\w|/\S{{0,80}}?[./_]\w|@)"
)
_PARTICLES = (
    "of the|of|the|de la|de|del|della|di|da|du|des|la|le|von der|von|van der|van|der|den|bin|ibn|y|zu"
)
_BRIDGE = rf"(?: (?:(?:{_PARTICLES}) |d['’]|al-)?|(?<=\b[A-Z])\. |(?<=\bSt)\. )"
_INITIALS = r"(?:(?:\.[A-Z]){1,3}(?=\.))?"
_MID_SENTENCE = rf"(?<=[{_SMALL},] .)|(?<=[a-z] [(\"“'].)|(?<=[a-z] \*\*.)|(?<=[{_UNSPACED}].)"
# Starting on the capital lets the engine skip all other text at its fastest.
_RUN = regex(
    rf"([{_CAPITALS}](?<![0-9A-Z{_SMALL}_.\\/$%@#=`-].)(?:(?:{_MID_SENTENCE})(?=(.)))?+{_INITIALS}{_REST_OF_WORD}"
    rf"(?:{_BRIDGE}[{_CAPITALS}]{_INITIALS}{_REST_OF_WORD}){{0,9}})"
    r"(?=(['’]s\b| (?:is|was|has|does|can|will|now|uses)\b)?)"
)
_NEVER_AT_EDGE = STOP_WORDS | BOILERPLATE | {word + "s" for word in BOILERPLATE}
_NUMBERED = regex(r"[A-Z]-?[\d.]*|[A-Z][a-z]+-\d+")

_DETERMINERS = "the|an?|The|each|every|per|no|any|this|that|these|our|your|its|their|of|for|on|in|with|from"
_PHRASE = regex(rf" (?:{_DETERMINERS}) ([a-z]{{3,20}}+ [a-z]{{3,20}}+)(?![\w/'’(-]|\.\w)")

_EXTENSIONS = (
    "c|cc|cfg|conf|cpp|cs|css|csv|db|env|erb|exs?|gif|go|gz|h|heex|hpp|html|ini|java|jpe?g|jsonl?|jsx?|kt|lock|"
    "log|lua|mdx?|mjs|mod|pdf|php|png|proto|py|rb|rs|scss|sh|sql|sum|svg|swift|toml|tsx?|txt|vue|xml|ya?ml|zip|"
    "com|org|net|io|dev"
)
_LOCATION = regex(rf"[/\\@]|\w\.(?:{_EXTENSIONS})\b|<\w+-|^\W*[.~]\w+-")
_ALTERNATIVES = regex(r"\W*[A-Z]\w+\W*/\W*[A-Z]\w+\W*|`[\w-]+`(?:/`[\w-]+`)+\W*")
_TOKEN = regex(rf"(?<![A-Za-z0-9_-])(?!\d)[^\W{_UNSPACED}]++(?:-[^\W{_UNSPACED}]++)*+")
_IDENTIFIER = regex(r"[a-z\d][A-Z]|[A-Z]{2}[a-z]{2}|[^_]_+[^_]|^[a-z]{3,}\d{1,3}$|^[a-z]\d+[a-z]$")
_GENERATED = regex(r"\d{4}|(?:\d+[A-Za-z]+){2}\d|\b(?=[a-f]*\d)[0-9a-f]{6,}\b|^(?:toolu|msg|call|req)_\w*\d")


def without_code(text: str) -> str:
    return _REDACTED.sub("\n", without_code_blocks(text))


def capitalised_runs(text: str) -> Iterator[Form]:
    return filter(None, map(_read_run, _RUN.findall(_with_stand_ins(text))))


def _with_stand_ins(text: str) -> str:
    return text if text.isascii() else _UNSPACED_LETTERS.sub(_UNSPACED, text)


@memo
def _read_run(groups: tuple[str, str, str]) -> Form | None:
    run, mid_sentence, verb = groups
    first, _, rest = run.partition(" ")
    if not mid_sentence and rest.startswith("the ") and is_common(first):  # "Call the Stripe API"
        return _read_run((rest.removeprefix("the "), " ", verb))
    is_subject = verb and not is_common(first) and not first.endswith(("ing", "ed"))
    return (run, "deliberate" if mid_sentence or is_subject else "run") if name_in(run, True) else None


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
    if len(name) > LONGEST_NAME or _GENERATED.search(name):
        return ""
    # "Pull Request" may be a name; "Option B", "Next Steps" and "READ THIS" are not.
    plain = len(words) < 2 or name.isupper() or any(is_filler(word) or len(word) == 1 for word in words)
    return "" if plain and all(map(_is_ordinary, words)) else name


def _is_never_edge(word: str) -> bool:
    return word.lower() in _NEVER_AT_EDGE or word.islower()


def _is_ordinary(word: str) -> bool:
    numbered = word not in ("S3", "R2", "D3") and _NUMBERED.fullmatch(word) is not None
    return (
        numbered or _is_never_edge(word) or all(len(part) < 2 or is_common(part) for part in word.split("-"))
    )


@memo
def forms_in(chunk: str) -> tuple[Form, ...]:
    """The identifiers and unusual words in what stands between two spaces."""
    if chunk in common_words():
        return ()
    word = chunk.strip('.,:;!?()"*')
    if word.isalpha() and word.isascii() and (word[1:].islower() or word.isupper()):
        return ((word, "word"),) if word.islower() and 2 < len(word) < 30 and not is_common(word) else ()
    if len(chunk) > 200 or (_LOCATION.search(chunk) and not _ALTERNATIVES.fullmatch(chunk)):
        return ()
    tokens = _TOKEN.findall(_with_stand_ins(chunk))
    return tuple(form for token in tokens for form in _read_token(token, chunk))


def _read_token(token: str, chunk: str) -> list[Form]:
    name = token.strip("_")
    if not 2 < len(name) <= LONGEST_NAME or _is_plain_word(name) or _GENERATED.search(name):
        return []
    if f"`{token}`" in chunk or f"`{token}()`" in chunk or ("-" not in name and _IDENTIFIER.search(name)):
        return [(name, "code")]
    if "-" not in name:
        return [(name, "word")] if name.islower() else []
    parts = name.split("-")
    if name.islower() and not any(map(_is_modifier, parts)):
        return [(name, "word")]
    return [(part, "code") for part in parts if len(part) > 2 and _IDENTIFIER.search(part)]


def _is_plain_word(word: str) -> bool:
    """An ordinary word, also in capitals ("PRs") or numbered ("user2"), but not in camel case ("readMe")."""
    stem = word if word.endswith(("32", "64")) else word.rstrip("0123456789_-")
    return not word[0].isalpha() or (is_common(stem) and (stem[1:].islower() or stem[:-1].isupper()))


def _is_modifier(part: str) -> bool:
    return part != "go" and (is_filler(part) or part.endswith("ed") or part in ("non", "pre", "co", "un"))


def phrases(text: str) -> Iterator[Form]:
    """Pairs of words that stand where a noun would."""
    return filter(None, map(_read_phrase, _PHRASE.findall(text)))


@memo
def _read_phrase(phrase: str) -> Form | None:
    first, second = phrase.split()
    loose = first.endswith(("ly", "ed")) or second.endswith(("ly", "ed"))
    return None if loose or is_filler(first) or is_filler(second) else (phrase, "word")
