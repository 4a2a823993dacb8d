"""Small operations on text that the store and the screens share."""

import re
import unicodedata
from collections.abc import Iterator

from engram_store.patterns import regex
from engram_store.text.blocks import code_blocks

Span = tuple[int, int]


def word_set(words: str) -> frozenset[str]:
    return frozenset(words.split())


STOP_WORDS = word_set("""
    a about above after again against all also am an and any are aren as at be because been before being
    below between both but by can cannot could couldn d did didn do does doesn doing don down during each
    else few for from further had hadn has hasn have haven having he her here hers herself him himself his
    how i if in into is isn it its itself just let ll m may me might more most must my myself no nor not
    now of off on once only onto or other our ours ourselves out over own please re s same shall she should
    shouldn so some such t than that the their theirs them themselves then there these they this those
    through to too under until up upon us ve very via was wasn we were weren what when where whether which
    while who whom whose why will with within without would wouldn yet you your yours yourself
""")

_PLAIN_BYTES = bytes(range(0x20, 0x7F)) + b"\n\t"
_LINE_END = regex(r"\r+\n?|[\v\f]")
_ESCAPE = regex(
    r"\x1b(?:\[[0-?]*+[ -/]*+[@-~]"  # colours and cursor movement
    r"|[\]PX^_][^\x07\x1b\n]*+(?:\x07|\x1b\\)"  # titles, links and other strings for the terminal
    r"|[ -/]++[0-~]|[0-?DEHMc\\])"
)
_CONTROL = regex(
    "[\x00-\x08\x0b-\x1f\x7f-\x9f\u061c\u200b\u200e\u200f\u202a-\u202e\u2060\u2066-\u2069\ud800-\udfff\ufeff]"
)

# Accents, the vowel points of Hebrew and Arabic, soft hyphens and variation selectors.
_ACCENT = regex("[\u0300-\u036f\u0591-\u05bd\u05c1\u05c2\u0640\u064b-\u065f\u0670\xad\ufe00-\ufe0f]")
_BARE_LETTERS = str.maketrans(
    {**dict(zip("øłđðıħŧƀɨ", "olddihtbi", strict=True)), "æ": "ae", "œ": "oe", "þ": "th"}
)

_LINE = regex(r"(?m)^[ \t>]*+((?:[-*+•]|\d{1,3}[.)]|#{1,6})[ \t]++(?:\[[ xX]\] )?)?(.*)")
_SENTENCE_END = regex(r"""[.!?…](?<!\be\.g\.)(?<!\bi\.e\.)["'”’)*_]{0,3}(?=\s)|[。！？]""")
_ABBREVIATION = regex(r"\b(?:[A-Z]|vs|cf|approx|Mrs?|Ms|Dr|St|Prof|Jr|Sr|Fig)\.\Z")
_WORD_CHARACTER = regex(r"[^\W_]")
_WRAPPED_LINE = 50  # a line this long probably ends where the margin was, not where the thought does


def strip_controls(text: str) -> str:
    """Remove whatever could steer a terminal or hide in plain sight. Newlines and tabs stay."""
    if text.isprintable():
        return text
    unusual = text.encode("utf-8", "surrogatepass").translate(None, _PLAIN_BYTES)
    if not unusual or not _CONTROL.search(unusual.decode("utf-8", "surrogatepass")):
        return text
    return _CONTROL.sub("", _LINE_END.sub("\n", _ESCAPE.sub("", text)))


def one_line(text: str, limit: int) -> str:
    """The text on one line of at most `limit` characters, cut at a word where there is one."""
    line = " ".join(text.split(maxsplit=limit)[: limit + 1])
    if len(line) <= limit:
        return line
    space = line.rfind(" ", limit // 2, limit)
    return line[: space if space > 0 else limit - 1].rstrip(" ,;:") + "…" if limit > 0 else ""


def fold(text: str) -> str:
    """Lower case without accents, for comparing. The length may change."""
    if text.isascii():
        return text.lower()
    bare = _ACCENT.sub("", unicodedata.normalize("NFKD", text).casefold())
    return unicodedata.normalize("NFC", bare).translate(_BARE_LETTERS)


def sentences(text: str) -> list[Span]:
    """Spans of the sentences, headings and list items of Markdown, without their markers or fenced code."""
    return list(each_sentence(text))


def each_sentence(text: str) -> Iterator[Span]:
    """For a reader that stops early."""
    spans = (span for block in _blocks(text) for span in _split_block(text, *block))
    return (_trimmed(text, *span) for span in spans if _WORD_CHARACTER.search(text, *span))


def _blocks(text: str) -> Iterator[Span]:
    """Paragraphs, list items, headings and table rows, with wrapped lines joined."""
    start = end = 0
    wrapped = False
    for line in _unfenced_lines(text):
        marker, body = line.groups("")
        row = body.startswith("|")
        if not wrapped or marker or row or not body.strip() or line.start() != end + 1:
            yield start, end
            start = line.start(2)
        end = line.end()
        wrapped = (len(body) >= _WRAPPED_LINE or body.endswith(",")) and not row and "#" not in marker
    yield start, end


def _unfenced_lines(text: str) -> Iterator[re.Match[str]]:
    done = 0
    for block in code_blocks(text):
        yield from _LINE.finditer(text, done, block.start)
        done = block.end
    yield from _LINE.finditer(text, done)


def _split_block(text: str, start: int, end: int) -> Iterator[Span]:
    for stop in _SENTENCE_END.finditer(text, start, end):
        if not _ABBREVIATION.search(text, max(start, stop.end() - 8), stop.end()):
            yield start, stop.end()
            start = stop.end()
    yield start, end


def _trimmed(text: str, start: int, end: int) -> Span:
    piece = text[start:end]
    return end - len(piece.lstrip()), start + len(piece.rstrip())
