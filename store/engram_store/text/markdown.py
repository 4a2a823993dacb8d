"""Markdown as plain text, with code left exactly as it was written.

People rarely put code in backticks, so a mark counts only where it cannot be code. A CommonMark
parser would turn `__init__` into bold, `a*b*c` into italics and `handlers[0](x)` into a link.
"""

import re
from collections.abc import Iterator
from functools import cache
from typing import Literal, NamedTuple

RunStyle = Literal["text", "strong", "code", "block"]

# What a mark may not touch on its outer side. ASCII only: Chinese puts no spaces around emphasis.
_OPENS = r"(?<![A-Za-z0-9_*)\]}\\])"
_CLOSES = r"(?![A-Za-z0-9_*])"
_CODE_SPAN = r"`[^`\n]{1,500}+`"
_WRAP = r"\n(?!\s*\n)"
_LABEL = rf"(?:{_CODE_SPAN}|[^\[\]\n]|\[[^\[\]\n]{{0,200}}+\]){{1,300}}+"
_TARGET = r"""(?:<[^<>\n]{1,500}+>|(?:[^\s()]|\([^\s()]{0,200}+\)){1,2000}+)(?: "[^"\n]{0,300}+")? ?\)"""
_ADDRESS_AHEAD = r"(?=[^\s()]{0,500}?(?:[/#:]|\.[A-Za-z]))"
_STRESSED = r"[^\W_](?:[^\W_]|[ '’,-]){0,200}+[.:!?]?(?<! )"

_CODE = (
    r"^[ \t]*+(?P<fence>`{3,}+)[^`\n]*+(?:\n|\Z)(?P<block>(?s:.*?))(?:\n?^[ \t]*+(?P=fence)`*+[ \t]*+$|\Z)",
    rf"(?<!`)(?P<ticks>`++)(?P<code>(?:[^`\n]++|{_WRAP}|(?!(?P=ticks)(?!`))`++){{1,100}}+)(?P=ticks)(?!`)",
)
_MARKS = (
    r"^ {0,3}#{1,6} ++(?P<heading>.++)",
    r"^\|[-|: ]++$\n?",  # the rule of a table
    rf"(?<![A-Za-z0-9_)\]])!?\[(?P<link>{_LABEL})\]\( ?{_ADDRESS_AHEAD}{_TARGET}",
    rf"{_OPENS}\*\*\*(?P<both>{_STRESSED})\*\*\*{_CLOSES}",
    rf"{_OPENS}\*\*(?![\s*,)]|/\S{{0,200}}\*\.|/\S{{0,200}}/\*)"
    rf"(?P<bold>(?:{_CODE_SPAN}|[^*\n]|{_WRAP}|\*(?!\*)|(?<=\w)\*\*(?=\d)){{1,600}}+)"
    rf"(?<![\s(])\*\*(?:(?<=:\*\*)|{_CLOSES})",
    rf"{_OPENS}(?<![/.='\"])\*(?P<italic>{_STRESSED})\*{_CLOSES}(?![./]\w)",
    rf"{_OPENS}(?P<bars>__?)(?=[^\W_]++ )(?P<underlined>{_STRESSED})(?P=bars){_CLOSES}",
    rf"{_OPENS}~~(?P<struck>[^\s~][^~\n]{{0,300}}+)(?<! )~~{_CLOSES}",
    # Half of a pair, in a sentence or a phrase that was cut out of its message.
    r"(?<![^\s\"“])\*\*(?=[A-Z][a-z ]|`)|(?<=[\w)`][.:!?])\*\*(?!\S)|(?<=`)\*\*(?!\S)",
    r"`{3,}+\w*+|(?P<tick>`)",
)
_NOTE_MARKS = (
    r"\\(?P<escaped>[*_`#<>\[\]|~$&!])",
    rf"!\[[^\[\]]{{0,300}}+\]\({_TARGET}",
    r"(?<![A-Za-z0-9_])!?\[\[(?! )(?:[^\[\]|\n]{0,300}+\|)?(?P<wikilink>[^\[\]\n]{1,300}+)\]\]",
    rf"(?<![A-Za-z0-9_)\]])\[(?!\d++\])(?P<reference>{_LABEL})\](?:\({_TARGET}|\[[^\[\]\n]{{0,100}}+\])",
    rf"{_OPENS}_(?P<word>[^\W_]{{1,40}}+)_{_CLOSES}",
    r"%%[^%]{0,2000}+%%|<!--[^<>]{0,2000}+>",
    r"<(?P<tag>a|b|div|em|h[1-6]|i|kbd|p|span|strong|sub|sup)\b[^<>]{0,500}+>(?P<html>.{0,500}?)</(?P=tag)>",
    r"<(?:a|div|h[1-6]|img|p|source|span) [^<>=]{1,30}+=[^<>]{0,1000}+>|<br ?/?>|</?picture>|</(?:a|div|p)>",
)
_ANY_MARK = re.compile(r"[`*_~#|\[<%\\]")
_STRONG = {"heading", "both", "bold", "italic", "underlined", "word"}
_LITERAL = {"escaped", "wikilink"}
_DEEPEST = 4  # levels of marks within marks


