"""The header and headings of notes that are not Markdown: Org, PDF, reStructuredText, AsciiDoc and text."""

import re
from collections import defaultdict

from engram_store.patterns import regex
from engram_store.sources.notes.front_matter import MAX_LENGTH, FrontMatter
from engram_store.text.prose import Heading

_PDF_HEADING = regex(r"\A(#) (.+)|^(##) (Page \d+)$", re.MULTILINE)

_ORG_HEADER = regex(r"(?:[ \t]*+(?:#\+\w++:.*+|:[\w+-]++:.*+|#(?: .*+)?)?(?:\n|\Z))*+")
_ORG_FIELD = regex(r"^[ \t]*+(?:#\+|:)([\w+-]++):[ \t]*+(\S.*)", re.MULTILINE)
_ORG_TITLE = regex(r"^#\+title:[ \t]*+(\S.*)", re.MULTILINE | re.IGNORECASE)
_ORG_HEADING = regex(r"^(\*{1,20}) ++(\S.*)", re.MULTILINE)
_ORG_HEADING_TAGS = regex(r"\s:[\w@:]{1,200}:\s*+\Z")
_ORG_LINK = regex(r"\[\[(?:[^\[\]]*+\]\[)?([^\[\]]*+)\]\]")
_ORG_ALIAS = re.compile(r'"([^"]++)"|(\S++)')

# Comments, labels and attributes can stand above the title of reStructuredText and AsciiDoc.
_PREAMBLE = regex(r"(?:(?:\.\.(?: .*+)?(?:\n[ \t].*+)*+|//.*+|:[\w!-]++:.*+|\[.*\]|[ \t]*+)\n)*+")
_TEXT_TITLE = regex(
    r"\s*+(?:[=*#~-]{3,}+ *+\n)?(?:[#=*]++ )?[ \t]*+(\w.{0,79}?)(?<![.,;: ]) *+\n"
    r"(?:[=*#~-]{3,}+ *+\n| *+\n(?=\s*+\S))"
)
_ASCIIDOC_TITLE = regex(r"= ++(\S.*)")


def plain_structure(text: str, name: str) -> tuple[FrontMatter, list[Heading]]:
    suffix = name.lower().rpartition(".")[2]
    if suffix == "org":
        header = _org_header(text)
        return header, [_org_heading(match) for match in _ORG_HEADING.finditer(text, header.end)]
    headings = _pdf_headings(text) if suffix == "pdf" else _first_line_title(text, suffix)
    return FrontMatter({}, 0), headings


def _pdf_headings(text: str) -> list[Heading]:
    return [
        Heading(len(match[1] or match[3]), match[2] or match[4], *match.span())
        for match in _PDF_HEADING.finditer(text)
    ]


def _first_line_title(text: str, suffix: str) -> list[Heading]:
    preamble = _PREAMBLE.match(text, 0, MAX_LENGTH) if suffix in ("rst", "adoc", "asciidoc") else None
    start = preamble.end() if preamble else 0
    title = _ASCIIDOC_TITLE.match(text, start) or _TEXT_TITLE.match(text, start)
    return [Heading(1, title[1].strip(), start, title.end())] if title else []


def _org_header(text: str) -> FrontMatter:
    """The drawer and the keywords at the top, under the names that Markdown's front matter has."""
    header = _ORG_HEADER.match(text, 0, MAX_LENGTH)
    end = header.end() if header else 0
    fields: dict[str, list[str]] = defaultdict(list)
    for written, value in _ORG_FIELD.findall(text, 0, end):
        key = written.lower()
        if key in ("filetags", "roam_tags"):
            fields["tags"] += value.replace(":", " ").split()
        elif key in ("roam_aliases", "roam_alias"):
            fields["aliases"] += (quoted or word for quoted, word in _ORG_ALIAS.findall(value))
        elif key not in ("id", "startup", "options", "title"):
            fields[key].append(value.strip())
    if title := _ORG_TITLE.search(text, 0, MAX_LENGTH):
        fields["title"] = [_ORG_LINK.sub(r"\1", title[1]).strip()]
    return FrontMatter(dict(fields), end)


def _org_heading(match: re.Match[str]) -> Heading:
    words = _ORG_LINK.sub(r"\1", _ORG_HEADING_TAGS.sub("", match[2])).strip()
    return Heading(len(match[1]), words, *match.span())
