"""Tells a Markdown note's prose from its code and comments, in linear time.

markdown-it-py is several times slower, gives no offsets within a block and knows nothing of Obsidian.
"""

import re
from collections.abc import Iterator

from msgspec import Struct

from engram_store.text.markdown import plain_note_text

HIDDEN = "\x1a"  # stands in for a character of code or of a comment

_FENCE = re.compile(r"[ \t>]*+(?:(?:[-*+]|\d{1,9}[.)])[ \t]++)?(`{3,}+(?=[^`]*+$)|~{3,}+|\$\$(?=\s*+$))")
_LIST_ITEM = re.compile(r"[ \t]*+(?:[-*+]|\d{1,9}[.)]|\[\^[^\]]{1,50}\]:|!!!|\?\?\?)(?:\s|$)")
_INLINE = re.compile(
    r"\\[`%<\\]"
    r"|(?<!`)(`++)(?:[^`\n]++|\n(?![ \t]*+(?:\n|[-*+#|] ))|(?!\1(?!`))`++){1,100}+\1(?!`)"
    r"|%%.*?%%"
    r"|<!--(?:(?!<!--).)*?-->"
    r"|<(pre|script|style|code)\b(?:(?!<\2).)*?</\2>",
    re.DOTALL,
)
_HEADING = re.compile(
    r"^ {0,3}(#{1,6})[ \t]++(\S.*+)$"
    r"|(?:\A|(?<=\n\n))\n? {0,3}([^\s>|<*+#\x1a-].{0,200}+)\n {0,3}(={2,}+|-{2,}+)[ \t]*+$",
    re.MULTILINE,
)
_HEADING_TAIL = re.compile(r" (?:#++|\{#[\w-]++\})$")


class Heading(Struct, frozen=True):
    level: int
    text: str
    start: int
    end: int


def hide_code(text: str, body_start: int = 0) -> str:
    """The text with every offset kept, but front matter blank and code and comments HIDDEN."""
    body = "\n".join(_hide_blocks(text[body_start:].split("\n")))
    return "\n" * body_start + _INLINE.sub(_hide_span, body)


def find_headings(text: str, prose: str) -> Iterator[Heading]:
    """`prose` is `text` after `hide_code`."""
    for match in _HEADING.finditer(prose):
        if match[1]:
            level, start, words = len(match[1]), match.start(), text[match.start(2) : match.end(2)]
        else:
            level, start = 1 if match[4][0] == "=" else 2, match.start(3)
            words = text[start : match.end(3)]
        yield Heading(level, plain_note_text(_HEADING_TAIL.sub("", words.rstrip())), start, match.end())


def _hide_span(match: re.Match[str]) -> str:
    if match[0].startswith("\\"):
        return match[0]
    return "\n".join(HIDDEN * len(line) for line in match[0].split("\n"))


def _hide_blocks(lines: list[str]) -> Iterator[str]:
    fence = ""
    in_list = in_paragraph = False
    for line in lines:
        if fence:
            bare = line.strip(" \t>")
            if bare.startswith(fence) and not bare.strip(fence[0]):
                fence = ""
        elif not line.strip():
            in_paragraph = False
            yield line
            continue
        elif opening := _FENCE.match(line):
            fence, in_paragraph = opening[1], False
        elif in_list or in_paragraph or not line.startswith(("    ", "\t")) or _LIST_ITEM.match(line):
            in_list = bool(_LIST_ITEM.match(line)) or (in_list and (in_paragraph or line[0] in " \t"))
            in_paragraph = not line.startswith("#")
            yield line
            continue
        yield HIDDEN * len(line)