class Run(NamedTuple):
    """A stretch of text in one style."""

    text: str
    style: RunStyle


def plain_text(markdown: str, *, keep_ticks: bool = False) -> str:
    """A message, or part of one, without its marks. With `keep_ticks`, inline code stays in backticks."""
    if not _ANY_MARK.search(markdown):
        return markdown
    return "".join(run.text for run in _runs(markdown, _marks(False), "text", keep_ticks, 0))


def plain_note_text(markdown: str) -> str:
    """Part of a note on one line. Notes also have wikilinks, images, escapes, comments and HTML."""
    return " ".join("".join(run.text for run in _runs(markdown, _marks(True), "text", False, 0)).split())


def without_bold(markdown: str) -> str:
    """Do this before cutting a text into sentences, since bold can span several. Other marks stay."""
    if "**" not in markdown:
        return markdown
    return _marks(False).sub(lambda mark: mark["bold"] or mark[0], markdown)


def with_headings_run_in(markdown: str) -> str:
    """Do this before joining lines: a colon then parts each heading, or line in bold, from what follows."""

    def run_in(mark: re.Match[str]) -> str:
        words = (mark["heading"] or mark["bold"] or "").rstrip(" *")
        starts_line = mark.start() == 0 or markdown[mark.start() - 1] == "\n"
        is_line = starts_line and markdown.startswith("\n", mark.end())
        return f"{mark[0].rstrip()}:" if is_line and words and words[-1] not in ".:!?" else mark[0]

    return _marks(False).sub(run_in, markdown)


def styled_runs(markdown: str) -> Iterator[Run]:
    """What `plain_text` gives, with the style of each part."""
    return _runs(markdown, _marks(False), "text", False, 0)


@cache
def _marks(in_note: bool) -> re.Pattern[str]:
    """Compiled on first use, since most commands never need it."""
    marks = "|".join((*_CODE, *(_NOTE_MARKS if in_note else ()), *_MARKS))
    return re.compile(rf"(?:^|(?=[`*_~!\[<%\\]))(?:{marks})", re.MULTILINE)


def _runs(text: str, marks: re.Pattern[str], style: RunStyle, keep_ticks: bool, depth: int) -> Iterator[Run]:
    done = 0
    for mark in marks.finditer(text) if depth < _DEEPEST else ():
        yield Run(text[done : mark.start()], style)
        done, kind = mark.end(), mark.lastgroup
        if kind in ("code", "tick") and keep_ticks:
            yield Run(mark[0], "code")
        elif kind == "code":
            yield Run(mark[kind].strip() if len(mark["ticks"]) > 1 else mark[kind], "code")
        elif kind == "block":
            yield Run(mark[kind], "block")
        elif kind in _LITERAL:
            yield Run(mark[kind], style)
        elif kind and kind != "tick":
            yield from _runs(mark[kind], marks, "strong" if kind in _STRONG else style, keep_ticks, depth + 1)
    yield Run(text[done:], style)
