"""Tells a secret from the placeholder, word or piece of code that could stand in its place."""

import re
from collections import Counter
from functools import cache
from itertools import chain, pairwise

from engram_store.patterns import regex
from engram_store.text.common_words import FILLER, GENERIC
from engram_store.text.plain import STOP_WORDS, word_set

_JUDGED = 120  # characters; reading no further keeps the cost of a refusal bounded

_COMMON_WORDS = FILLER | GENERIC
_RUN = regex(r"[A-Za-z0-9]+")
_PIECE = regex(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])|\d+")
_PLACEHOLDER = regex(
    r"""
      ^(?: \$[{(] | \$(?:[A-Z_][A-Z0-9_]*|[a-z_]+(?:[A-Z][a-z]+)*|\d|env:\w+)(?:$|[\s./:@"]) # shell
         | [<{\[].*[>}\]]$ | [<{][a-z_.-]+$ | \{\{ | [#!]\{ | %(?:[svqd]|\w+%|\(\w+\)s)$     # templates
         | \+[A-Za-z_.]+(?:[+),;]|$)                                                         # "key=" + x
         | (?:op|vault|env|file|arn|https?):\W{0,2}\w | (?:~|\.\.?)/ | /[a-z]+/[a-z._]{2}    # a pointer
         | \W*$ | [a-z-]{2,8}[-_]$ )
    | \(\?: | \[\^ | A-Z | a-z | 0-9\]                                                        # a regex
    | \[redacted | ^&(?:lt|\#x3C); | \$\{ | \.\.\. | … | \*\*\* | •• | xxxxx | XXXXX
    | (?i: your[-_ ] | [-_]here$ | redacted | placeholder | ^example | ^x+$ )
    """,
    re.VERBOSE,
)
_EXPRESSION = regex(
    r"[-&*!@:(\[{]{0,3}(?:[A-Za-z_]\w*(?:\??\.|::|->))*[A-Za-z_]\w*(?:[!?]?$|!?[(\[<{]|[)\]}])", re.ASCII
)
_ABOUT_SECRETS = regex(r"(?i)pass(?:word|phrase)|secret|token|api.?key|credential")
_QUANTITY = regex(r"[\d_.,e-]{1,15}")
_MEASURE = regex(r"[\d,]+/[\d,]+|[\d.]+(?:%|m?s|px)|v?\d+\.\d+[\d.]*|\d{4}-\d\d-\d\d")
_WORD_AND_NUMBER = regex(r"[A-Za-z]{4,}\d{2,}(?<!32)(?<!64)(?<!128)(?<!256)(?<!512)[!@#$%]*")
_ALGORITHM = regex(
    r"(?i)(?:argon2|pbkdf2|sha-?\d|md5|base64|aes-?\d|utf-?8|oauth2)[a-z\d]{0,3}(?:-[a-z\d]+)*"
)
_TYPE_NAME = regex(r"[\w.]*(?:Private|Public|Secret|Api)Key\w*\(?|(?:required|nullable)\|.*")
_CONVERSION = regex(r"(?:\[\]byte|Secret[A-Z]\w*)\(b?")  # the string in it is the secret
_LINE_END = regex(r"[ \t]*(?:\n|\Z)|[ \t]+#")
_INI_SECTION = regex(r"(?:^|\n)\[[\w .:-]+\]\n(?:[\w.-]* ?[=:].*\n)*[\w.-]*\Z")
_UNPACKING = regex(r"(?:^|\n)\s*\w+, \Z")
# A Kubernetes or Helm field that names a Secret, and a value that reads like the name of one.
_REFERENCE = regex(r"(?i)(?:existing\w{0,20}|pull|tls|cert|password|credentials|from)[_-]?\Z")
_RESOURCE_NAME = regex(r"[a-z]+(?:-[a-z]+)*-(?:credentials|creds|tls|certs?)")
# The endings and prefixes of adjectives, as in "the password is optional".
_INFLECTED = regex(r"(?:ed|ing|ly|ble|ive|ent|ant|ous|ful|less|al|ic|ary|ory|en|text)\Z|^(?:un|in|non)")
_LABEL = regex(r"[A-Z_]+|\D* \D*|[a-z]+\.[A-Za-z_.]+")
# What precedes a name in a URL, a flag, a `key=value` list or a properties file.
_PARAMETER_START = regex(r"(?:[?&;]|--|-D|\w=[^\s,]* |(?:^|\n)(?!self)\w+\.)[\w.-]*\Z")
_SWITCH = regex(r"-(?:ask|no|prompt|remove|reset|show)\Z")  # a flag that takes no value
_FLAG_START = regex(r"(?:^|\s)-[\w-]*\Z")
# Digits or symbols among the letters, which no word has.
_NO_WORD = regex(r"[A-Za-z][\d@#$%]|[\d@#$%!][A-Za-z]|^\d{4}")
_NO_VALUE = STOP_WORDS | word_set("""
    true false yes null nil none undefined empty unset set required optional missing invalid wrong correct
    incorrect string str bytes bool boolean int number text varchar object new await async function lambda
    pass passwd password pwd pw secret token key value env inherit hidden stored hashed encrypted changed
    expired reset needed test foo bar fake dummy mock flag option options argument instead
""")
# Words that make a name describe a secret instead of holding one: PASSWORD_FILE, token_url.
_DESCRIBING = word_set("""
    age algorithm algo alias arn attempts attr cache change changed checksum class cmd col column command
    commit count date description digest dir disabled duration enabled encoder endpoint env err error
    event exp expiration expires expiry field file filename fingerprint form format func hash hasher header
    help hint host icon id ids index input issuer kind label len length lifetime limit list location manager
    max message method min mode model msg name names namespace param path pattern placeholder policy port
    prefix prompt provider re ref regex region required reset rounds route rule rules scheme scope selector
    sha size source state status store strength suffix template time timeout title ttl type uri url usage
    username validator validators var version
""")
# Words that only say which of several secrets a name holds: PASSWORD_STAGING.
_DISTINGUISHING = word_set("""
    access admin app backup base ci db default dev development key live local main master new old only
    primary prod production qa read readonly replica ro root rw sandbox secondary stage staging stg test
    uat user write
""")
_SECRET_KIND = regex(r"(?i)(?:api|secret)\Z")
_HARMLESS_KEY = regex(
    r"(?i)(?:public|pub|publishable|anon|site|cache|primary|foreign|sort|partition|row|object|s3|idempotency"
    r"|dedupe?|host|gpg|session|group|project|routing|lock|storage|trace|event|query|map|item|message)\Z"
)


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
    if is_text and any(map(str.isdigit, value)):
        return True
    return _looks_random(value) or bool(_WORD_AND_NUMBER.fullmatch(value))


