"""Read a question: which of its words matter and how much, and what it hints at."""

import re
from datetime import date
from itertools import pairwise

from msgspec import Struct

from engram_store.model.periods import Period, find_period
from engram_store.patterns import regex
from engram_store.text.common_words import is_common, is_filler
from engram_store.text.plain import STOP_WORDS, fold, word_set
from engram_store.text.stems import stem
from engram_store.text.terms import unspaced_script

# Of a longer question, the middle is left out: what is asked tends to come before or after what is pasted.
LONGEST_QUESTION = 8000  # characters
MOST_WORDS = 128
_QUOTATION = 4  # words
_MOST_QUOTATIONS = 12

WORDS = regex(r"\b[A-Za-z](?:\+\+|#)(?![\w+#])|[^\W_]+")
_IDENTIFIER = regex(r"(?<!\S)--[^\W_]+(?:-[^\W_]+)+|[^\W_]+(?:_+[^\W_]+)+")
_SENTENCE_START = regex(r"(?:\A|[.?!:\n])\W*(\w+)")
_SECOND_QUESTION = regex(
    r"(?:\band|[;?])\s+(?=(?:what|why|which|how|where|who|when|whether|did|does|is|was)\b)"
    r"|,\s+(?=(?:what|why|how)\b)",
    re.IGNORECASE,
)
_WHICH_RELEASE = regex(r"\b(?:which|what) release\b", re.IGNORECASE)

# The words of asking and remembering. They are rare in sessions, yet say nothing of the subject.
_FRAMING = word_set("""
    actually afterwards anyone anything anyway asked back became become came come deal decide discuss end
    eventually ever explain get go going got happened idea kept know later made make one originally pick
    problem promise put really recall remember remind said say settle someone something still summarise
    summarize talk tell thing time told trouble want way weigh went whatever
""")
_FRAMING_STEMS = frozenset(map(stem, _FRAMING))
_FRAMING_WEIGHT = 0.3
_FILLER_WEIGHT = 0.8
_OF_WORK = word_set("did do done far overview recap session sessions summary work worked working")
_FOR_NOTES = word_set("doc docs documentation documented guide manual note notes wiki")
_KINDS_OF_NOTE = _FOR_NOTES | word_set("changelog instructions policy readme")


class QuestionWord(Struct, frozen=True):
    text: str  # as typed
    key: str  # without case and accents
    weight: float
    is_name: bool

    @property
    def is_subject(self) -> bool:
        """No word of "what did I work on?" is."""
        return self.weight > _FRAMING_WEIGHT and self.key not in _OF_WORK


class QuestionPart(Struct, frozen=True):
    keys: frozenset[str]
    wants_notes: bool


class ParsedQuestion(Struct, frozen=True):
    tokens: list[str]  # the keys of all its words, in order
    words: list[QuestionWord]  # those that mean something, each once
    pairs: list[tuple[str, str]]  # the keys of such words that stand side by side
    identifiers: list[list[str]]  # the parts of each snake_case name and --long-flag
    parts: list[QuestionPart]  # the halves of a question that asks two things
    period: Period | None
    wants_notes: bool
    is_shortened: bool

    @property
    def is_about_work(self) -> bool:
        return not _OF_WORK.isdisjoint(self.tokens) or not all(word.is_subject for word in self.words)

    def quotations(self) -> list[tuple[str, ...]]:
        """Runs of words, stop words included, that may be quoted from a passage, as a pasted error is."""
        keys = {word.key for word in self.words if word.is_subject}
        runs = (tuple(self.tokens[at : at + _QUOTATION]) for at in range(len(self.tokens) - _QUOTATION + 1))
        return [*dict.fromkeys(run for run in runs if len(keys.intersection(run)) > 1)][:_MOST_QUOTATIONS]

    def runs(self, longest: int) -> list[tuple[int, int]]:
        """The spans of consecutive tokens, the longest first."""
        count = len(self.tokens)
        return [(at, at + size) for size in range(longest, 0, -1) for at in range(count - size + 1)]


def read_question(text: str, today: date) -> ParsedQuestion:
    if is_too_long := len(text) > LONGEST_QUESTION:
        text = f"{text[: LONGEST_QUESTION // 2]} {text[-LONGEST_QUESTION // 2 :]}"
    period, text = find_period(text, today)
    typed = WORDS.findall(text if text.isascii() else unspaced_script().sub(_in_twos, text))
    tokens = [fold(each) for each in typed]
    # A capital marks a name, unless it opens a sentence or the whole question is shouted.
    unmarked = set(typed if text.isupper() else filter(str.istitle, _SENTENCE_START.findall(text)))
    words: dict[str, QuestionWord] = {}
    for each, key in zip(typed, tokens, strict=True):
        if key not in STOP_WORDS:
            is_name = each != each.lower() and each not in unmarked and not is_common(each)
            words.setdefault(stem(key), QuestionWord(each, key, 1.0 if is_name else _weight(key), is_name))
    kept = list(words.values())
    if has_too_many := len(kept) > MOST_WORDS:
        kept = kept[: MOST_WORDS // 2] + kept[-MOST_WORDS // 2 :]
    keys = {word.key for word in kept}
    pairs = [*dict.fromkeys(pair for pair in pairwise(tokens) if keys.issuperset(pair))][:MOST_WORDS]
    identifiers = [WORDS.findall(each) for each in _IDENTIFIER.findall(text)[:MOST_WORDS]]
    return ParsedQuestion(
        tokens, kept, pairs, identifiers, _parts(text), period, names_notes(text), is_too_long or has_too_many
    )


def question_parts(text: str) -> list[str]:
    """The two halves of a question that asks two things, or else the whole of it."""
    halves = _SECOND_QUESTION.split(text, 1)
    has_subject = (
        any(key not in STOP_WORDS and _weight(key) > _FRAMING_WEIGHT for key in WORDS.findall(fold(half)))
        for half in halves
    )
    return halves if all(has_subject) else [text]


def names_notes(text: str) -> bool:
    """As "what do the docs say?" does, and "which release added it?", which a changelog answers."""
    return bool(_WHICH_RELEASE.search(text)) or not _KINDS_OF_NOTE.isdisjoint(WORDS.findall(fold(text)))


def _parts(text: str) -> list[QuestionPart]:
    halves = question_parts(text)
    parts = [QuestionPart(frozenset(WORDS.findall(fold(half))), names_notes(half)) for half in halves]
    return parts if len(parts) > 1 else []


def _in_twos(run: re.Match[str]) -> str:
    """Text without spaces is matched two characters at a time."""
    return f" {' '.join(map(''.join, pairwise(run[0]))) or run[0]} "


def _weight(key: str) -> float:
    if key in _FOR_NOTES or stem(key) in _FRAMING_STEMS:
        return _FRAMING_WEIGHT
    return _FILLER_WEIGHT if is_filler(key) else 1.0
