"""Tells a secret from the placeholder, word or piece of code that could stand in its place."""

import re
from collections import Counter
from functools import cache
from itertools import chain, pairwise

from engram_store.text.common_words import FILLER, GENERIC
from engram_store.text.plain import STOP_WORDS, word_set

_JUDGED = 120  # characters; reading no further keeps the cost of a refusal bounded

_RUN = re.compile(r"[A-Za-z0-9]+")
_PIECE = re.compile(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])|\d+")
_PLACEHOLDER = re.compile(
    r"""
      ^(?: \$[{(] | \$(?:[A-Z_][A-Z0-9_]*|[a-z_]+(?:[A-Z][a-z]+)*|\d|env:\w+)(?:$|[\s./:@"]) # shell
         | [<{\[].*[>}\]]$ | [<{][a-z_.-]+$ | \{\{ | [#!]\{ | %(?:[svqd]|\w+%|\(\w+\)s)$     # templates
         | \+[A-Za-z_.]+(?:[+),;]|$)                                                         # "key=" + x
         | (?:op|vault|env|file|arn|https?):\W{0,2}\w | (?:~|\.\.?)/ | /[a-z]+/[a-z._]{2}    # a pointer
         | \W*$ | [a-z-]{2,8}[-_]$ )
    | \[redacted | \$\{ | \.\.\. | … | \*\*\* | •• | xxxxx | XXXXX
    | (?i: your[-_ ] | [-_]here$ | redacted | placeholder | ^example | ^x+$ )
    """,
    re.VERBOSE,
)
_EXPRESSION = re.compile(
    r"[-&*!@:(\[{]{0,3}(?:[A-Za-z_]\w*(?:\??\.|::|->))*[A-Za-z_]\w*(?:[!?]?$|!?[(\[<{]|[)\]}])", re.ASCII
)
_ABOUT_SECRETS = re.compile(r"(?i)pass(?:word|phrase)|secret|token|api.?key|credential")
_QUANTITY = re.compile(r"[\d_.,e-]{1,15}")
_LABEL = re.compile(r"[A-Z_]+|\D* \D*|[a-z]+\.[A-Za-z_.]+")
_PARAMETER_START = re.compile(r"(?:[?&;]|--|-D)[\w.-]*\Z")
_FLAG_START = re.compile(r"(?:^|\s)-[\w-]*\Z")
_NO_WORD = re.compile(r"[A-Za-z][\d@#$%]|[\d@#$%!][A-Za-z]|^\d{4}")
_NO_VALUE = STOP_WORDS | word_set("""
    true false yes null nil none undefined empty unset set required optional missing invalid wrong correct
    incorrect string str bytes bool boolean int number text varchar object new await async function lambda
    pass passwd password pwd pw secret token key value env inherit hidden stored hashed encrypted changed
    expired reset needed test foo bar fake dummy mock flag option argument instead
""")


def is_generated(match: re.Match[str]) -> bool:
    """The `body` after a vendor's prefix is neither filler nor a few words."""
    body = match["body"]
    if len(body) > _JUDGED:
        return True
    return not body.lower().endswith("xxxxxxxx") and (body.isalnum() or _looks_random(body))


def is_literal(match: re.Match[str]) -> bool:
    """For places where only a secret or its placeholder can stand."""
    return not _is_placeholder(_value(match))


def is_token(match: re.Match[str]) -> bool:
    """For names such as `token` that programs also give to much else."""
    value = _value(match)
    if len(value) < 8 or " " in value or _is_placeholder(value) or _QUANTITY.fullmatch(value):
        return False
    if not match["quote"] and _is_expression(value):
        return False
    is_text = bool(match["quote"]) or _is_setting(match)
    return _looks_random(value) or (is_text and any(map(str.isdigit, value)))


def is_long_token(match: re.Match[str]) -> bool:
    value = _value(match)
    return len(value) >= 16 and _looks_random(value) and is_token(match)


def is_password(match: re.Match[str]) -> bool:
    """For names such as `password`, whose value a person may have chosen."""
    value = _value(match)
    if len(value) < 4 or _is_placeholder(value) or _is_label(value):
        return False
    if match["quote"]:
        return True
    if _is_setting(match):
        return not (_is_expression(value) and "(" in value and match.string.startswith(")", match.end()))
    ends_line = match.string[match.end() : match.end() + 1] in ("", "\n")
    if _is_expression(value):
        is_yaml = ends_line and match[0].endswith(": " + value) and value.isidentifier()
        return is_yaml and not _ABOUT_SECRETS.search(value)
    return ends_line or not value.isalpha() or _looks_random(value)


def is_flag_value(match: re.Match[str]) -> bool:
    """The word after a flag, unless the flag is the end of a longer word or the word is a metavariable."""
    value = _value(match)
    is_flag = _FLAG_START.search(match.string[max(0, match.start() - 40) : match.start() + 2])
    return bool(is_flag) and not _is_placeholder(value) and not _is_label(value)


def is_spoken_password(match: re.Match[str]) -> bool:
    """After "the password is", only what is quoted or could not be a word."""
    return is_password(match) if match["quote"] and match["quote"] != "`" else is_odd_word(match)


def is_odd_word(match: re.Match[str]) -> bool:
    """For places where a password can stand, and so can any word or piece of code."""
    value = _value(match)
    if len(value) < 6 or " " in value or _is_placeholder(value) or _is_label(value):
        return False
    is_code = match["quote"] in (None, "`") and _is_expression(value)
    return not is_code and (bool(_NO_WORD.search(value)) or _looks_random(value))


def _value(match: re.Match[str]) -> str:
    start, end = match.span("secret")
    return match.string[start : min(end, start + _JUDGED)]


def _is_placeholder(value: str) -> bool:
    return value.lower() in _NO_VALUE or _PLACEHOLDER.search(value) is not None


def _looks_random(value: str) -> bool:
    """In words, most neighbours are letters that English puts together. In generated text few are."""
    pairs = sum(len(run) - 1 for run in _RUN.findall(value))
    words = [piece.lower() for piece in _PIECE.findall(value)]
    familiar = sum(map(_english_pairs().__contains__, chain.from_iterable(map(pairwise, words))))
    return familiar < 0.55 * pairs


@cache
def _english_pairs() -> frozenset[tuple[str, str]]:
    counts = Counter(pair for word in FILLER | GENERIC for pair in pairwise(word))
    return frozenset(pair for pair, count in counts.items() if count >= 8)


def _is_expression(value: str) -> bool:
    """A call, an attribute, or a name of several words."""
    code = _EXPRESSION.match(value)
    if not code or any(len(part) >= 12 and _looks_random(part) for part in re.split(r"\W", code[0])):
        return False
    if not value.isidentifier():
        return not value.rstrip("!?").isidentifier()
    words = sum(piece.isalpha() for piece in _PIECE.findall(value))
    dated = value[-2:].isdigit() and not value.endswith(("64", "256"))
    return words > 1 and not dated and not _looks_random(value)


def _is_label(value: str) -> bool:
    """Text that speaks of a secret, as a form's label or the name of a variable does."""
    return value != value.strip() or bool(_ABOUT_SECRETS.search(value) and _LABEL.fullmatch(value))


def _is_setting(match: re.Match[str]) -> bool:
    """Written as in a shell, a URL or a connection string, where a bare word is no variable."""
    text, start = match.string, match.start()
    name = text[start : match.start("secret")]
    if not (name.endswith("=") and name[-2].isalnum()):
        return False
    return name.isupper() or bool(_PARAMETER_START.search(text, max(0, start - 40), start + 1))