def is_long_token(match: re.Match[str]) -> bool:
    value = _value(match)
    return len(value) >= 16 and _looks_random(value) and is_token(match)


def is_password(match: re.Match[str]) -> bool:
    """For names such as `password`, whose value a person may have chosen."""
    value = _value(match)
    if not _could_be_password(value) or _names_a_secret(match):
        return False
    if match["quote"]:
        return True
    if _CONVERSION.fullmatch(value):
        return False
    if _is_setting(match):
        return not (_is_expression(value) and "(" in value and match.string.startswith(")", match.end()))
    if _precedes(_UNPACKING, match):
        return False
    ends_line = bool(_LINE_END.match(match.string, match.end()))
    if _is_expression(value):
        if ends_line and value.isidentifier() and _precedes(_INI_SECTION, match):
            return True
        is_yaml = ends_line and match[0].endswith(": " + value) and value.isidentifier()
        return is_yaml and not _ABOUT_SECRETS.search(value)
    return ends_line or not value.isalpha() or _looks_random(value)


def fits_name(match: re.Match[str]) -> bool:
    """For a literal beside a `NAME`. The less the name says, the more the value must look like a secret."""
    word, value = match["word"], _value(match)
    qualifiers = {each.lower() for each in _PIECE.findall(match["qualifier"]) if each.isalpha()}
    if qualifiers & _DESCRIBING or _names_a_secret(match):
        return False
    if word.lower() == "token":
        return is_token(match)
    if word[1:].lower() == "key" and not _precedes(_SECRET_KIND, match):
        is_variable = word.isupper() and is_long_token(match)
        return (is_variable or is_mixed_case_token(match)) and not _precedes(_HARMLESS_KEY, match)
    if qualifiers <= _DISTINGUISHING and word != "_pass":
        return _could_be_password(value)
    return is_odd_word(match)


