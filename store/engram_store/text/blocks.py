"""Where a Markdown text has its code and its headings, by markdown-it's block pass."""

from contextlib import suppress
from functools import cache, lru_cache
from itertools import accumulate, zip_longest
from typing import TYPE_CHECKING, Literal, NamedTuple

from engram_store.patterns import regex

if TYPE_CHECKING:
    from markdown_it import MarkdownIt
    from markdown_it.token import Token

# Past either bound the rest of a text counts as prose, so that no file takes minutes or gigabytes.
_MAX_LINES = 300_000
_MAX_TOKENS = 500_000  # a paragraph takes three
_MAX_NESTING = 64  # a level of a list takes two
# A line that may open or close a fence: any indent or marks of lists and quotes, the fence, and the rest.
_FENCE_LINE = regex(r"\n([ \t>*+\d.)-]*+)(`{3,}+|~{3,}+)(.*)")
_CLOSING_INDENTS = ("", " ", "  ", "   ")


class MarkdownBlock(NamedTuple):
    """Whole lines, without the last line end."""

    kind: Literal["fence", "indented", "heading"]
    start: int
    end: int
    level: int = 0  # of a heading
    text: str = ""  # a heading's inline Markdown, or the line that opens a fence


class _BoundedTokens(list["Token"]):
    def append(self, token: "Token") -> None:
        if len(self) >= _MAX_TOKENS:
            raise OverflowError
        super().append(token)


def markdown_blocks(text: str) -> list[MarkdownBlock]:
    """Blocks of code at any depth, and the headings outside lists and quotes, in order."""
    lines = text.split("\n", _MAX_LINES)[:_MAX_LINES]
    tokens = _BoundedTokens()
    parser = _parser()
    with suppress(OverflowError):
        parser.block.parse("\n".join(lines), parser, {}, tokens)
    line_starts = [0, *accumulate(len(line) + 1 for line in lines)]
    blocks = []
    for token, following in zip_longest(tokens, tokens[1:]):
        if token.map is None:
            continue
        start, end = line_starts[token.map[0]], line_starts[token.map[1]] - 1
        if token.type == "fence":
            blocks.append(MarkdownBlock("fence", start, end, text=token.markup + token.info))
        elif token.type == "code_block":
            blocks.append(MarkdownBlock("indented", start, end))
        elif token.type == "heading_open" and token.level == 0 and following:
            blocks.append(MarkdownBlock("heading", start, end, int(token.tag[1]), following.content))
    return blocks


def code_blocks(text: str) -> tuple[MarkdownBlock, ...]:
    """The fenced blocks of a message. Most messages have none, and are not parsed."""
    return _fenced_blocks(text) if "```" in text or "~~~" in text else ()


def in_code_block(text: str, at: int) -> bool:
    return any(block.start <= at < block.end for block in code_blocks(text))


def fenced_lines(text: str) -> set[int]:
    """The numbers, from 0, of the lines that belong to fenced blocks."""
    numbers: set[int] = set()
    line = done = 0
    for block in code_blocks(text):
        line, done = line + text.count("\n", done, block.start), block.start
        numbers.update(range(line, line + text.count("\n", block.start, block.end) + 1))
    return numbers


def without_code_blocks(text: str) -> str:
    """An empty line stands where each fenced block was."""
    parts, done = [], 0
    for block in code_blocks(text):
        parts.append(text[done : block.start])
        done = block.end
    return "".join([*parts, text[done:]])


@lru_cache(maxsize=8)  # several rules look at one message in turn
def _fenced_blocks(text: str) -> tuple[MarkdownBlock, ...]:
    blocks = _fences_at_margin(text)
    if blocks is None:
        blocks = [block for block in markdown_blocks(text) if block.kind == "fence"]
    return tuple(blocks)


def _fences_at_margin(text: str) -> list[MarkdownBlock] | None:
    """What the parser would find, 50 times as fast. None if a fence may open within a list or a quote."""
    blocks = []
    start, opening, info = 0, "", ""
    for line in _FENCE_LINE.finditer(f"\n{text}"):
        indent, fence, rest = line.groups()
        if not opening:
            if indent:
                return None
            if fence[0] == "~" or "`" not in rest:
                start, opening, info = line.start(), fence, rest
        elif indent in _CLOSING_INDENTS and fence.startswith(opening) and not rest.strip(" \t"):
            blocks.append(MarkdownBlock("fence", start, line.end() - 1, text=opening + info))
            opening = ""
    if opening:
        before, _, last_line = text.rpartition("\n")
        end = len(text) if last_line.strip(" \t") else len(before)
        blocks.append(MarkdownBlock("fence", start, end, text=opening + info))
    return blocks


@cache
def _parser() -> "MarkdownIt":
    """Without HTML blocks, which would hide the Markdown in `<details>` or in an agent's own tags."""
    from markdown_it import MarkdownIt

    return MarkdownIt("commonmark", {"maxNesting": _MAX_NESTING}).disable(["html_block", "reference"])
