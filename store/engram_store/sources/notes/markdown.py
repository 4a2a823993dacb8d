"""The outline of a note: its title, summary, tags, links, sections and date."""

import re
from collections.abc import Iterable, Iterator
from datetime import datetime

from engram_store.model.records import Outline, Section
from engram_store.sources.notes.files import NOTE_SUFFIXES, is_markdown
from engram_store.sources.notes.front_matter import FrontMatter, read_front_matter
from engram_store.sources.notes.link_syntax import find_links, front_matter_links
from engram_store.text.markdown import plain_note_text
from engram_store.text.plain import one_line
from engram_store.text.prose import HIDDEN, Heading, find_headings, hide_code

TITLE_LENGTH = 200
SUMMARY_LENGTH = 300

_DATE_KEYS = ("date", "created", "timestamp", "generated.at")
_DATE = re.compile(r"(?<!\d)((?:19|20)\d\d)([-_./]?)(\d\d)\2(\d\d)(?:\d{4}|\d{6})?(?!\d)")
_TAG = re.compile(r"#(?<!\S#)([\w/-]++)")
_NOT_A_TAG = re.compile(r"[\d/_-]++|(?=[a-f]*\d)(?:[0-9a-f]{6}|[0-9a-f]{8})", re.IGNORECASE)  # #12, #ff8800
_PARAGRAPH = re.compile(r"^(?:[^\S\n]*+\S.*+\n?)++", re.MULTILINE)
_LINE_MARKER = re.compile(r"^[ \t>]*+(?:\[!\w++\][+-]?|(?:[-*+]|\d{1,9}[.)]) (?:\[.\] )?)?", re.MULTILINE)
_PDF_HEADING = re.compile(r"\A(#) (.+)|^(##) (Page \d+)$", re.MULTILINE)
_TEXT_TITLE = re.compile(
    r"\s*+(?:[=*#~-]{3,}+\n)?(?:#\+title:|[#=*]++ )?[ \t]*+(\w.{0,79}+)(?<![.,;:])\n"
    r"(?:[=*#~-]{3,}+\n|\n(?=\s*+\S))",
    re.IGNORECASE,
)


def outline(text: str, path: str) -> Outline:
    name = path.replace("\\", "/").rpartition("/")[2]
    if name.lower().endswith(".pdf"):
        return _plain_outline(text, name, _pdf_headings(text))
    if is_markdown(name) or not name.lower().endswith(NOTE_SUFFIXES):
        return _markdown_outline(text, name)
    title = _TEXT_TITLE.match(text)
    return _plain_outline(text, name, [Heading(1, title[1].strip(), 0, title.end())] if title else [])


def _markdown_outline(text: str, name: str) -> Outline:
    front = read_front_matter(text)
    prose = hide_code(text, front.end)
    headings = list(find_headings(text, prose))
    sections = tuple(_sections(text, front.end, headings))
    summary = front.first("description", "summary") or _first_paragraph(text, prose, sections)
    return Outline(
        title=one_line(front.first("title", "name") or _title(headings, name), TITLE_LENGTH),
        summary=one_line(summary, SUMMARY_LENGTH),
        aliases=_unique(_aliases(front)),
        tags=_unique(_tags(front, prose)),
        links=(*front_matter_links(text[: front.end]), *find_links(text, prose)),
        sections=sections or tuple(_span(text, (), 0, front.end)),
        dated=_date([*front.values(*_DATE_KEYS), name]),
    )


def _plain_outline(text: str, name: str, headings: list[Heading]) -> Outline:
    sections = tuple(_sections(text, 0, headings))
    return Outline(
        title=one_line(_title(headings, name), TITLE_LENGTH),
        summary=one_line(_first_paragraph(text, text, sections), SUMMARY_LENGTH),
        sections=sections,
        dated=_date([name]),
    )


def _pdf_headings(text: str) -> list[Heading]:
    return [
        Heading(len(match[1] or match[3]), match[2] or match[4], *match.span())
        for match in _PDF_HEADING.finditer(text)
    ]


def _title(headings: list[Heading], name: str) -> str:
    first = next((heading.text for heading in headings if heading.level == 1), "")
    return first or name.rpartition(".")[0] or name


def _sections(text: str, body_start: int, headings: list[Heading]) -> Iterator[Section]:
    yield from _span(text, (), body_start, headings[0].start if headings else len(text))
    trail: list[Heading] = []
    for heading, following in zip(headings, [*headings[1:], None], strict=False):
        trail = [*(outer for outer in trail if outer.level < heading.level), heading]
        names = tuple(each.text[:TITLE_LENGTH] for each in trail if each.text)
        body = _span(text, names, heading.end, following.start if following else len(text))
        has_subsections = following is not None and following.level > heading.level
        # A heading with nothing under it is its own text, or its words could never be found.
        yield from body if body or has_subsections else _span(text, names, heading.start, heading.end)


def _span(text: str, headings: tuple[str, ...], start: int, end: int) -> list[Section]:
    """The section without the blank lines around it, or none if it is all blank."""
    content = text[start:end].rstrip()
    indent = len(content) - len(content.lstrip())
    first_line = content.rfind("\n", 0, indent) + 1
    return [Section(headings, start + first_line, start + len(content))] if content else []


def _first_paragraph(text: str, prose: str, sections: Iterable[Section]) -> str:
    """The first that reads as words: badges, tables, code and rows of tags are passed over."""
    for section in sections:
        for match in _PARAGRAPH.finditer(prose, section.start, section.end):
            lines = zip(match[0].split("\n"), text[match.start() : match.end()].split("\n"), strict=False)
            kept = "\n".join(line for shown, line in lines if shown.strip(HIDDEN + " =-"))
            words = plain_note_text(_LINE_MARKER.sub("", kept[: 8 * SUMMARY_LENGTH]))
            if not words.startswith(("|", "<", "#")) and any(map(str.isalpha, words)):
                return words
    return ""


def _aliases(front: FrontMatter) -> Iterator[str]:
    listed = front.values("aliases")
    for value in front.values("alias"):
        listed += value.split(",")
    return (one_line(alias, TITLE_LENGTH) for alias in listed)


def _tags(front: FrontMatter, prose: str) -> Iterator[str]:
    for value in front.values("tags", "tag"):
        parts = value.split(",") if "," in value else value.split(" #")
        yield from (one_line(part, TITLE_LENGTH).lstrip("#") for part in parts)
    yield from (tag.rstrip("/") for tag in _TAG.findall(prose) if not _NOT_A_TAG.fullmatch(tag))


def _unique(names: Iterable[str]) -> tuple[str, ...]:
    """The first spelling of each, ignoring case."""
    spellings: dict[str, str] = {}
    for name in filter(None, names):
        spellings.setdefault(name.casefold(), name)
    return tuple(spellings.values())


def _date(candidates: Iterable[str]) -> float:
    return next(filter(None, map(_parse_date, candidates)), 0.0)


def _parse_date(written: str) -> float:
    """A full ISO time, else a day anywhere in the text. Without an offset it is local time."""
    day = _DATE.search(written)
    if not day:
        return 0.0
    for form in (written, f"{day[1]}-{day[3]}-{day[4]}"):
        try:
            return datetime.fromisoformat(form).timestamp()
        except (ValueError, OverflowError, OSError):
            continue
    return 0.0
