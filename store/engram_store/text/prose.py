"""Tells a Markdown note's prose from its code and comments, and finds its headings."""

import re

from msgspec import Struct

from engram_store.patterns import regex
from engram_store.text.blocks import MarkdownBlock, markdown_blocks
from engram_store.text.markdown import plain_note_text

HIDDEN = "\x1a"  # stands in for a character of code or of a comment

_LONGEST_UNDERLINED = 200
_LIST_ITEM = regex(r"[ \t]*+(?:[-*+]|\d{1,9}[.)])\s")
_OPENS_INDENTED_PROSE = regex(r"^(?:\[\^[^\]]{1,50}\]:|!!! |\?\?\?\+? |=== ).*+\s*+\Z", re.MULTILINE)
# What the block pass leaves: code spans, formulas, comments, and code in HTML.
_INLINE = regex(
    r"\\[`%<\\]"
    r"|(?<!`)(`++)(?:[^`\n]++|\n(?![ \t]*+(?:\n|[-*+#|] ))|(?!\1(?!`))`++){1,100}+\1(?!`)"
    r"|\$\$\n[^$]*+\$\$"
    r"|%%.*?%%"
    r"|<!--(?:(?!<!--).)*?-->"
    r"|<(pre|script|style|code)\b(?:(?!<\2).)*?</\2>",
    re.DOTALL,
)
_HEADING_ID = regex(r" \{#[\w-]++\}$")


class Heading(Struct, frozen=True):
    level: int
    text: str
    start: int
    end: int


class Prose(Struct, frozen=True):
    text: str  # the note with every offset kept, but front matter blank and code and comments HIDDEN
    headings: list[Heading]


def read_prose(text: str, body_start: int = 0) -> Prose:
    body = text[body_start:]
    blocks = markdown_blocks(body)
    parts, done = [], 0
    for block in blocks:
        if _is_code(block, body):
            parts += [body[done : block.start], _hidden(body[block.start : block.end])]
            done = block.end
    shown = _INLINE.sub(_hide_span, "".join([*parts, body[done:]]))
    headings = [
        Heading(block.level, _title(block), body_start + block.start, body_start + block.end)
        for block in blocks
        if _is_heading(block, shown)
    ]
    return Prose("\n" * body_start + shown, headings)


def _is_code(block: MarkdownBlock, body: str) -> bool:
    """People indent lists by mistake, and footnotes and admonitions on purpose."""
    if block.kind != "indented":
        return block.kind == "fence"
    above = max(block.start - 500, 0)
    return not (_LIST_ITEM.match(body, block.start) or _OPENS_INDENTED_PROSE.search(body, above, block.start))


def _is_heading(block: MarkdownBlock, shown: str) -> bool:
    """Not one in a comment, nor a whole paragraph that happens to have a rule under it."""
    if block.kind != "heading" or not block.text or shown[block.end - 1] == shown[block.start] == HIDDEN:
        return False
    is_underlined = "\n" in shown[block.start : block.end]
    return not is_underlined or (
        len(block.text) <= _LONGEST_UNDERLINED and "\n" not in block.text and block.text[0] not in "|<#"
    )


def _title(heading: MarkdownBlock) -> str:
    return plain_note_text(_HEADING_ID.sub("", heading.text[:2000]))


def _hide_span(match: re.Match[str]) -> str:
    return match[0] if match[0].startswith("\\") else _hidden(match[0])


def _hidden(text: str) -> str:
    return "\n".join(HIDDEN * len(line) for line in text.split("\n"))
