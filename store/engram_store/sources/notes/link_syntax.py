"""Finds the links in a note: inline, reference, HTML and wikilinks."""

import re
from collections.abc import Iterator

from engram_store.model.records import Link
from engram_store.patterns import regex
from engram_store.text.markdown import plain_note_text
from engram_store.text.prose import HIDDEN

_MAX_LABEL = 300
_TITLE = r"""(?:\s++(?:"[^"\n]{0,300}+"|'[^'\n]{0,300}+'))?"""
_TOKEN = regex(
    r"\\."
    r"|\[\[(?P<wiki>[^\[\]\n]++)\]\](?!\()"
    r"|^ {0,3}\[(?P<name>[^\[\]\n^][^\[\]\n]*+)\]:[ \t]*+(?P<defined><[^<>\n]++>|[^\s./#]*+[./#]\S*+)"
    rf"(?={_TITLE}[ \t]*+$)"
    r"|<(?:a|img)\s[^<>]*?\b(?:href|src)=[\"'](?P<html>[^\"'<>\n]++)[\"']"
    r"|\]\([ \t]*+(?P<inline><[^<>\n]*+>|(?:[^\s()]|\([^\s()]*+\))++)" + _TITLE + r"[ \t]*+\)"
    r"|[\[\]]|\n\n",
    re.MULTILINE,
)
_WIKILINK = regex(r"\[\[([^\[\]\n]++)\]\]")
_EXTERNAL = regex(r"[a-zA-Z][a-zA-Z0-9+.-]*+:(?!\d++$)|//|www\.")
_ESCAPE = regex(r"\\([^\w\s.])|\\(_)")


def is_external(link: Link) -> bool:
    return not link.wiki and bool(_EXTERNAL.match(link.target))


def front_matter_links(block: str) -> Iterator[Link]:
    for number, line in enumerate(block.split("\n"), 1):
        for match in _WIKILINK.finditer(line):
            if line.endswith(("'", '"'), 0, match.start()) or ":: " in line:
                yield _wikilink(match[1], number)


def find_links(text: str, prose: str) -> Iterator[Link]:
    """`prose` is `text` with its code hidden, as `read_prose` gives it."""
    line, counted = 1, 0
    for start, label, match in _links_as_written(prose):
        line += text.count("\n", counted, match.start())
        counted = match.start()
        kind = match.lastgroup or ""
        written = text[match.start(kind) : match.end(kind)]
        if kind == "wiki":
            yield _wikilink(written, line)
        elif HIDDEN not in match[kind]:
            yield _markdown_link(written, plain_note_text(text[start : start + min(label, _MAX_LABEL)]), line)


def _links_as_written(prose: str) -> Iterator[tuple[int, int, re.Match[str]]]:
    """The start and length of each link's label, and the match that holds its destination."""
    opened: list[int] = []
    for match in _TOKEN.finditer(prose):
        token = match[0]
        if token == "[":
            opened.append(match.end())
        elif token == "\n\n":
            opened.clear()
        elif token[0] == "]":
            if opened and (start := opened.pop()) and match.lastgroup:
                yield start, match.start() - start, match
        elif match.lastgroup:
            yield match.start("name"), len(match["name"] or ""), match


def _wikilink(written: str, line: int) -> Link:
    destination, _, label = written.replace("\\|", "|").partition("|")
    target, _, heading = destination.partition("#")
    return Link(target.strip(), heading.strip(), label.strip(), line, wiki=True)


def _markdown_link(written: str, label: str, line: int) -> Link:
    destination = _ESCAPE.sub(r"\1\2", written.removeprefix("<").removesuffix(">"))
    target, _, heading = destination.partition("#")
    return Link(target, heading, label, line)
