"""The search syntax. Stray syntax is searched for as words; a filter that cannot be read matches nothing."""

from typing import get_args

from msgspec import Struct

from engram_store.errors import EngramError
from engram_store.model.periods import parse_period
from engram_store.model.records import DocumentKind, Origin
from engram_store.patterns import regex
from engram_store.text.terms import EMOJI, Phrase, identifier_parts, spelt_signs

FILTERS = ("project", "agent", "file", "kind", "by", "tag", "since", "until")
KINDS = get_args(DocumentKind)
AUTHORS: dict[str, Origin] = {"me": "person", "agent": "assistant", "tool": "tool"}
MOST_TERMS = 64
LONGEST_QUERY = 6400  # characters

_TOKEN = regex(r'(-?)(?:([A-Za-z]+):)?(?:["“”]([^"“”]*)["“”]?|(\S+))')
_COMMIT_HASH = regex(r"(?i)(?=.*[a-f])(?=.*\d)[0-9a-f]{8,64}")
_WORD_CHARACTER = regex(rf"[^\W_]|{EMOJI}")


class SearchWord(Struct, frozen=True):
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
        if _COMMIT_HASH.fullmatch(self.text):  # git prints only the first 7 to 12 digits
            return forms + [Phrase(self.text[:length]) for length in range(7, min(len(self.text), 13))]
        if " " in (parts := identifier_parts(self.text)):
            forms.append(Phrase(parts, self.prefix))
        elif len(self.text) > 3 and self.text.isalpha():
            forms.append(Phrase(self.text[:-1] if self.text.endswith("s") else f"{self.text}s"))
        return forms


class Filter(Struct, frozen=True):
    name: str
    value: str
    negated: bool = False


class SearchQuery(Struct):
    required: list[list[SearchWord]] = []  # each inner list is words joined by OR
    excluded: list[SearchWord] = []
    filters: list[Filter] = []
    since: float | None = None
    until: float | None = None
    error: str = ""  # why the query cannot be read; it then matches nothing

    @property
    def words(self) -> list[SearchWord]:
        return [word for group in self.required for word in group]

    @property
    def phrase_groups(self) -> list[list[Phrase]]:
        """A match holds one phrase of each."""
        return [[phrase for word in group for phrase in word.phrases()] for group in self.required]

    @property
    def spellings(self) -> list[str]:
        """What to highlight in an exact match."""
        return [form for word in self.words for form in (word.text, *(each.text for each in word.phrases()))]

    @property
    def origins(self) -> frozenset[Origin] | None:
        """Whose passages count, by the `by:` filters. None if everyone's do."""
        filters = [each for each in self.filters if each.name == "by"]
        if not filters:
            return None
        wanted = {AUTHORS[each.value] for each in filters if not each.negated} or set(get_args(Origin))
        return frozenset(wanted - {AUTHORS[each.value] for each in filters if each.negated})

    @property
    def narrows(self) -> bool:
        return bool(self.filters or self.excluded or self.error) or (self.since, self.until) != (None, None)

    def includes_time(self, at: float) -> bool:
        return (self.since is None or at >= self.since) and (self.until is None or at < self.until)


def parse_query(text: str) -> SearchQuery:
    query, joining = SearchQuery(), False
    text = text.encode("utf-8", "replace").decode()  # an argument can hold bytes that are no text
    if len(text) > LONGEST_QUERY:
        return SearchQuery(error=f"The search is over {LONGEST_QUERY:,} characters long. Shorten it.")
    tokens = list(_TOKEN.finditer(text))
    if len(tokens) > MOST_TERMS:
        return SearchQuery(
            error=f"The search has over {MOST_TERMS} terms. Use fewer, or put a phrase in quotes."
        )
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
            _add_word(query, SearchWord(words, quoted is not None, prefix), bool(minus), joining)
            joining = False
    return query


def _is_stem(words: str) -> bool:
    """A single letter begins too many words to be of use."""
    return len(words) > 1 and words.rstrip("*")[-2:].isalnum()


def _is_open_filter(token: str) -> bool:
    """`project:` with nothing after it is still being typed."""
    return token.endswith(":") and token.lstrip("-")[:-1].lower() in FILTERS


def _add_word(query: SearchQuery, word: SearchWord, negated: bool, joining: bool) -> None:
    if not _WORD_CHARACTER.search(word.text):
        return
    if word.text.startswith("-") or not negated:  # --force is a flag, not "without -force"
        if joining:
            query.required[-1].append(word)
        else:
            query.required.append([word])
    else:
        query.excluded.append(word)


def _add_filter(query: SearchQuery, name: str, value: str, negated: bool) -> bool:
    name = name.lower()
    if name not in FILTERS:
        return False
    if name in ("since", "until"):
        _add_time(query, name, value, negated)
    elif name == "kind" and not any(kind.startswith(value.lower().removesuffix("s")) for kind in KINDS):
        query.error = f"kind: {value!r} is not a kind. Use one of {', '.join(KINDS)}."
    elif name == "by" and value:
        _add_author(query, value, negated)
    elif value:
        query.filters.append(Filter(name, value, negated))
    return True


def _add_author(query: SearchQuery, value: str, negated: bool) -> None:
    """The start of a name will do, since it may still be being typed."""
    if author := next((each for each in AUTHORS if each.startswith(value.lower())), None):
        query.filters.append(Filter("by", author, negated))
    else:
        query.error = f"by: {value!r} is not an author. Use one of {', '.join(AUTHORS)}."


def _add_time(query: SearchQuery, name: str, value: str, negated: bool) -> None:
    """A second bound can only narrow. `-since:X` means before X, and `-until:X` after it."""
    try:
        period = parse_period(value)
    except EngramError as error:
        query.error = f"{name}: {error}"
        return
    at = period.start if name == "since" else period.end
    if (name == "since") != negated:
        query.since = at if query.since is None else max(query.since, at)
    else:
        query.until = at if query.until is None else min(query.until, at)