def is_assigned_secret(match: re.Match[str]) -> bool:
    """For the names that the plainer rules miss: those with a qualifier, and those of any key."""
    is_missed = bool(match["qualifier"]) or match["word"][1:] == "key"
    return is_missed and is_password(match) and fits_name(match)


def is_mixed_case_token(match: re.Match[str]) -> bool:
    """For places that mostly hold ids and hashes, which have letters of one case."""
    value = _value(match)
    has_all = all(any(map(test, value)) for test in (str.islower, str.isupper, str.isdigit))
    return has_all and len(value) >= 12 and _looks_random(value) and is_token(match) and ":" not in value


def is_session_cookie(match: re.Match[str]) -> bool:
    values = [cookie.partition("=")[2] for cookie in match["secret"].split(";")]
    return any(len(value) >= 8 and not _is_placeholder(value[:_JUDGED]) for value in values)


def is_flag_value(match: re.Match[str]) -> bool:
    """The word after a flag, unless it is a metavariable, or the flag is only mentioned in a sentence."""
    value = _value(match)
    is_flag = _FLAG_START.search(match.string[max(0, match.start() - 40) : match.start() + 2])
    is_prose = not match["quote"] and value.isalpha() and (value in _COMMON_WORDS or value.endswith("ly"))
    if not is_flag or is_prose or _precedes(_SWITCH, match):
        return False
    return not _is_placeholder(value) and not _is_label(value)


def is_spoken_password(match: re.Match[str]) -> bool:
    """After "the password is": what is quoted, could not be a word, or is a rare noun at the end."""
    if match["quote"] and match["quote"] != "`":
        return is_password(match)
    value = _value(match)
    is_rare = len(value) >= 7 and value.isalpha() and value.islower() and value not in _COMMON_WORDS
    if is_rare and not _INFLECTED.search(value) and match[0].endswith(f" is {value}"):
        return _could_be_password(value) and match.string[match.end() : match.end() + 1] in ("", ".", "\n")
    return is_odd_word(match)


def is_odd_word(match: re.Match[str]) -> bool:
    """For places where a password can stand, and so can any word or piece of code."""
    value = _value(match)
    if len(value) < 6 or " " in value or not _could_be_password(value) or _ALGORITHM.fullmatch(value):
        return False
    is_code = match["quote"] in (None, "`") and _is_expression(value)
    return not is_code and (bool(_NO_WORD.search(value)) or _looks_random(value))


def _value(match: re.Match[str]) -> str:
    start, end = match.span("secret")
    return match.string[start : min(end, start + _JUDGED)]


def _precedes(pattern: re.Pattern[str], match: re.Match[str]) -> bool:
    return bool(pattern.search(match.string, max(0, match.start() - 2 * _JUDGED), match.start()))


def _could_be_password(value: str) -> bool:
    return len(value) >= 4 and not (_is_placeholder(value) or _is_label(value) or _MEASURE.fullmatch(value))


def _names_a_secret(match: re.Match[str]) -> bool:
    """As in `existingSecret: postgres-credentials`, where the value is the name of a resource."""
    if match.string[match.start() : match.start() + 6].lower() != "secret":
        return match.string.endswith("existingSecret", 0, match.start())
    value = _value(match)
    return bool(_RESOURCE_NAME.fullmatch(value)) or (
        _precedes(_REFERENCE, match) and not _looks_random(value)
    )


def _is_placeholder(value: str) -> bool:
    return value.lower() in _NO_VALUE or bool(_PLACEHOLDER.search(value) or _TYPE_NAME.fullmatch(value))


def _looks_random(value: str) -> bool:
    """In words, most neighbours are letters that English puts together. In generated text few are."""
    pairs = sum(len(run) - 1 for run in _RUN.findall(value))
    words = [piece.lower() for piece in _PIECE.findall(value)]
    familiar = sum(map(_english_pairs().__contains__, chain.from_iterable(map(pairwise, words))))
    return familiar < 0.55 * pairs


@cache
def _english_pairs() -> frozenset[tuple[str, str]]:
    counts = Counter(pair for word in _COMMON_WORDS for pair in pairwise(word))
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
