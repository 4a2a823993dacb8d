"""Escape stored text for Markdown, so that it cannot become a link, tag, HTML, formula or comment."""

import re
from collections.abc import Iterable

from engram_store.text.plain import strip_controls

# What may stay code. Obsidian's plug-ins run code that starts with "=" or "$", so neither can.
_CODE = r"[\w./:@*-][\w ./:@*(),=+?&'\"-]{0,200}"
_TOKEN = re.compile(
    rf"(?<!`)`(?!dice:)(?P<code>{_CODE})`(?!`)"
    r"|(?P<address>(?:\b[a-zA-Z][\w+.-]{0,20}://|\bwww\.|\b[\w.+-]{1,64}@(?=[\w-]+\.))[\w./:@?=&+-]*[\w/])"
    r"|(?P<entity>[<&])"
    r"|(?P<ticks>`[^`]{0,200}`)"
    r"|#(?!\d+(?:[ ,.:;)”]|$))|[\\`\[\]*~$^|]|(?<![^\W_])_|_(?![^\W_])|%(?=%)|(?<=%)%|=(?==)|:(?=[:/])"
)
_OPENS_BLOCK = re.compile(r"\A(\d{0,9})((?<!\d)[-+=>]|(?<=\d)[.)](?!\S))")
_ENTITIES = {"<": "&lt;", "&": "&amp;"}


def escaped(text: str) -> str:
    """On one line, which may start a paragraph."""
    line = _TOKEN.sub(_harmless, " ".join(strip_controls(text).split()))
    return _OPENS_BLOCK.sub(r"\1\\\2", line)


def code(text: str) -> str:
    return f"`{text}`" if re.fullmatch(_CODE, text) else escaped(text)


def quoted(text: str) -> str:
    return escaped(f"“{text}”")


def section(heading: str, lines: Iterable[str], level: int = 2) -> list[str]:
    """Nothing, if there are no lines."""
    body = list(lines)
    return [f"{'#' * level} {heading}", "", *body, ""] if body else []


def bullets(items: Iterable[str]) -> list[str]:
    return [f"* {item}" for item in items]


def abridged_list(items: list[str], limit: int) -> str:
    """Such as "a, b and 3 more"."""
    more = len(items) - limit
    return ", ".join(items[:limit]) + (f" and {more:,} more" if more > 0 else "")


def _harmless(match: re.Match[str]) -> str:
    if words := match["code"] or match["address"]:
        return f"`{words}`"
    if match["ticks"]:  # code that cannot stay code reads better without its quotes
        return _TOKEN.sub(_harmless, match[0][1:-1]) or "\\`\\`"
    return _ENTITIES[match[0]] if match["entity"] else f"\\{match[0]}"
