"""Code, diffs and a tool's output as lines."""

import re
from collections.abc import Iterator
from functools import lru_cache
from itertools import accumulate

from pygments.lexers import find_lexer_class_for_filename
from pygments.token import Token
from textual.content import Content
from textual.highlight import HighlightTheme, highlight

from engram_store.model.paths import base_name
from engram_tui.widgets.pager.blocks import DrawnLine
from engram_tui.widgets.text import FAINT, MUTED, plain

CODE_TINT = "on $foreground 5%"
_SIGNS = {"+": ("$text-success", "on $success 14%"), "-": ("$text-error", "on $error 14%")}
# Pygments looks through all its lexers for a file name, and imports those that it finds.
_COMMON = {"py": "python", "ts": "typescript", "tsx": "tsx", "js": "javascript", "go": "go", "rs": "rust"}
_LONGEST_HIGHLIGHTED = 20_000


class _Colours(HighlightTheme):
    """No colour for errors: an excerpt starts anywhere, so a lexer sees many."""

    STYLES = {  # noqa: RUF012
        Token.Comment: f"italic {MUTED}",
        Token.Keyword: "$text-primary",
        Token.Keyword.Constant: "$text-accent",
        Token.Keyword.Type: "$text-secondary",
        Token.Literal.Number: "$text-accent",
        Token.Literal.String: "$text-success",
        Token.Name.Attribute: "$text-secondary",
        Token.Name.Builtin: "$text-secondary",
        Token.Name.Class: "$text-warning",
        Token.Name.Decorator: "$text-accent",
        Token.Name.Function: "$text-secondary",
        Token.Name.Tag: "$text-primary",
        Token.Operator.Word: "$text-primary",
    }


@lru_cache(256)
def language_of(path: str) -> str:
    name = base_name(path)
    if language := _COMMON.get(name.rpartition(".")[2]):
        return language
    lexer = find_lexer_class_for_filename(name)
    return lexer.aliases[0] if lexer and lexer.aliases else ""


def _coloured(code: str, language: str) -> list[Content]:
    """One for each line of the code."""
    content = plain(code)
    if language and len(code) < _LONGEST_HIGHLIGHTED:
        spans = highlight(content.plain, language=language, theme=_Colours).spans
        content = content.add_spans([span for span in spans if span.style != "$text"])
    return content.split(allow_blank=True)


def line_starts(text: str) -> list[int]:
    return [0, *accumulate(len(row) + 1 for row in text.split("\n"))]


def tinted(content: Content, width: int, tint: str) -> Content:
    return content.pad_right(max(width - content.cell_length, 0)).stylize_before(tint)


def wrapped(content: Content, width: int) -> list[Content]:
    return content.wrap(max(width, 4)) or [content]


def _indent(row: Content) -> int:
    return len(row) - len(row.plain.lstrip(" "))


def _hanging(row: Content, width: int) -> list[Content]:
    """A line of code goes on below its own start."""
    if row.cell_length <= width:
        return [row]
    indent = min(_indent(row), width // 2)
    return [" " * indent + part for part in wrapped(row[indent:], width - indent)]


def code_lines(code: str, width: int, language: str = "") -> list[DrawnLine]:
    if language in ("diff", "patch"):
        return diff_lines(code, width)
    return [
        DrawnLine(tinted(" " + part, width, CODE_TINT), start)
        for row, start in zip(_coloured(code, language), line_starts(code), strict=False)
        for part in _hanging(row, width - 2)
    ]


def diff_lines(diff: str, width: int, language: str = "") -> list[DrawnLine]:
    """The signs stay, so that a diff can be read without colour."""
    signs = [row[:1] for row in diff.split("\n")]
    rows = _coloured(re.sub(r"(?m)^[-+ ]", "", diff), language)
    changed = [
        row for sign, row in zip(signs, rows, strict=False) if sign in (" ", *_SIGNS) and row.plain.strip()
    ]
    margin = min(map(_indent, changed), default=0)  # shared by all, so it says nothing
    rows = [row[min(margin, _indent(row)) :] for row in rows]
    return [
        DrawnLine(part, start)
        for sign, row, start in zip(signs, rows, line_starts(diff), strict=False)
        for part in _diff_row(sign, row, width)
    ]


def _diff_row(sign: str, row: Content, width: int) -> Iterator[Content]:
    colour, tint = _SIGNS.get(sign, (FAINT, CODE_TINT))
    if sign not in _SIGNS:
        sign, row = " ", row.without_spans.stylize(MUTED)
    for index, part in enumerate(_hanging(row, width - 4)):
        yield tinted(Content.assemble((f" {' ' if index else sign} ", colour), part), width, tint)
