"""Markdown as lines. Whatever looks like HTML or console markup stays as it was written."""

import re
from collections.abc import Iterable, Iterator
from functools import cache, lru_cache
from itertools import zip_longest

from markdown_it import MarkdownIt
from markdown_it.tree import SyntaxTreeNode as Node
from textual.content import Content

from engram_tui.widgets.pager.blocks import Block, DrawnLine, pieces
from engram_tui.widgets.pager.code import code_lines, line_starts, wrapped
from engram_tui.widgets.text import FAINT, MUTED, fit, plain

_HEADINGS = {"h1": "bold underline $text-primary", "h2": "bold $text-primary", "h3": "bold $text-secondary"}
_LINK = "underline $text-primary"
_INLINE = {"strong": "bold", "em": "italic", "s": "strike", "link": _LINK, "image": f"italic {MUTED}"}
_WIKILINK = re.compile(r"\[\[[^\[\]\n]+\]\]")
_TASKS = {"[ ] ": "☐ ", "[x] ": "☑ ", "[X] ": "☑ "}
_COLUMN_GAP = Content.styled(" │ ", FAINT)


@cache
def _parser(typed: bool) -> MarkdownIt:
    """What a person typed or pasted is only partly Markdown: its backslashes and indents are meant."""
    if typed:
        return MarkdownIt("zero").enable(["backticks", "emphasis", "fence", "heading", "table"])
    return MarkdownIt("gfm-like", {"html": False, "linkify": False}).disable("reference")


class Markdown:
    """Draws a text, which began within `fence` if there is one."""

    def __init__(self, typed: bool = False, reflow: bool = False, fence: str = "") -> None:
        self._typed, self._reflow = typed, reflow
        self._opening = f"{fence}\n" if fence else ""

    def __call__(self, text: str, width: int) -> list[DrawnLine]:
        source = self._opening + text
        self._starts = [max(start - len(self._opening), 0) for start in line_starts(source)]
        return self._stacked(Node(_parser(self._typed).parse(source)).children, width)

    def _stacked(self, nodes: Iterable[Node], width: int) -> list[DrawnLine]:
        lines: list[DrawnLine] = []
        for node in nodes:
            previous = node.previous_sibling
            if previous and not (node.hidden or previous.hidden):  # the paragraphs of a tight list are hidden
                lines.append(DrawnLine(Content(), self._source(node)))
            lines += self._block(node, max(width, 8))
        return lines

    def _block(self, node: Node, width: int) -> Iterable[DrawnLine]:
        source = self._source(node)
        match node.type:
            case "bullet_list" | "ordered_list":
                return self._list(node, width)
            case "blockquote":
                bar = Content.styled("▎ ", FAINT)
                quoted = self._stacked(node.children, width - 2)
                return [DrawnLine(bar + each.stylize_before("$foreground 75%"), at) for each, at in quoted]
            case "fence" | "code_block":
                first = self._source(node, node.type == "fence")
                code = code_lines(
                    node.content.removesuffix("\n"), width, "".join(node.info.lower().split()[:1])
                )
                return [DrawnLine(each, first + at) for each, at in code]
            case "table":
                return self._table(node, width)
            case "hr":
                return [DrawnLine(Content.styled("─" * width, FAINT), source)]
        style = _HEADINGS.get(node.tag, "bold") if node.type == "heading" else ""
        return [DrawnLine(each, source) for each in wrapped(self._text(node).stylize_before(style), width)]

    def _list(self, node: Node, width: int) -> Iterator[DrawnLine]:
        for item in node.children:
            marker = f"{item.info}. " if item.info else "• "
            lines = self._stacked(item.children, width - len(marker)) or [
                DrawnLine(Content(), self._source(item))
            ]
            if not item.info and (box := _TASKS.get(lines[0].content.plain[:4])):
                marker, lines[0] = box, DrawnLine(lines[0].content[4:], lines[0].source)
            for index, (each, at) in enumerate(lines):
                yield DrawnLine(
                    Content.styled(" " * len(marker) if index else marker, "$text-primary") + each, at
                )

    def _table(self, node: Node, width: int) -> Iterator[DrawnLine]:
        rows = [row for part in node.children for row in part.children]
        cells = [[self._text(cell) for cell in row.children] for row in rows]
        cells[0] = [cell.stylize_before("bold") for cell in cells[0]]
        widths = _column_widths(cells, width)
        if sum(widths) + 3 * (len(widths) - 1) > width:
            yield from self._records(rows, cells, width)
            return
        for row, contents in zip(rows, cells, strict=True):
            for parts in zip_longest(*map(wrapped, contents, widths), fillvalue=Content()):
                yield DrawnLine(_COLUMN_GAP.join(map(fit, parts, widths)), self._source(row))
            if row is rows[0]:
                yield DrawnLine(
                    Content.styled("─┼─".join("─" * each for each in widths), FAINT), self._source(row)
                )

    def _records(self, rows: list[Node], cells: list[list[Content]], width: int) -> Iterator[DrawnLine]:
        """A table with too many columns to stand side by side."""
        for row, contents in zip(rows, cells, strict=True):
            yield from (
                DrawnLine(each, self._source(row)) for each in wrapped(_COLUMN_GAP.join(contents), width)
            )

    def _text(self, node: Node) -> Content:
        return self._inline(node).highlight_regex(_WIKILINK, style=_LINK)

    def _inline(self, node: Node) -> Content:
        match node.type:
            case "text":
                return plain(node.content)
            case "code_inline":
                return plain(node.content, "$text-secondary")
            case "softbreak" | "hardbreak":
                return Content(" " if self._reflow and node.type == "softbreak" else "\n")
        content = Content().join(map(self._inline, node.children))
        if node.markup == "__" or (self._typed and node.type == "em"):  # as in __init__.py and a*b*c
            return Content.assemble(node.markup, content, node.markup)
        return content.stylize_before(_INLINE.get(node.type, ""))

    def _source(self, node: Node, skipped: int = 0) -> int:
        return self._starts[min(node.map[0] + skipped, len(self._starts) - 1)] if node.map else 0


def _column_widths(cells: list[list[Content]], width: int) -> list[int]:
    """Narrow columns get what they need, and the wide ones share the rest."""
    needs = [max(4, *(cell.cell_length for cell in column)) for column in zip(*cells, strict=True)]
    room = width - 3 * (len(needs) - 1)
    fitting = (cap for cap in range(width, 8, -1) if sum(min(need, cap) for need in needs) <= room)
    cap = next(fitting, 8)
    return [min(need, cap) for need in needs]


_shared = lru_cache(16)(Markdown)  # a long session has thousands of blocks


def prose(key: str, text: str, piece: int = 4000, typed: bool = False, reflow: bool = False) -> list[Block]:
    """One block, or several if the text is longer than `piece`."""
    spans = pieces(text, piece) if len(text) > piece else [(0, len(text), "")]
    return [
        Block(key, text[start:end], _shared(typed, reflow, fence), start=start, spaced=not fence)
        for start, end, fence in spans
    ]
