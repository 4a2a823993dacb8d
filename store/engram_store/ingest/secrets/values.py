"""Tells a secret from the placeholder, word or piece of code that could stand in its place."""

import re

from engram_store.text import STOP_WORDS, word_set

_PIECE = re.compile(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])|\d+")
_HEXADECIMAL = re.compile(r"(?i)[0-9a-f]{12}")
_PLACEHOLDER = re.compile(
    r"""
      ^(?: \$[{(] | \$(?:[A-Z_][A-Z0-9_]*|[a-z_]+(?:[A-Z][a-z]+)*|\d|env:\w+)(?:$|[\s./:@"])
         | [<{\[].*[>}\]]$ | <[\w -]+$ | \{\{ | \{[a-z_.]+$ | [#!]\{ | %(?:[svqd]|\w+%|\(\w+\)s)$
         | (?:op|vault|env|file|arn):\W?\w | (?:~|\.\.?)/ | /[a-z]+/[a-z._] | https?:// | \W*$ )
    | \[redacted | \$\{ | \.\.\. | … | \*\*\* | •• | xxxx | XXXX
    | (?i: your[-_ ] | [-_]here$ | redacted | placeholder | example | ^x+$ )
    """,
    re.VERBOSE,
)
_EXPRESSION = re.compile(
    r"[-&*!@:(\[{]{0,3}(?:[A-Za-z_]\w*(?:\??\.|::|->))*(?P<last>[A-Za-z_]\w*)?(?:[!?]?$|!?[(\[<{])", re.ASCII
)
_ABOUT_SECRETS = re.compile(r"(?i)pass(?:word|phrase)|secret|token|api.?key|credential")
_NO_VALUE = STOP_WORDS | word_set("""
    true false yes null nil none undefined empty unset set required optional missing invalid wrong correct
    incorrect string str bytes bool boolean int number text varchar object new await async function lambda
    pass passwd password pwd pw secret token key value env inherit hidden stored hashed encrypted changed
    expired reset needed test foo bar fake dummy mock
""")


def is_placeholder(value: str) -> bool:
    return value.lower() in _NO_VALUE or _PLACEHOLDER.search(value) is not None


def looks_random(value: str) -> bool:
    """Words make long runs of one kind of character. Generated text keeps changing kind, or never does."""
    if _HEXADECIMAL.search(value):
        return True
    lengths = [len(piece) for piece in _PIECE.findall(value[:200])]
    return bool(lengths) and (max(lengths) >= 16 or (len(lengths) > 2 and sum(lengths) < 3.2 * len(lengths)))


def is_generated(match: re.Match[str]) -> bool:
    """The `body` after a vendor's prefix is neither filler nor a few words with hyphens."""
    body = match["body"][:200]
    if len(set(body[-16:])) < 3:
        return False
    wordy = all(piece.isalpha() or len(piece) < 4 for piece in _PIECE.findall(body))
    return body.isupper() or not wordy or looks_random(body)


def is_literal(match: re.Match[str]) -> bool:
    """For places where only a secret or its placeholder can stand."""
    return not is_placeholder(match["secret"])


def is_token(match: re.Match[str]) -> bool:
    """For names such as `token` that programs also give to much else."""
    value = match["secret"]
    if len(value) < 8 or " " in value or is_placeholder(value):
        return False
    if not match["quote"] and _is_expression(value):
        return False
    return looks_random(value) or (_is_setting(match) and any(map(str.isdigit, value)))


def is_long_token(match: re.Match[str]) -> bool:
    return len(match["secret"]) >= 16 and looks_random(match["secret"]) and is_token(match)


def is_password(match: re.Match[str]) -> bool:
    """For names such as `password`, whose value a person may have chosen."""
    value = match["secret"]
    if len(value) < 4 or is_placeholder(value):
        return False
    if match["quote"]:
        return not _is_label(value)
    if _is_expression(value):
        return _is_setting(match) and not value.endswith(")") and not _is_label(value)
    if _is_setting(match) or not value.isalpha() or looks_random(value):
        return True
    return value.islower() and _ends_line(match) and not _ABOUT_SECRETS.search(value)


def is_flag_value(match: re.Match[str]) -> bool:
    """The word after a flag, unless the flag is part of a longer word or is being talked about."""
    line = match.string[max(0, match.start() - 40) : match.start() + 2]
    value = match["secret"]
    if not re.search(r"(?:^|\s)-[\w-]*\Z", line) or is_placeholder(value) or _is_label(value):
        return False
    return value.lower() not in ("flag", "option", "argument", "instead") and not re.fullmatch(
        r"[A-Z_]+", value
    )


def is_spoken_password(match: re.Match[str]) -> bool:
    """After "the password is", only what is quoted or could not be a word."""
    value = match["secret"]
    if len(value) < 4 or is_placeholder(value) or _is_label(value):
        return False
    if match["quote"] and match["quote"] != "`":
        return True
    odd = re.search(r"[A-Za-z][\d@#$%]|[\d@#$%!][A-Za-z]|^\d{4}", value) or looks_random(value)
    return bool(odd) and len(value) >= 6 and " " not in value and not _is_expression(value)


def _is_expression(value: str) -> bool:
    """A call, an attribute, or a name of several words."""
    code = _EXPRESSION.match(value)
    if not code or (len(code[0]) >= 12 and any(_is_noise(part) for part in re.split(r"\W", code[0]))):
        return False
    if code["last"] != value:
        return code.end() == len(value) or value.count("(") + value.count("[") + value.count("<") > 0
    words = [piece for piece in _PIECE.findall(value) if piece.isalpha()]
    return len(words) > 1 and not looks_random(value) and not re.search(r"(?<!64)(?<!256)(?<=\d\d)$", value)


def _is_noise(word: str) -> bool:
    return len(word) >= 12 and looks_random(word)


def _is_label(value: str) -> bool:
    """Text that speaks of a secret, as a form's label or the name of a variable does."""
    if value != value.strip():
        return True
    return bool(_ABOUT_SECRETS.search(value) and re.fullmatch(r"[A-Z_]+|\D* \D*|[a-z]+\.[A-Za-z_.]+", value))


def _is_setting(match: re.Match[str]) -> bool:
    """Written as in a shell, a URL or a connection string, where a bare word is no variable."""
    name, _, _ = match[0].partition("=")
    if (
        not match.string.startswith("=" + match["secret"], match.start() + len(name))
        or not name[-1].isalnum()
    ):
        return False
    before = match.string[max(0, match.start() - 40) : match.start()]
    return name.isupper() or re.search(r"(?:[?&;]|--|-D)[\w.-]*\Z", before) is not None


def _ends_line(match: re.Match[str]) -> bool:
    return match.string[match.end() : match.end() + 1] in ("", "\n")
