"""The search syntax. No input is an error: what cannot be understood is searched for as words."""

import re
import time
from datetime import datetime, timedelta

from msgspec import Struct

from engram_store.text.terms import Phrase, identifier_parts, spelt_signs

FILTERS = ("project", "agent", "file", "kind", "since", "until")
MOST_TERMS = 64

_TOKEN = re.compile(r'(-?)(?:([A-Za-z]+):)?(?:["“”]([^"“”]*)["“”]?|(\S+))')
_AGO = re.compile(r"(\d{1,5})([hdwmy])")
_HOURS = {"h": 1, "d": 24, "w": 24 * 7, "m": 24 * 30, "y": 24 * 365}
_WORD_CHARACTER = re.compile(r"[^\W_]")


class Word(Struct, frozen=True):
    """A word or a quoted phrase."""

    text: str
    quoted: bool = False
    prefix: bool = False

    def phrases(self) -> list[Phrase]:
        """The forms that count as this word."""
        if signs := spelt_signs(self.text):
            return [Phrase(signs[0] if len(self.text) <= 4 else self.text)]
        forms = [Phrase(self.text, self.prefix)]
        if self.quoted or not (self.text.isascii() and self.text.isalnum()):
            return forms
        if " " in (parts := identifier_parts(self.text)):
            forms.append(Phrase(parts, self.prefix))
        elif len(self.text) > 3 and self.text.isalpha():
            forms.append(Phrase(self.text[:-1] if self.text.endswith("s") else f"{self.text}s"))
        return forms


class Filter(Struct, frozen=True):
    name: str
    value: str
    negated: bool = False


class Query(Struct):
    required: list[list[Word]] = []  # each inner list is words joined by OR
    excluded: list[Word] = []
    filters: list[Filter] = []
    since: float | None = None
    until: float | None = None
    ignored: list[str] = []  # times that could not be read

    @property
    def words(self) -> list[Word]:
        return [word for group in self.required for word in group]

    @property
    def narrows(self) -> bool:
        return bool(self.filters or self.excluded) or (self.since, self.until) != (None, None)


def parse_query(text: str) -> Query:
    query, joining = Query(), False
    text = text.encode("utf-8", "replace").decode()  # an argument can hold bytes that are no text
    tokens = list(_TOKEN.finditer(text[: MOST_TERMS * 100]))[:MOST_TERMS]
    for token in tokens:
        minus, name, quoted, bare = token.groups()
        if token[0] in ("OR", "AND") and query.required:
            joining = token[0] == "OR"
        elif not _add_filter(query, name or "", bare or quoted, bool(minus)) and not _is_open_filter(
            token[0]
        ):
            words = (f"{name}:" if name else "") + (bare or quoted)
            prefix = (
                quoted is None
                and not minus
                and (token is tokens[-1] or words.endswith("*"))
                and _is_stem(words)
            )
            _add_word(query, Word(words, quoted is not None, prefix), bool(minus), joining)
            joining = False
    return query


def _is_stem(words: str) -> bool:
    """A single letter begins too many words to be of use."""
    return len(words) > 1 and words.rstrip("*")[-2:].isalnum()


def _is_open_filter(token: str) -> bool:
    """`project:` with nothing after it is still being typed."""
    return token.endswith(":") and token.lstrip("-")[:-1].lower() in FILTERS


def _add_word(query: Query, word: Word, negated: bool, joining: bool) -> None:
    if not _WORD_CHARACTER.search(word.text):
        return
    if word.text.startswith("-") or not negated:  # --force is a flag, not "without -force"
        if joining:
            query.required[-1].append(word)
        else:
            query.required.append([word])
    else:
        query.excluded.append(word)


def _add_filter(query: Query, name: str, value: str, negated: bool) -> bool:
    name = name.lower()
    if name not in FILTERS:
        return False
    if name in ("since", "until"):
        at = moment(value, end=name == "until")
        setattr(query, name, at)
        query.ignored += [f"{name}:{value}"] * (at is None)
    elif value:
        query.filters.append(Filter(name, value, negated))
    return True


def moment(text: str, end: bool) -> float | None:
    """The start or the end of `7d`, `today`, `yesterday`, a month or a date, in local time."""
    text = text.lower()
    if ago := _AGO.fullmatch(text):
        return time.time() - int(ago[1]) * _HOURS[ago[2]] * 3600
    midnight = datetime.now().replace(hour=0, minute=0, second=0, microsecond=0)
    try:
        if text in ("today", "yesterday"):
            return (midnight + timedelta(days=end - (text == "yesterday"))).timestamp()
        if len(text) == len("2026-05"):
            month = datetime.fromisoformat(f"{text}-01")
            return ((month + timedelta(days=31)).replace(day=1) if end else month).timestamp()
        return (datetime.fromisoformat(text.upper()) + timedelta(days=end and "t" not in text)).timestamp()
    except (ValueError, OverflowError, OSError):
        return None
